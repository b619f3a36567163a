"""A vault of the Miniworld that runs in Godot."""
