"""A policy of the user's own: a Python function from plain data to a line."""
