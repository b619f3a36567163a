"""Sessions: the whole interface between a front end and a world."""
