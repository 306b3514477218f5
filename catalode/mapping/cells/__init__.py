"""From cells as typed to a field's values. Python sees only the distinct cells that need it."""
