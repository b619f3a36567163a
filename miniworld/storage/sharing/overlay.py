"""Changes to an object's fields as entries, which can be laid over whatever another branch has made of it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from itertools import count
from typing import Any, NamedTuple

from miniworld.storage.markdown.merge import merges_by_entry
from miniworld.storage.markdown.yaml.edit import same
from miniworld.world.components import possible_field
from miniworld.world.components.location import EXIT_KEYS
from miniworld.world.components.memory import NOTE
from miniworld.world.fields import Kind

LISTS = (Kind.LINKS, Kind.NAMES, Kind.COMPONENTS)
_BLENDED = (*LISTS, Kind.EXITS, Kind.SECTION)


class Entry(NamedTuple):
    """`where` is a field, or a field and one of its keys. `over` is what the object's own file said there."""

    where: tuple[str, ...]
    was: Any
    now: Any
    over: Any = None


def kind_of(type: str, key: str) -> Kind | None:
    """Give the way in which a field's values combine. A note, and a whole profile, are plain data."""
    field = possible_field(type, key)
    if field is None or key == "profile":
        return Kind.DATA if key in ("type", "profile") or key.startswith(NOTE) else None
    return field.kind


def is_single(type: str, key: str) -> bool:
    """Tell whether one side's value must win, where others are blended from both."""
    return kind_of(type, key) not in _BLENDED and not key.startswith(NOTE)


def value_at(fields: Mapping[str, Any], where: tuple[str, ...]) -> Any:
    value = fields.get(where[0])
    return (value or {}).get(where[1]) if where[1:] else value


def with_links(kind: Kind | None, value: Any, turn: Callable[[Any], Any]) -> Any:
    """Give a value, or for exits one of them, with each link turned. Those that turn to None are left out."""
    if value is None:
        return None
    if kind is Kind.LINK:
        return turn(value)
    if kind is Kind.LINKS:
        return [turned for link in value if (turned := turn(link)) is not None]
    if kind is Kind.EXITS:
        way = {key: with_links(EXIT_KEYS[key], inner, turn) for key, inner in value.items()}
        return present(way) if way.get("to") is not None else None
    return value


def present(entries: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value is not None}


def among(type: str, fields: Mapping[str, Any], exists: Callable[[int], bool]) -> dict[str, Any]:
    """Give the fields without their links to what does not exist."""

    def kept(id: int) -> int | None:
        return id if exists(id) else None

    result = {}
    for key, value in fields.items():
        if (kind := kind_of(type, key)) is Kind.EXITS:
            result[key] = present({name: with_links(kind, way, kept) for name, way in value.items()}) or None
        else:
            result[key] = with_links(kind, value, kept)
    return present(result)


def differences(
    type: str, stated: Mapping[str, Any], old: Mapping[str, Any], new: Mapping[str, Any]
) -> Iterator[Entry]:
    for key in {**old, **new}:
        names = {**old.get(key, {}), **new.get(key, {})} if merges_by_entry(type, key) else None
        for where in [(key,)] if names is None else [(key, name) for name in names]:
            if not same(was := value_at(old, where), now := value_at(new, where)):
                yield Entry(where, was, now, value_at(stated, where) if is_single(type, key) else None)


def lay(type: str, fields: dict[str, Any], entries: Iterable[Entry]) -> None:
    for where, was, now, _ in entries:
        key, kind = where[0], kind_of(type, where[0])
        held = fields.get(key)
        value: Any
        if kind is Kind.EXITS:
            value = _with_exit(dict(held or {}), where[1], was, now) or None
        elif where[1:]:
            value = present({**(held or {}), where[1]: now}) or None
        elif is_single(type, key) or same(held, was):
            value = now
        elif kind in LISTS:
            kept = [item for item in held or () if item in (now or ()) or item not in (was or ())]
            value = kept + [item for item in now or () if item not in (*kept, *(was or ()))] or None
        elif kind is Kind.SECTION:
            value = blend(held or "", was or "", now or "") or None
        elif held and now:
            text = blend(held["text"], was["text"] if was else "", now["text"])
            value = _with_keys(held, was or {}, now) | {"text": text}
        else:
            value = held or now
        if value is None:
            fields.pop(key, None)
        else:
            fields[key] = value


def _with_keys(held: dict[str, Any], was: dict[str, Any], now: dict[str, Any]) -> dict[str, Any]:
    return present(held | {key: now.get(key) for key in was | now if not same(was.get(key), now.get(key))})


def _with_exit(exits: dict[str, Any], name: str, was: Any, now: Any) -> dict[str, Any]:
    """Of two new exits with one name, the later is numbered, as `north 2`. It is then known by its room."""
    family = sorted(each for each in exits if name in (each, each.rstrip("0123456789")[:-1]))
    rooms = [way["to"] for way in (was, now) if way]
    meant = next((each for room in rooms for each in family if exits[each]["to"] == room), None)
    if was is None and name not in exits:
        meant = None
    if now is None:
        exits.pop(meant or "", None)
    elif meant:
        exits[meant] = _with_keys(exits[meant], was or {}, now)
    elif was is None or was["to"] != now["to"]:
        names = (name if number == 1 else f"{name} {number}" for number in count(1))
        exits[next(each for each in names if each not in exits)] = now
    return exits


def blend(held: str, was: str, now: str) -> str:
    """Give `held` with the lines that went from `was` to `now` taken out and put in likewise."""
    lines, old, new = (text.split("\n") if text else [] for text in (held, was, now))
    places = {
        block.a + step: block.b + step
        for block in SequenceMatcher(None, old, lines, autojunk=False).get_matching_blocks()
        for step in range(block.size)
    }
    theirs = set(range(len(lines))) - set(places.values())
    added_there = "\n" + "\n".join(lines[place] for place in sorted(theirs)) + "\n"
    before: list[list[str]] = [[] for _ in range(len(lines) + 1)]
    removed: set[int] = set()
    for change, start, end, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if change == "equal":
            continue
        removed.update(replaced := [places[line] for line in range(start, end) if line in places])
        place = next((places[line] + 1 for line in reversed(range(start)) if line in places), 0)
        for item in _items(new[first:last]):
            # An indented line belongs to the item above it, so it must not pass the other side's new items.
            while place in theirs and (lines[place][:1].isspace() or not item[0][:1].isspace()):
                place += 1
            if "\n" + "\n".join(item).strip("\n") + "\n" not in added_there:
                before[max([place, *replaced[:1]])] += item
    merged = []
    for place, line in enumerate(lines):
        merged += before[place] + [line] * (place not in removed)
    return "\n".join(merged + before[-1]).strip("\n")


def _items(lines: list[str]) -> list[list[str]]:
    """Group each line with the blank ones before it and the indented ones after it."""
    items: list[list[str]] = []
    for line in lines:
        if items and (line[:1].isspace() or not items[-1][-1]):
            items[-1].append(line)
        else:
            items.append([line])
    return items
