"""What a character sees, written down as data in its memories. Beliefs are derived from it."""
