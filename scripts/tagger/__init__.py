"""Trains the network that reads requests, from the model-written patterns in `lines/`."""
