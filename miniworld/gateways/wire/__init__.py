"""A session over a socket, at both ends."""
