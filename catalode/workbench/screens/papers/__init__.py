"""Taking numbers out of papers by eye: the tables of an article, and the points of a figure."""
