"""Sets rules off, and carries out their steps."""
