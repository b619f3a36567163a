"""From files to the world."""
