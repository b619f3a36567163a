"""Trains the weights of `miniworld/minds.policies.favours/temper.py`."""
