"""Tells a key of the person's own from one that was meant for Miniworld and would do nothing."""

import difflib
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from miniworld.world.components import fields_of, optional
from miniworld.world.fields import CHARACTER, ITEM, ROOM, WORLD, Field, Kind
from miniworld.world.text import listing

#: Keys of world.md that belong to the vault and to no component.
VAULT_KEYS = ("format", "types", "clock", "next_id", "next_event")
IN_BODY = (Kind.PROSE, Kind.SECTION, Kind.SOURCE, Kind.SECTIONS)
_TYPES = (ROOM, CHARACTER, ITEM, WORLD)
# A room has a temperature, and a car a model.
_EVERYDAY_WORDS = (
    "model",
    "temperature",
    "card",
    "found",
    "ending",
    "start",
    "player",
    "settings",
    "mode",
    "following",
    "understood",
    "helpfulness",
)


def is_slip_for(typed: str, word: str) -> bool:
    """Whether one letter too many, too few or wrong, or two swapped, could have made `typed` of `word`."""
    if typed == word or typed[:1] != word[:1] or abs(len(typed) - len(word)) > 2:
        return False
    return sorted(typed) == sorted(word) or difflib.SequenceMatcher(None, typed, word).ratio() >= 0.8


@lru_cache(maxsize=4096)
def is_reserved(key: str) -> bool:
    """Whether it is a key of some type of object, and unlikely to be meant as anything else."""
    return key == "id" or (key not in _EVERYDAY_WORDS and any(key in fields_of(type) for type in _TYPES))


def how_to_give(key: str, type: str) -> str:
    """Word the line that gives an object this field, if a component can."""
    givers = [name for name in optional() if key in fields_of(type, name)]
    least = min(givers, key=lambda name: len(fields_of(type, name)), default=None)
    return f"`components: [{least}]`" if least else ""


@lru_cache(maxsize=4096)
def _suspicions(key: str, type: str, given: tuple[str, ...]) -> list[tuple[Field[Any], str, str]]:
    own = fields_of(type, *given)
    if key in own or key in _EVERYDAY_WORDS:
        return []
    if homes := [each for each in _TYPES if key in fields_of(each)]:
        field, line = fields_of(homes[0])[key], how_to_give(key, type)
        remedy = f"It is for {listing(homes)} files" + (f"; {line} gives it here." if line else ".")
        return [] if field.kind in IN_BODY else [(field, f"`{key}` does nothing on this {type}.", remedy)]
    close = (field for name, field in own.items() if field.kind not in IN_BODY and is_slip_for(key, name))
    return [
        (field, f"`{key}` means nothing to Miniworld.", f"Did you mean `{field.key}`?") for field in close
    ]


def key_mistake(
    key: str, type: str, given: tuple[str, ...], fits: Callable[[Field[Any]], bool]
) -> tuple[str, str] | None:
    """Give the cause and the remedy, if this is another type's key or a misspelt one.

    `fits` says whether the value would do for a field: `county: Kent` is no slip for `count`.
    """
    return next(
        ((cause, remedy) for field, cause, remedy in _suspicions(key, type, given) if fits(field)), None
    )
