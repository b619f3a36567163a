"""Takes a noun phrase apart: `three of your old coins`."""

from __future__ import annotations

from itertools import dropwhile
from typing import NamedTuple

from miniworld.language.words import plain_words

_UNITS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_NUMBERS = {
    **{word: number for number, word in enumerate(_UNITS.split(), 1)},
    **{word: 10 * number for number, word in enumerate(_TENS.split(), 2)},
    **{"couple": 2, "both": 2, "few": 3},
}
_TIMES = {"dozen": 12, "hundred": 100, "thousand": 1000}
_LEADING = {"the", "a", "an", "some", "any", "another", "of", "all", "my", "your", "our", "his", "their"}
_POINTING = {"it", "that", "this", "them", "those", "these", "one", "him", "her", "there", "some", "another"}
_LONGEST_NUMBER = 9  # digits


class NounPhrase(NamedTuple):
    #: Without its article and amount. Empty for `it`, `that one` and their like.
    name: str
    amount: int = 1
    is_all: bool = False
    is_yours: bool = False


def noun_phrase(text: str) -> NounPhrase:
    words = list(plain_words(text.replace(",", "")))
    is_yours = bool({"your", "yours"} & {*words})
    words = words[:-2] if words[-2:] in (["of", "yours"], ["of", "mine"]) else words
    rest = list(dropwhile(_is_leading, words))
    amount = 0
    for word in words[: len(words) - len(rest)]:
        if word in _TIMES:
            amount = (amount or 1) * _TIMES[word]
        else:
            amount += int(word) if word.isdecimal() else _NUMBERS.get(word, 0)
    name = " ".join(word for word in rest if word not in ("one", "ones", "s"))
    return NounPhrase(name, max(1, amount), "all" in words, is_yours)


def _is_leading(word: str) -> bool:
    is_number = word in _NUMBERS or word in _TIMES or (word.isdecimal() and len(word) <= _LONGEST_NUMBER)
    return is_number or word in _LEADING or word in _POINTING
