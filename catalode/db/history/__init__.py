"""Looking back: differences between revisions, and provenance."""
