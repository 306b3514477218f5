"""Import: from a dropped file to records and a task."""
