"""How residents talk: whether news stays true, and whether each has a voice."""
