"""SQL: an editor over the store's views, whose query can be kept as a view or a task."""
