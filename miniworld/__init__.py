"""Miniworld: a living text world, kept as a folder of markdown."""
