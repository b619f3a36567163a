"""Whether a game can be won. Start at `verdict.py`."""
