"""What a character keeps to themselves: profile, notes, memories and feelings."""
