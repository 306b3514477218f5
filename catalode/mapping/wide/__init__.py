"""Tables with a column for each temperature or other setting."""
