"""The ways to type a verb, such as `pour something into it`, and how typed words fit them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from miniworld.commands.engine.deeds import CATCH_ALL, Deed
from miniworld.commands.engine.item_matching import NUMBERS, matches, pick
from miniworld.commands.engine.matching import plain
from miniworld.rules.errors import RuleError
from miniworld.typography import name_key
from miniworld.world.fields import CHARACTER
from miniworld.world.objects import WorldObject

IT, THING, PERSON, WORDS = _BLANKS = ("it", "something", "someone", "...")
BLANK = re.compile(rf"(?i)\b(?:{IT}|{THING}|{PERSON})\b")
_ARTICLES = ("the", "a", "an", "my", "some")
_LONGEST_NAME = 8  # words
_COUNTED = re.compile(rf"(?ai)([1-9]\d{{0,8}}|{'|'.join(NUMBERS)}) +(?:of +)?(.+)")


class Phrase(NamedTuple):
    verb: str
    parts: tuple[str, ...]


@lru_cache(maxsize=16_384)
def read_phrase(text: str) -> Phrase:
    verb, *parts = name_key(text).replace(WORDS, f" {WORDS} ").split() or [""]
    if not verb:
        raise RuleError("There is nothing between those quotes.")
    if parts.count(THING) + parts.count(PERSON) > 1 or parts.count(WORDS) > 1 or parts.count(IT) > 1:
        raise RuleError(f'"{text}" has too many blanks.', "Use `it`, `something` and `...` once each.")
    return Phrase(verb, tuple(parts))


def has_a_blank(text: str) -> bool:
    return bool({THING, PERSON}.intersection(read_phrase(text).parts))


class _Pools(NamedTuple):
    near: Sequence[WorldObject]
    #: What `something` may name in place of what is near, if the rule says. It may then be counted.
    named: Sequence[WorldObject] | None


def _counted(text: str, pool: Sequence[WorldObject]) -> tuple[str, int]:
    """Split `3 loaves`, unless the number is part of a name."""
    found = _COUNTED.fullmatch(text)
    if not found or matches(text, pool, exact=True):
        return text, 1
    return found[2], NUMBERS.get(found[1].lower()) or int(found[1])


def _fit(deed: Deed, pools: _Pools, parts: tuple[str, ...], words: list[str]) -> Deed | None:
    """Reads typed words by a phrase's parts. Articles may be put in or left out."""
    if not parts:
        return None if words else deed
    part, rest = parts[0], parts[1:]
    if part in _ARTICLES:
        return _fit(deed, pools, rest, words)
    if part not in _BLANKS:
        words = words[1:] if words and words[0].casefold() in _ARTICLES else words
        return _fit(deed, pools, rest, words[1:]) if words and plain(words[0]) == plain(part) else None
    lengths = range(1, min(len(words), _LONGEST_NAME) + 1)
    if part == WORDS:
        lengths = range(max(1, len(words) - _LONGEST_NAME * len(rest)), len(words) + 1)
    named = pools.named if part in (THING, PERSON) else None
    near = pools.near if named is None else named
    reach = [obj for obj in near if obj.type == CHARACTER] if part == PERSON else near
    for length in reversed(lengths):
        text = " ".join(words[:length])
        text, amount = _counted(text, named) if named else (text, 1)
        if part == IT:
            fits = text.casefold() == IT or bool(matches(text, [deed.subject]))
        else:
            fits = part == WORDS or bool(matches(text, reach))
        if fits and (found := _fit(deed, pools, rest, words[length:])):
            if part == WORDS:
                return found._replace(words=text)
            if part != IT:
                return found._replace(thing=pick(text, reach), amount=amount)
            # Whether something else fits better is asked last, since that searches everything in reach.
            if text.casefold() == IT or deed.subject in matches(text, [*reach, deed.subject]):
                return found
    return None


def reading(
    holder: WorldObject,
    phrase: Phrase,
    actor: WorldObject,
    args: str,
    near: Sequence[WorldObject],
    named: Sequence[WorldObject] | None = None,
) -> Deed | None:
    """The deed that the words mean, among what is `near`. `wind` alone will do for `wind it`."""
    deed, pools = Deed("verb", actor, holder), _Pools(near, named)
    if phrase.verb == CATCH_ALL:
        bare = _fit(deed, pools, phrase.parts, args.split())
        return bare or _fit(deed, pools, (WORDS, *phrase.parts), args.split())
    return deed if not args and phrase.parts == (IT,) else _fit(deed, pools, phrase.parts, args.split())
