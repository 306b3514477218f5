"""Browsing a collection or a view. DuckDB does the work, and only a page's worth leaves it."""
