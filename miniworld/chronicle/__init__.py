"""The chronicle: the stories that the journal holds, told to a reader. Start at `account.py`."""
