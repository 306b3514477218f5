"""The candidates to consider, and what the search is after."""
