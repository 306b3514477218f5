"""From a `Table` to a typed `Batch`. Nothing here needs a store."""
