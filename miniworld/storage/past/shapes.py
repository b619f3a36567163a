"""Turns the journal's JSON back into the world's data, or raises one of `MALFORMED`.

A checksum shows that a line is as it was written, but a stranger may have written it.
"""

from typing import Any

from miniworld.storage.disk.faults import MAX_ID
from miniworld.storage.markdown.layout import Counters
from miniworld.world.clock import FIRST_MOMENT, LAST_MOMENT
from miniworld.world.components import possible_field
from miniworld.world.components.memory import NOTE
from miniworld.world.events import MOST_VALENCE, Memory, Remembered
from miniworld.world.fields import Kind
from miniworld.world.transaction import Change

MALFORMED = (ValueError, TypeError, KeyError, IndexError, AttributeError, RecursionError, OverflowError)
# For each kind of field, the type of its value and of what is inside that.
_SHAPES: dict[Kind, tuple[type | tuple[type, ...], type]] = {
    **dict.fromkeys((Kind.TEXT, Kind.CHOICE, Kind.PROSE, Kind.SECTION, Kind.SOURCE), (str, object)),
    **dict.fromkeys((Kind.NAMES, Kind.COMPONENTS), (list, str)),
    **dict.fromkeys((Kind.NUMBER, Kind.SECONDS), ((int, float), object)),
    Kind.FLAG: (bool, object),
    Kind.LINK: (int, object),
    Kind.LINKS: (list, int),
    Kind.EXITS: (dict, dict),
    Kind.MAP: (dict, object),
    Kind.SECTIONS: (dict, str),
}


def require_shape(type: str, key: str, value: Any) -> None:
    field = possible_field(type, key)
    outer, inner = _SHAPES.get(field.kind, (object, object)) if field else (object, object)
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    fits = isinstance(value, outer) and all(isinstance(part, inner) for part in parts)
    if key.startswith(NOTE):
        fits = isinstance(value, dict) and isinstance(value.get("text", ""), str)
    elif fits and field and field.kind is Kind.EXITS:
        fits = all(isinstance(way.get("to"), int) for way in parts)
    elif fits and field and field.kind is Kind.CHOICE:
        fits = value in ("", *field.choices)
    if value is not None and not fits:
        raise ValueError(f"{key} cannot be {value!r}")


def _within(value: Any, most: float, least: float = 0) -> Any:
    if not least <= value <= most:
        raise ValueError(value)
    return value


def counters_from(row: list[Any]) -> Counters:
    clock = _within(min(float(row[0]), LAST_MOMENT), LAST_MOMENT, FIRST_MOMENT)
    return Counters(clock, _within(int(row[1]), 4 * MAX_ID), _within(int(row[2]), 10**18))


def changes_from(rows: list[Any]) -> list[Change]:
    return [Change(_within(int(id), 4 * MAX_ID), str(key), before, after) for id, key, before, after in rows]


def _memory_from(row: list[Any]) -> Memory:
    id, at, text, kind, *rest = row
    at = _within(float(at), LAST_MOMENT, FIRST_MOMENT)
    memory = Memory.from_row((int(id), at, str(text), str(kind), *rest))
    verb, *about = memory.act or ("",)
    numbers = (memory.source, memory.to, *about, *(memory.margins or ()))
    if not isinstance(verb, str) or not all(number is None or isinstance(number, int) for number in numbers):
        raise ValueError(row)
    if not isinstance(memory.valence, int) or abs(memory.valence) > MOST_VALENCE:
        raise ValueError(row)
    if not isinstance(memory.seen, str):
        raise ValueError(row)
    return memory._replace(act=memory.act or None, margins=memory.margins or None)


def memories_from(rows: list[Any]) -> list[Remembered]:
    return [Remembered(_memory_from(row), tuple(map(int, owners))) for row, owners in rows]
