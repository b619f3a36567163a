"""Character cards: the files that carry them, and what they say."""
