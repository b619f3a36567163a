"""Runs on test servers: how full they keep one, how fast they go, and whether forks match."""
