"""Measures models on scenarios, each run on its own copy of a world."""
