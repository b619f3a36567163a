"""What a scenario file says: its cast, events, measures, conditions and scripted policies."""
