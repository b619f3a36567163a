"""Turns what minds hold into JSON and back. Reading runs no code: it only fills in known records."""

from __future__ import annotations

import dataclasses
import sys
from collections import Counter, deque
from enum import Enum
from functools import cache
from typing import Any

from miniworld.commands.dialogue.dialogue import Dialogue
from miniworld.commands.engine.inputs import Outcome
from miniworld.minds.conversation import Conversations
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Transaction
from miniworld.world.world import World

_PLAIN = (str, int, float, bool, type(None))
_SEQUENCES: dict[str, type] = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
#: Classes that keep their state in plain attributes, and are made with no arguments.
_ORDINARY = (Dialogue, Conversations)
#: Where the named tuples, dataclasses and enums that may be stored are declared.
_HOMES = tuple(
    f"miniworld.{name}"
    for name in ("minds.", "world.", "commands.dialogue.", "models.protocol", "daemons.residents.")
)


@cache
def _fields_of(kind: type) -> tuple[str, ...]:
    if kind in _ORDINARY:
        return tuple(name for name, value in vars(kind()).items() if not callable(value))
    if kind.__module__.startswith(_HOMES):
        if dataclasses.is_dataclass(kind):
            return tuple(field.name for field in dataclasses.fields(kind))
        if issubclass(kind, Enum):
            return ("name",)
        if issubclass(kind, tuple):
            return tuple(getattr(kind, "_fields", ()))
    raise TypeError(f"A {kind.__name__} cannot be stored.")


def freeze(value: object) -> dict[str, Any]:
    """Give plain JSON, in which each list begins with what kind of thing it is."""
    kinds: dict[type, int] = {}

    def frozen(value: Any) -> Any:
        kind: type = type(value)
        if kind in _PLAIN:
            return value
        if kind in (list, tuple, set, frozenset):
            return [kind.__name__, *map(frozen, value)]
        if kind in (dict, Counter):
            return [kind.__name__, *(frozen(part) for pair in value.items() for part in pair)]
        if kind is deque:
            return ["deque", value.maxlen, *map(frozen, value)]
        if kind is WorldObject:
            return ["object", value.id]
        if kind is Outcome:
            # A pronoun needs no more of an earlier command than this.
            return [
                "outcome",
                *map(frozen, (value.tx.input, value.tx.changes, value.tx.events, value.refusal)),
            ]
        parts = [frozen(getattr(value, name)) for name in _fields_of(kind)]
        return [kinds.setdefault(kind, len(kinds)), *parts]

    body = frozen(value)
    return {"kinds": [[kind.__module__, kind.__name__, *_fields_of(kind)] for kind in kinds], "value": body}


def thaw(data: dict[str, Any], world: World) -> Any:
    """Raise one of `MALFORMED` if it is damaged, or from a version whose records have other fields."""
    kinds = []
    for module, name, *fields in data["kinds"]:
        kinds.append(vars(sys.modules[module])[name])
        if list(_fields_of(kinds[-1])) != fields:
            raise ValueError(f"{name} has changed.")

    def thawed(value: Any) -> Any:
        if type(value) in _PLAIN:
            return value
        tag, parts = value[0], [thawed(part) for part in value[1:]]
        if isinstance(tag, int):
            return _record(kinds[tag], parts)
        if tag in ("dict", "Counter"):
            entries = dict(zip(parts[::2], parts[1::2], strict=True))
            return entries if tag == "dict" else Counter(entries)
        if tag == "deque":
            return deque(parts[1:], parts[0])
        if tag == "object":
            return world.get(parts[0]) or WorldObject(world, parts[0])
        if tag == "outcome":
            tx = Transaction(world, parts[0]._replace(at=world.clock))
            tx.input, tx.changes, tx.events, refusal = parts
            return Outcome(tx, refusal=refusal)
        return _SEQUENCES[tag](parts)

    return thawed(data["value"])


def _record(kind: Any, parts: list[Any]) -> Any:
    if issubclass(kind, Enum):
        return kind[parts[0]]
    if issubclass(kind, tuple):
        return kind._make(parts)
    record = kind() if kind in _ORDINARY else object.__new__(kind)
    for name, part in zip(_fields_of(kind), parts, strict=True):
        object.__setattr__(record, name, part)
    return record
