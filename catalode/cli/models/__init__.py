"""Commands that train, explain and study models."""
