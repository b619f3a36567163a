"""Handling things, and the lids and locks that stand in the way."""
