"""Reads a walkthrough: lines to type, each with what it should give."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from markdown_it import MarkdownIt

from miniworld.rules.errors import RuleError
from miniworld.rules.reading.expressions import read_expression
from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.disk.files import Folder
from miniworld.storage.markdown.codec import lookup, typed_key
from miniworld.storage.markdown.document import Document
from miniworld.typography import plain_marks
from miniworld.world.components.rules import LOST, WON
from miniworld.world.values import read_number

WALKTHROUGHS = "walkthroughs"
USUAL_SEED = 1
MOST_REPEATS, MOST_TRIES, MOST_LINES = 1000, 200, 20_000
_LANGUAGES = ("play", "moo")
# A name has no `<` or `:` and ends in no sign, so `Usage: give <it> to` and `turns: 1 -> 2` are replies.
_TYPED = re.compile(r"(?:(?P<by>[^<>:\\]{0,80}[\w.)])>\s|>)\s*(?P<line>.*)")
_MARKED = re.compile(r"(?P<mark>[!~=])(?:\s+(?P<text>.*))?")
_REPEAT = re.compile(r"\.\.\.\s*(?:(?P<times>\d+) times?\.?|until\b\s*(?P<until>.*))", re.IGNORECASE)


class Expect(Enum):
    TEXT, REFUSAL, ABSENCE, CONDITION = "", "!", "~", "="


class Check(NamedTuple):
    kind: Expect
    text: str
    line: int


@dataclass
class Move:
    text: str
    #: Where it stands in its file.
    line: int
    by: str | None = None
    checks: list[Check] = field(default_factory=list)
    #: With `until`, the most.
    times: int = 1
    until: Check | None = None


class Walkthrough(NamedTuple):
    moves: list[Move]
    seed: int = USUAL_SEED


def ending_named(check: Check) -> str | None:
    word = check.text.casefold().rstrip(".")
    return word if check.kind is Expect.CONDITION and word in (WON, LOST) else None


def _repeat(move: Move, asked: re.Match[str], line: int) -> None:
    if move.checks or move.until or move.times > 1:
        raise Unreadable(
            "A repeat stands directly under its line.", "Move it up, or type the line again.", line
        )
    if asked["times"]:
        if len(asked["times"]) > 9 or not 0 < int(asked["times"]) <= MOST_REPEATS:
            raise Unreadable(f"A line can be typed 1 to {MOST_REPEATS:,} times.", "Change the number.", line)
        move.times = int(asked["times"])
    elif asked["until"]:
        move.times, move.until = MOST_TRIES, _check(asked["until"], line)
    else:
        raise Unreadable("`... until` has nothing to wait for.", "Add a part of the reply.", line)


def _check(row: str, line: int) -> Check:
    marked = _MARKED.fullmatch(row)
    if not marked:
        return Check(Expect.TEXT, row.removeprefix("\\"), line)
    check = Check(Expect(marked["mark"]), marked["text"] or "", line)
    if not check.text and check.kind is not Expect.REFUSAL:
        raise Unreadable(
            f"Nothing follows `{marked['mark']}`.", "Add a text after `~`, or `won` after `=`.", line
        )
    if check.kind is Expect.CONDITION and not ending_named(check):
        try:
            is_bare = read_expression(check.text).is_a_bare_value
        except RuleError as error:
            raise Unreadable(error.cause, error.remedy, line) from None
        if is_bare:
            raise Unreadable(f"`{check.text}` is always true.", "Write a condition, `won` or `lost`.", line)
    return check


def read_moves(rows: Iterable[tuple[int, str]]) -> list[Move]:
    """Read the numbered rows of `play` blocks, or raise `Unreadable`."""
    moves: list[Move] = []
    lines = 0
    for line, written in rows:
        if not (row := plain_marks(written).strip()):
            continue
        if typed := _TYPED.fullmatch(row):
            # What is typed goes in as it was written, curly quotes and all.
            text = (_TYPED.fullmatch(written.strip()) or typed)["line"]
            if not text:
                raise Unreadable("Nothing is typed here.", "Put a command after `>`.", line)
            moves.append(Move(text, line, typed["by"]))
            lines += 1
        elif not moves:
            raise Unreadable("This is a reply to no line.", "Begin with `> ` and a command.", line)
        elif repeat := _REPEAT.fullmatch(row):
            _repeat(moves[-1], repeat, line)
            lines += moves[-1].times - 1
        else:
            moves[-1].checks.append(_check(row, line))
        if lines > MOST_LINES:
            raise Unreadable(f"A walkthrough may type {MOST_LINES:,} lines at most.", "Split it.", line)
    return moves


def _played_rows(document: Document) -> Iterator[tuple[int, str]]:
    top = document.line_at(0)
    for block in MarkdownIt("zero").enable(["fence", "list"]).parse(document.body):
        if block.type != "fence" or not block.map:
            continue
        language, opens = block.info.strip().casefold(), top + block.map[0]
        if language in _LANGUAGES:
            yield from enumerate(block.content.split("\n"), opens + 1)
        elif language != "text" and block.content.lstrip().startswith(">"):
            remedy = "Open it with ```play, or with ```text if it is only to be read."
            raise Unreadable("This block would not be played.", remedy, opens)


def read_walkthrough(raw: bytes) -> Walkthrough:
    """Raise `Unreadable` for a file that would test less than it seems to."""
    document = Document(raw)
    stated = lookup(document.data, "seed")
    seed = USUAL_SEED if stated is None else read_number(stated)
    if not isinstance(seed, int) or not 0 <= seed < 2**31:
        line = document.line_of(typed_key(document.data, "seed"))
        raise Unreadable("`seed` takes a whole number.", f"Write one from 0 to {2**31 - 1}.", line)
    moves = read_moves(_played_rows(document))
    if not moves:
        raise Unreadable("There is nothing to play.", "Put lines such as `> look` between ```play and ```.")
    return Walkthrough(moves, seed)


def walkthroughs_in(folder: Folder) -> list[str]:
    tops = (entry.name for entry in folder.entries() if entry.name.casefold() == WALKTHROUGHS)
    return sorted(path for top in tops for path in folder.walk(top))
