"""Where the tables are: their captions, their extent and their parts on later pages."""
