"""How well some words fit a name, by spelling and by meaning."""

from __future__ import annotations

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from miniworld.language.lexicon import classes, lemmas
from miniworld.language.words import plain_words, stems
from miniworld.minds.words.meaning import Meanings

_QUALIFYING = ("with", "for", "in", "on", "to", "from")
_QUALIFIER = re.compile(rf"(?i) (?:{'|'.join(_QUALIFYING)}) .*")
_JOINTS = {"the", "a", "an", "s", "of", "and", *_QUALIFYING}
_SLIP = 0.84
# What a likeness loses when it is only of a last word, and when it is only by the plain embedder.
_BY_HEAD, _BY_PLAIN = 0.06, 0.18


class Spelling(IntEnum):
    UNLIKE = 0
    SOME_WORD = 1  # "tea pot" for Tea Tray
    HEAD = 2  # "red key" for Brass Key, "tub" for Bathtub
    ALL_WORDS = 3  # "key" for Brass Key
    SAME = 4


def _stem(word: str) -> str:
    """Keep even a stop word, since a can and a will are things."""
    return next(iter(stems(word)), word)


@lru_cache(maxsize=16_384)
def _terms(text: str) -> tuple[str, ...]:
    return tuple(_stem(word) for word in plain_words(text) if word not in _JOINTS)


def unqualified(name: str) -> str:
    """Give "Letter" for "Letter to Tom"."""
    return _QUALIFIER.sub("", name)


def _heads(text: str) -> set[str]:
    """Give the last word of each part: a "cup of tea" is called a cup, and also tea."""
    words = plain_words(unqualified(text))
    last = (word for word, after in zip(words, (*words[1:], "of"), strict=False) if after in _JOINTS)
    return {_stem(word) for word in last if word not in _JOINTS}


def _is_slip(typed: str, meant: str) -> bool:
    is_close = min(len(typed), len(meant)) > 4 and typed[0] == meant[0] and abs(len(typed) - len(meant)) < 2
    return is_close and SequenceMatcher(None, typed, meant).ratio() >= _SLIP


def spelling(words: str, name: str) -> Spelling:
    said, called = _terms(words), _terms(name)
    if not (said and called):
        return Spelling.UNLIKE
    if {*said} == {*called} or _terms("".join(said)) == _terms("".join(called)):
        return Spelling.SAME
    shared = {term for term in said if any(term == other or _is_slip(term, other) for other in called)}
    if shared == {*said}:
        return Spelling.ALL_WORDS
    heads = _heads(words)
    ends = (
        len(head) > 2 and len(term) > len(head) + 2 and term.endswith(head)
        for head in heads
        for term in called
    )
    if shared & heads or any(ends):
        return Spelling.HEAD
    return Spelling.SOME_WORD if shared else Spelling.UNLIKE


def is_mentioned(name: str, line: str) -> bool:
    return bool(_heads(name) & stems(line)) or set() < {*_terms(name)} <= {*_terms(line)}


def _forms(name: str) -> dict[str, float]:
    """Give the name in the singular, and its last words on their own, each with what it loses."""
    words = [
        next(iter(lemmas(word, "noun")), word) if word.endswith("s") else word for word in plain_words(name)
    ]
    heads = (word for word in words if _stem(word) in _heads(name))
    # "Tea pot" is also written "teapot".
    joined = {"".join(words): 0.0} if len(words) == 2 and classes("".join(words)) else {}
    return dict.fromkeys(heads, _BY_HEAD) | joined | {" ".join(words): 0.0}


class Senses(NamedTuple):
    """The two ways in which meanings are compared. Without an embedder, nothing is like anything."""

    plain: Meanings
    names: Meanings

    async def of_names(self, words: str, names: Sequence[str]) -> dict[str, float]:
        """Give how surely the words mean each name: about 0.8 for a synonym, and 0.3 for another thing."""
        forms = {name: _forms(name) for name in names}
        every = list(dict.fromkeys(form for own in forms.values() for form in own))
        best = dict.fromkeys(every, 0.0)
        for said, loss in _forms(words).items():
            for form, likeness in zip(every, await self.names.likeness(said, every), strict=True):
                best[form] = max(best[form], likeness - loss)
        plainly = await self.plain.likeness(words, names)
        return {
            name: max(likeness - _BY_PLAIN, *(best[form] - loss for form, loss in forms[name].items()))
            for name, likeness in zip(names, plainly, strict=True)
        }
