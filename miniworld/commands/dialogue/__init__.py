"""Turns what people really type into plain commands. Start at `dialogue.py`."""
