"""An ingest with a user's choices: where a file goes, what it would give, and the definitions."""
