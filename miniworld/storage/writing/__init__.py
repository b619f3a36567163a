"""From the world to files."""
