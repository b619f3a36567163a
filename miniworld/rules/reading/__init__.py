"""Reads the text of rules into sentences."""
