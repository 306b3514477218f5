"""Series out of a figure's pixels."""
