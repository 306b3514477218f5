"""Fitting a recipe to a snapshot: blends, tuning and transfer."""
