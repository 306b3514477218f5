"""Slow work, each piece in a process of its own, with a result that outlives page and server."""
