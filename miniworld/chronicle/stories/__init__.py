"""A file for each family of story: the pattern that finds it, its worth, and how it is told."""
