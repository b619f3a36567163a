"""Looking at the world and asking about it."""
