"""Changing definitions as text, so that their authors' comments stay."""
