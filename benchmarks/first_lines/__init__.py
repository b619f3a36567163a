"""How many of a new user's first lines do what was meant."""
