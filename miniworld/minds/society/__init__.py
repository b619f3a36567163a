"""How goals, relationships and news bear on a turn."""
