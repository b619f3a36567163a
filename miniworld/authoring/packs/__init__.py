"""A world as one file, to give to somebody."""
