"""Understands what a person or a model wrote freely. It needs no model, and knows nothing of any world.

Begin at `meaning.understand`. Grammar is English; other languages pass through unharmed.
"""
