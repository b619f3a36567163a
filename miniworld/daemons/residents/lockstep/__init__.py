"""Runs: many turns decided at once, in an order that no timing can change. Start at `driver.py`."""
