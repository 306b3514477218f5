"""Definitions: collections, fields, tasks, mappings and units."""

from pathlib import Path

BUILT_IN = Path(__file__).parent / "collections"
