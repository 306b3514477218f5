"""Readers of a lab's own calculations."""
