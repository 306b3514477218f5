"""From a task's features to a matrix of numbers."""
