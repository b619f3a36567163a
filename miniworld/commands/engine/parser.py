"""Splits `command args | reason`. What the words refer to is for `matching`."""

import re
from functools import lru_cache
from typing import NamedTuple

from miniworld.errors import Refusal
from miniworld.typography import DASHES, name_key, plain_marks
from miniworld.world.text import clean

MAX_LINE = 16_000
_SHORTCUTS = {"'": "say", '"': "say", ":": "emote", "?": "help"}
_BAR = re.compile(r"(?<!\\)\|")
_ARROW = re.compile(f"[-{DASHES}][>＞]|→")


class Parsed(NamedTuple):
    verb: str
    args: str
    reason: str


@lru_cache(maxsize=4)  # A door, a session and the engine each read the same line.
def parse(line: str) -> Parsed:
    if len(line) > MAX_LINE:
        raise Refusal(f"That line has {len(line):,} characters; the limit is {MAX_LINE:,}.")
    body, reason = split_reason(line)
    if shortcut := _SHORTCUTS.get(plain_marks(body[:1])):
        # People close the quote that they opened, and do not mean to say it.
        closed = plain_marks(body[0] + body[-1]) == '""' and plain_marks(body).count('"') == 2
        return Parsed(shortcut, body[1 : -1 if closed else None].strip(), reason)
    verb, *rest = body.split(maxsplit=1) or [""]
    args = rest[0] if rest else ""
    if not verb.isalnum() and (arrow := _ARROW.search(verb)):
        verb, args = verb[: arrow.start()], body[arrow.start() :]
    return Parsed(name_key(verb), args, reason)


def split_reason(line: str) -> tuple[str, str]:
    if "|" not in line:
        return clean(line).strip(), ""
    body, *reasons = (part.replace("\\|", "|").strip() for part in _BAR.split(clean(line), maxsplit=1))
    return body, reasons[0] if reasons else ""


def split_arrow(args: str) -> tuple[str, str | None]:
    """What stands before and after the first `->`; the second is None without one."""
    left, *right = _ARROW.split(args, maxsplit=1)
    return left.strip(), right[0].strip() if right else None


def compose(command: str, reason: str = "") -> str:
    """The line that `parse` reads back as this command and this reason."""
    parts = [command, reason] if reason else [command]
    return " | ".join(part.replace("|", "\\|") for part in parts)
