"""What an author does with a finished game: test it, find out whether it can be won, and pack it."""
