"""Finds what words mean when they are no part of any name: `red book`, `the dented can`, `2.sword`."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import takewhile

from miniworld.language.lexicon import lemmas
from miniworld.language.words import plain_words
from miniworld.world.components.actor import Actor
from miniworld.world.objects import WorldObject

PREPOSITIONS = [
    "about",
    "across",
    "against",
    "along",
    "around",
    "at",
    "behind",
    "below",
    "beneath",
    "beside",
    "by",
    "down",
    "for",
    "from",
    "in",
    "inside",
    "into",
    "near",
    "off",
    "on",
    "onto",
    "out",
    "over",
    "through",
    "thru",
    "to",
    "toward",
    "towards",
    "under",
    "underneath",
    "up",
    "upon",
    "using",
    "with",
]
_FILLERS = frozenset("a an the my your his her its their our this that these those some any of s".split())  # noqa: SIM905
# Words with one of these among them name more than one thing, or are more than one command.
_JOINTS = frozenset((*PREPOSITIONS, "and", "then", "or", "but", "except", "is", "are", "not"))
_MOST_WORDS = 6
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_PLACES = {"other": 2, "last": 0, "former": 1, "latter": 2} | {word: n for n, word in enumerate(_ORDINALS, 1)}
_PLACE = rf"(?:the )?(?:([1-9]\d{{0,2}})(?:st|nd|rd|th)|({'|'.join(_PLACES)}))"
_PLACE_ALONE = re.compile(rf"(?ai){_PLACE}(?: one)?|([1-9]\d{{0,2}})")
_PLACE_AND_NAME = re.compile(rf"(?ai)(?:{_PLACE} |([1-9]\d{{0,2}})\.)(.+)")
_NAME_AND_PLACE = re.compile(r"(?a)(.+?)[ -]([1-9]\d?)")


def singular(word: str) -> str:
    known = lemmas(word, "noun")
    return min(known, key=len) if known else word.removesuffix("s") if len(word) > 3 else word


@lru_cache(maxsize=16_384)
def content_words(text: str) -> tuple[str, ...]:
    """Its words in the singular, without articles and their like."""
    return tuple(singular(word) for word in plain_words(text) if word not in _FILLERS)


def noun_phrase(words: str) -> tuple[str, ...]:
    """The content words of what could be one thing's name, or else none."""
    if len(words) > 200 or re.search(r"[,;&]|[.!?]\s*\w", words):
        return ()
    typed = plain_words(words)
    return () if len(typed) > _MOST_WORDS or _JOINTS.intersection(typed) else content_words(words)


def name_words(obj: WorldObject) -> set[str]:
    return {word for name in (obj.name, *obj.aliases) for word in content_words(name)}


def _kind_of_person(description: str) -> set[str]:
    """Of `A quick, freckled woman with soil on her cuffs`, the words before `with`."""
    opening = re.split(r"[.;:]", description, maxsplit=1)[0]
    return set(takewhile(lambda word: word not in (*PREPOSITIONS, "who"), content_words(opening)))


def _index(found: re.Match[str]) -> int:
    return int(found[1] or found[3] or _PLACES[found[2].lower()]) - 1


def place_in_list(words: str) -> int | None:
    """Read `second`, `the 2nd one` or `2` as an index, and `last` as -1."""
    found = _PLACE_ALONE.fullmatch(words)
    return _index(found) if found else None


def ordinal(words: str) -> tuple[int, str] | None:
    """Read `second sword`, `2.sword` or `sword 2` as an index and a name."""
    if found := _PLACE_AND_NAME.fullmatch(words):
        return _index(found), found[4]
    found = _NAME_AND_PLACE.fullmatch(words)
    return (int(found[2]) - 1, found[1]) if found else None


def loose_matches(words: str, pool: Sequence[WorldObject]) -> list[WorldObject]:
    """Those named by these words in any order or spacing, or by the last with the rest from their prose."""
    typed = noun_phrase(words)
    if not typed:
        return []
    wanted, run_together = set(typed), "".join(typed)
    tests: list[Callable[[WorldObject], bool]] = [
        lambda obj: wanted <= name_words(obj),
        lambda obj: any("".join(content_words(name)) == run_together for name in (obj.name, *obj.aliases)),
        lambda obj: (
            typed[-1] in (own := name_words(obj)) and wanted <= {*own, *content_words(obj.description)}
        ),
        lambda obj: obj.has(Actor) and wanted <= _kind_of_person(obj.description),
    ]
    return next((found for fits in tests if (found := [obj for obj in pool if fits(obj)])), [])
