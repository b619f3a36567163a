"""One run of a scenario, from copying the world to counting."""
