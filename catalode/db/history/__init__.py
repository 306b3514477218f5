"""Looking back and going back: differences, provenance and reverts."""
