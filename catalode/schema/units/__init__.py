"""Units: reading them as papers spell them, and converting between them."""
