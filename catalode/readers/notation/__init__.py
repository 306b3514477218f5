"""What the text of one cell says, whatever its field: a number, or that there is none."""
