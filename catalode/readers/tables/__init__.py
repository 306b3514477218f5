"""Readers of spreadsheets, text tables, JSON and frames."""
