"""Tells a rut from a conversation: by what lines are about, whatever their wording."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from miniworld.minds.words.wording import quoted_words
from miniworld.world.events import Memory

SPOKEN = ("said", "heard")
#: How many spoken lines back a repeat is still noticed.
EARSHOT = 8

_WORDS = re.compile(r"[\u3040-\u9fff]|[^\W_]+")
_STUTTER = re.compile(r"\b((?:\S+ ){1,3})\1{5}")
# Grammar and courtesy: a line made of these alone says nothing.
_EMPTY = frozenset(
    """a about absolutely actually again agree agreed ah all also always am an and any are aren as at be
    because been bit but by can certainly come could couldn course d dear definitely did didn do does doesn
    don even ever exactly fine for from get glad go going good got great had has have he hear her here him
    his how i idea if in indeed is isn it its just know let like little ll m make may maybe me mean might
    more much must my nice no not now of oh ok okay on one or our out perhaps please point quite re really
    remember right s said say says see shall she should so some something sorry sounds such sure t tell
    than thank thanks that the their them then there these they thing things think this those to too true
    up us ve very was wasn we well were what when where which who why will with won wonderful would yeah
    yes you your""".split()  # noqa: SIM905
)


def _stem(word: str) -> str:
    stem = re.sub(r"(?<=...)(?:ing|ed|ies|es|ly|(?<!s)s|e|y)$", "", word)
    return re.sub(r"(.)\1$", r"\1", stem)


@lru_cache(maxsize=4096)
def words_of(text: str) -> frozenset[str]:
    return frozenset(_WORDS.findall(text.casefold()))


@lru_cache(maxsize=4096)
def gist(text: str) -> frozenset[str]:
    """The stems of the words that carry a line's meaning."""
    return frozenset(_stem(word) for word in words_of(text) - _EMPTY)


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / len(one | other) if one or other else 0.0


def echoes(line: str, earlier: Iterable[str]) -> bool:
    """Whether a line has much the same words as one of the others."""
    return any(_overlap(words_of(line), words_of(other)) >= 0.6 for other in earlier)


def stutters(line: str) -> bool:
    """Whether a model has fallen into writing a word or a short phrase over and over."""
    return bool(_STUTTER.search(" ".join(_WORDS.findall(line.casefold())) + " "))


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
    return [quoted_words(memory.text) for memory in memories if memory.kind in SPOKEN][-EARSHOT:]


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
