"""The two ways in which a rule goes wrong."""

import difflib
from collections.abc import Iterable


class RuleError(Exception):
    """A rule cannot be read or cannot be carried out. `line` counts from 0 in its section."""

    def __init__(self, cause: str, remedy: str = "", line: int | None = None) -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.cause, self.remedy, self.line = cause, remedy, line


class Runaway(Exception):
    """A chain of rules does not end. All of it is taken back."""


def suggestion(word: str, known: Iterable[str], otherwise: str) -> str:
    close = difflib.get_close_matches(word[:60], list(known), 1, 0.7)
    return f"Did you mean `{close[0]}`?" if close else otherwise
