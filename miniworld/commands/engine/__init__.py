"""The one door: a line is parsed, matched to a command and to objects, and run in a transaction."""
