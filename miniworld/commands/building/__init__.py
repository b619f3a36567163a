"""Changing what the world is made of: by command, by edits to its files, by imports and by undo."""
