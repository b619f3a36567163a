"""Residents: whose turn it is, and the turn itself."""
