"""Behaviour declared in markdown: verbs, triggers and reflexes."""
