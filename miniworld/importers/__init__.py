"""Readers of outside formats. Each turns its source into a `Draft`, and changes nothing."""
