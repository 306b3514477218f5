"""A named user's own SQL: checked, run in a process of its own, and stopped at the limits."""
