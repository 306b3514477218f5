"""Results that are written as a folder of tables, plots or structures."""
