"""A world that several people or devices write: git branches, and the copies that sync tools leave."""
