"""A task's training rows, frozen with their folds and citations. Nothing here needs a store."""
