"""Shoggoth: the queue for language models."""
