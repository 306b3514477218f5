"""From a `Batch` to records, in one revision."""
