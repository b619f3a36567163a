"""How characters decide, speak and remember."""
