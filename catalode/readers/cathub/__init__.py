"""Readers of Catalysis-hub's saved formats."""
