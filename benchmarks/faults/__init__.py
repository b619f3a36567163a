"""Crash testing: sessions on a disk that fails at every step in turn."""
