"""A newer version of a file: recognising it, and letting it take its source's place."""
