"""How far to trust one prediction: its interval, and whether it is in the domain."""
