"""What the text of a file means, and how to change one part of it and keep the rest."""
