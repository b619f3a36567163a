"""The free policy: the model types any line that a player of its role could, and nothing vetoes it."""
