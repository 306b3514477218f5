"""Ways to go through a space."""
