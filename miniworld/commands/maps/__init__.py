"""Maps: what a viewer knows of the rooms, where each goes on a grid, and how that is drawn."""
