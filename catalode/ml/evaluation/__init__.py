"""Scores from rows that no fit has seen."""
