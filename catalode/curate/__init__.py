"""A curator's changes: statements, repairs, retries, waivers and changes of definition."""
