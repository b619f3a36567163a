"""Lorebooks, and the notes under `lore/` that they become."""
