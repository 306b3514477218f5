"""Commands that find the next candidates."""
