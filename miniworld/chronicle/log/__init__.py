"""The journal, read as facts, each with those who may know it."""
