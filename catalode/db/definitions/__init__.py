"""Collections, views and tasks as the store keeps them."""
