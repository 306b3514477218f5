"""What stands on a page: characters, words, lines and rules."""
