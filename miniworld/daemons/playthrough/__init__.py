"""Playthrough: what a vault can do when it is one playing of a game."""
