"""Brings the files of `lore/` into prompts."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from miniworld.language.lexicon import plural
from miniworld.language.words import STOP_WORDS, UNSPACED_SCRIPTS
from miniworld.minds.moment import Moment
from miniworld.minds.recall.excerpts import excerpt
from miniworld.world.objects import WorldObject
from miniworld.world.values import convert_like

LORE = "lore:"
# How many of the latest lines are searched for keywords.
_SCANNED_LINES = 3
# Words to an entry, for a small model and for a large one.
_WORDS = {True: 45, False: 200}


class Lore(NamedTuple):
    text: str
    keys: list[str]
    # Where there are any, one of these must come up as well.
    secondary_keys: list[str]
    always: bool
    order: float


async def add_lore(moment: Moment) -> None:
    if not moment.uses("lore"):
        return
    room = moment.agent.room
    talk = [moment.query, *(memory.text for memory in moment.history[-_SCANNED_LINES:])]
    entries = lore_for(moment.agent)
    for entry in entries:
        if entry.always:
            moment.know("lore", excerpt(entry.text, "", _WORDS[moment.small]), stable=True)
    for text in called_up(entries, "\n".join([*talk, room.name if room else ""]), moment.small):
        moment.know("lore", text)


def lore_for(character: WorldObject) -> list[Lore]:
    """What this character may know, lowest `order` first."""
    entries = [
        _entry(name, value)
        for name, value in _files(character)
        if _enabled(value) and (not _names(value.get("characters")) or _is_for(character, value))
    ]
    return sorted(entries, key=lambda entry: entry.order)


def lore_entries_naming(character: WorldObject) -> list[tuple[str, Lore, bool]]:
    """The title of each entry that is for this character by name, the entry, and whether it is enabled."""
    return [
        (str(value.get("name") or name), _entry(name, value), _enabled(value))
        for name, value in _files(character)
        if _is_for(character, value)
    ]


def _files(character: WorldObject) -> list[tuple[str, Mapping[str, Any]]]:
    fields = character.world.root.fields
    keys = sorted(key for key in fields if key.startswith(LORE))
    return [(key.removeprefix(LORE).rpartition("/")[2], fields[key]) for key in keys]


def _entry(name: str, value: Mapping[str, Any]) -> Lore:
    return Lore(
        str(value.get("text", "")),
        _names(value.get("keys")) or [name],
        _names(value.get("secondary_keys")),
        convert_like(False, value.get("always")),
        convert_like(100.0, value.get("order")),
    )


def _enabled(value: Mapping[str, Any]) -> bool:
    return convert_like(True, value.get("enabled"))


def called_up(entries: list[Lore], talk: str, small: bool) -> Iterator[str]:
    """The entries whose keywords come up, each cut down to what bears on the talk."""
    heard = _phrase(talk)
    for entry in entries:
        if not entry.always and _mentions(heard, entry.keys) and _mentions(heard, entry.secondary_keys):
            yield excerpt(entry.text, talk, _WORDS[small])


def _is_for(character: WorldObject, value: Mapping[str, Any]) -> bool:
    audience = {_bare(name) for name in _names(value.get("characters"))}
    known_as = {name.casefold() for name in (character.name, str(character.id))}
    return bool(audience & known_as)


def _names(value: object) -> list[str]:
    if isinstance(value, list):  # YAML reads an unquoted [[link]] as a list within a list.
        return [name for item in value for name in (_names(item) if isinstance(item, list) else [str(item)])]
    return [name.strip() for name in str(value or "").split(",") if name.strip()]


def _bare(link: str) -> str:
    return link.strip("[]# ").partition("|")[0].rpartition("/")[2].strip().casefold()


def _phrase(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())


def _mentions(heard: str, keys: list[str]) -> bool:
    forms = (form for key in map(_key, keys) if key for form in (key, plural(key)))
    return not keys or any(form in heard and _stands_alone(form, heard) for form in forms)


def _key(key: str) -> str:
    """`The Flood` is also brought up by `a flood`."""
    bare = re.sub(r"^(?:the|an?) ", "", _phrase(key))
    return _phrase(key) if bare in STOP_WORDS else bare


def _stands_alone(key: str, heard: str) -> bool:
    """As a whole word, or anywhere in a script that has no spaces."""
    letter = f"[^\\W{UNSPACED_SCRIPTS}]"
    return bool(re.search(rf"(?<!{letter}){re.escape(key)}(?!{letter})", heard))
