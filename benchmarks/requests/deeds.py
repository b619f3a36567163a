"""Scores deeds."""
