"""Tells a rut from a conversation: by what lines are about, whatever their wording."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from miniworld.language.words import gist, plain_words
from miniworld.world.events import Memory

SPOKEN = ("said", "heard")
#: How many spoken lines back a repeat is still noticed.
EARSHOT = 8

_STUTTER = re.compile(r"\b((?:\S+ ){1,3})\1{5}")


def words_of(text: str) -> frozenset[str]:
    return frozenset(plain_words(text))


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / len(one | other) if one or other else 0.0


def echoes(line: str, earlier: Iterable[str]) -> bool:
    """Whether a line has much the same words as one of the others."""
    return any(_overlap(words_of(line), words_of(other)) >= 0.6 for other in earlier)


def stutters(line: str) -> bool:
    """Whether a model has fallen into writing a word or a short phrase over and over."""
    return bool(_STUTTER.search(" ".join(plain_words(line)) + " "))


def repeats(line: str, earlier: Iterable[str]) -> bool:
    """Whether a line says again what one of the others said: reworded, reordered, or as a part of it."""
    meant = gist(line)
    for other in earlier:
        shared = len(meant & gist(other))
        if echoes(line, [other]):
            return True
        if shared >= 3 and shared >= 0.75 * min(len(meant), len(gist(other))):
            return True
        if shared == len(meant) == len(gist(other)) == 2:
            return True
    return False


def spoken_lines(memories: Sequence[Memory]) -> list[str]:
    return [memory.words for memory in memories if memory.kind in SPOKEN][-EARSHOT:]


def staleness(lines: Sequence[str], names: Iterable[str] = ()) -> float:
    """From 0 to 1, how little the last three lines added. Agreeing, thanking and echoing add nothing."""
    if len(lines) < 3:
        return 0.0
    known = set(gist(" ".join(names)))
    dull: list[float] = []
    for line in lines:
        meant = gist(line)
        new = len(meant - known)
        dull.append(1 - min(1.0, new / 3, 1.5 * new / max(len(meant), 1)))
        known |= meant
    return sum(dull[-3:]) / 3


def pacing(rooms: Sequence[int]) -> bool:
    """Whether the last rooms were A, B, A."""
    return len(rooms) >= 3 and rooms[-1] == rooms[-3]
