"""Answering a question from what a character knows. Start at `finding.py`."""
