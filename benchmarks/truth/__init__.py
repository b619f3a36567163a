"""Whether residents tell the truth, keep secrets, and answer in good time."""
