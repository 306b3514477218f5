"""From a table's lines to its columns, rows and cells."""
