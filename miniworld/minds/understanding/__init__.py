"""What a line or a goal means, worked out by a model. Start at `service.py`."""
