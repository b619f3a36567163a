"""Finds the room that a sentence names."""

from collections.abc import Callable
from functools import lru_cache, partial
from weakref import WeakKeyDictionary

from miniworld.language.words import plain_words
from miniworld.world.fields import ROOM
from miniworld.world.objects import WorldObject
from miniworld.world.world import World

_LEADS_TO_A_PLACE = {"in", "at", "to", "into", "inside", "on", "by", "near"}
_ARTICLES = {"the", "a", "an"}
_LONGEST_NAME = 8  # words

_Names = dict[tuple[str, ...], int]
_Finder = Callable[[str], int | None]
_finders: WeakKeyDictionary[World, tuple[tuple[int, ...], _Finder]] = WeakKeyDictionary()


def _finder(world: World) -> _Finder:
    """Made anew when rooms change, so that it can remember its answers."""
    revision = tuple(world.revisions[key] for key in ("type", "name", "aliases"))
    known = _finders.get(world)
    if known is None or known[0] != revision:
        rooms = world.of_type(ROOM)[::-1]
        # Later entries win: names over aliases, and the oldest of two rooms with one name.
        called = [(alias, room) for room in rooms for alias in room.aliases]
        called += [(room.name, room) for room in rooms]
        names = {_without_article(plain_words(name)): room.id for name, room in called}
        known = _finders[world] = revision, lru_cache(maxsize=4096)(partial(_find, names))
    return known[1]


def _without_article(words: tuple[str, ...]) -> tuple[str, ...]:
    return words[1:] if len(words) > 1 and words[0] in _ARTICLES else words


def room_named_in(world: World, text: str) -> WorldObject | None:
    """The first room that follows a word such as `in` or `at`, else the first named at all."""
    return world.get(_finder(world)(text))


def _find(names: _Names, text: str) -> int | None:
    words = plain_words(text)
    first = None
    for start in range(len(words)):
        for end in range(min(len(words), start + _LONGEST_NAME), start, -1):
            if (id := names.get(words[start:end])) is not None:
                before = [word for word in words[max(0, start - 2) : start] if word not in _ARTICLES]
                if before and before[-1] in _LEADS_TO_A_PLACE:
                    return id
                first = first or id
                break
    return first
