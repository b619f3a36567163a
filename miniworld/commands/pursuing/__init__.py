"""Goals that have a condition, and promises: taking them up, ticking them and giving them up."""
