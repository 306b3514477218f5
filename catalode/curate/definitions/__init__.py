"""Changes to a stored definition that its records, readings and views must follow."""
