"""Which column gives which field, judged by the headers."""
