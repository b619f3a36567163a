"""Refusals of a line's wording, as against its deed. Most leave room for another reading of the words."""

from collections.abc import Sequence

from miniworld.errors import Refusal
from miniworld.world.objects import WorldObject


class Unclear(Refusal):
    """The line was not understood."""


class UnknownVerb(Unclear):
    """Its first word is no command here."""


class Incomplete(Unclear):
    """It lacks something that its command needs."""


class NotFound(Unclear):
    """Some of its words name nothing that is at hand."""

    def __init__(self, message: str, words: str) -> None:
        super().__init__(message)
        self.words = words


class Ambiguous(Unclear):
    """Some of its words fit several objects, or exits, equally well."""

    def __init__(self, message: str, options: Sequence[WorldObject | str]) -> None:
        super().__init__(message)
        self.options = options


class Forbidden(Refusal):
    """The line was understood, and a rule forbids its deed. No other reading may get round that."""
