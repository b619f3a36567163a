"""The door for MUD clients."""
