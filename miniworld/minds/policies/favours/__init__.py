"""Asking and being asked for things: whether a resident will, and how it says so."""
