"""A market town that runs on the kits, and an audit of every change to its coins and goods."""
