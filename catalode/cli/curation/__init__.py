"""Commands that query, correct and look after the records."""
