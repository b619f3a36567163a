"""The errors that are shown to people as a message, never as a traceback."""


class UserError(Exception):
    """Something that the user can mend. The message names the cause and, where known, the remedy."""


class Refusal(UserError):
    """The world declines an input, and whatever the input had changed is discarded."""
