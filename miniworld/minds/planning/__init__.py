"""Turns a wish into steps, from beliefs alone. Start at `planner.py`."""
