"""The parts from which every screen is built. Each shows a user's text as text."""
