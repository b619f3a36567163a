"""The terminal front ends. They know a world only through a session."""
