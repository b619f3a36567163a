"""Finds what is wrong in rules without running them."""
