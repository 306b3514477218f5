"""From a task to a snapshot: its features compiled, traced and checked for leaks."""
