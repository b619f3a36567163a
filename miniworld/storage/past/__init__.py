"""The journal, recovery from it, snapshots and copies."""
