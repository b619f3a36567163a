"""Playthroughs of a game: where they lie, and what each has taken from its source."""
