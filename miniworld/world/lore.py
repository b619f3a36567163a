"""The notes under `lore/`: what their keys mean, and whom each is for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple
from unicodedata import normalize

from miniworld.world.fields import CHARACTER
from miniworld.world.objects import WorldObject
from miniworld.world.reserved import is_slip_for
from miniworld.world.text import listing
from miniworld.world.values import WIDE_COMMAS, read_flag, read_number, read_seconds, split_commas
from miniworld.world.world import World

LORE = "lore:"
ANY, ALL, NONE, NOT_ALL = _MATCHES = ("any", "all", "none", "not all")
CERTAIN = 100
_MIDDLING = 100


@dataclass(frozen=True)
class Lore:
    text: str
    # Within `lore/`, and without `.md`.
    path: str = field(compare=False)
    name: str = ""
    keys: tuple[str, ...] = ()
    secondary_keys: tuple[str, ...] = ()
    # How many of the secondary keys must come up as well.
    secondary_match: str = ANY
    case_sensitive: bool = False
    always: bool = False
    probability: float = CERTAIN
    enabled: bool = True
    priority: float = _MIDDLING
    order: float = _MIDDLING
    characters: tuple[str, ...] = field(default=(), compare=False)
    except_characters: tuple[str, ...] = field(default=(), compare=False)
    imported: str = field(default="", compare=False)
    # A rule's condition that makes it a secret, and what is said until that holds.
    told_when: str = ""
    cover_story: str = ""

    @property
    def is_secret(self) -> bool:
        return bool(self.told_when or self.cover_story)

    @property
    def rank(self) -> float:
        """The highest is kept where room is short. `priority` counts up, and `order` counts down."""
        return self.priority + _MIDDLING - self.order

    @property
    def has_imported_order(self) -> bool:
        """Version 0.1 wrote a lorebook's number as `order`, which ranks the other way round."""
        return bool(self.imported) and self.order != _MIDDLING and self.priority == _MIDDLING

    def is_for(self, character: WorldObject) -> bool:
        if self.characters and not any(_names(each, character) for each in self.characters):
            return False
        return not any(_names(each, character) for each in self.except_characters)


def _comparable(name: str) -> str:
    return " ".join(normalize("NFKC", name).casefold().replace("’", "'").replace("_", " ").split())


def _names(reference: str, character: WorldObject) -> bool:
    """Whether a name, a `#id` or a link stands for this character."""
    target = reference.strip("[]#“” ").partition("|")[0].rpartition("/")[2]
    return bool(
        {_comparable(target), _comparable(reference)} & {_comparable(character.name), str(character.id)}
    )


def names_anyone(reference: str, world: World) -> bool:
    return any(_names(reference, character) for character in world.of_type(CHARACTER))


def _as_names(value: object) -> tuple[str, ...] | None:
    if isinstance(value, dict):
        return None
    if not isinstance(value, list):
        return tuple(split_commas(str(value)))
    names: list[str] = []
    for item in value:
        # YAML reads an unquoted [[link]] as a list within a list, and parts a list only at plain commas.
        inner = _as_names(item) if isinstance(item, list | dict) else WIDE_COMMAS.split(str(item))
        if inner is None:
            return None
        names += [name.strip() for name in inner if name.strip() and item is not None]
    return tuple(names)


def _as_text(value: object) -> str | None:
    return None if isinstance(value, list | dict) else str(value)


def _as_rank(value: object) -> float | None:
    number = read_number(value)
    return read_seconds(value) if number is None else number


def _as_percentage(value: object) -> float | None:
    number = read_number(str(value).strip().removesuffix("%"))
    return number if number is not None and 0 <= number <= CERTAIN else None


def _as_match(value: object) -> str | None:
    return typed if (typed := _comparable(str(value))) in _MATCHES else None


class Key(NamedTuple):
    # Gives None for a value that it cannot use.
    read: Callable[[Any], Any]
    takes: str


_NAMES, _FLAG = Key(_as_names, "a list of words or names"), Key(read_flag, "true or false")
KEYS = {
    "name": Key(_as_text, "text"),
    "keys": _NAMES,
    "secondary_keys": _NAMES,
    "secondary_match": Key(_as_match, listing(_MATCHES, "or")),
    "case_sensitive": _FLAG,
    "always": _FLAG,
    "probability": Key(_as_percentage, "a percentage from 0 to 100"),
    "enabled": _FLAG,
    "priority": Key(_as_rank, "a number"),
    "order": Key(_as_rank, "a number"),
    "characters": _NAMES,
    "except_characters": _NAMES,
    "imported": Key(_as_text, "text"),
    "told_when": Key(str, "a condition"),
    "cover_story": Key(_as_text, "text"),
}


@lru_cache(maxsize=1024)
def _is_meant_as_a_guard(key: str) -> bool:
    """A slip in that key must not let a secret out."""
    return key in ("told_when", "told_if", "tell_when") or is_slip_for(key, "told_when")


def read_lore(path: str, stated: Mapping[str, Any]) -> Lore:
    """Read a note as the world holds it: its front matter, and its body under `text`."""
    read = ((key, KEYS[key].read(value)) for key, value in stated.items() if key in KEYS)
    settings = {key: value for key, value in read if value not in (None, (), "")}
    if "told_when" not in settings and any(map(_is_meant_as_a_guard, stated)):
        settings["told_when"] = "false"
    stem = path.rpartition("/")[2]
    named: dict[str, Any] = {"name": stem, "keys": (stem,)}
    return Lore(str(stated.get("text", "")), path, **named | settings)


def lore_of(world: World) -> list[Lore]:
    fields = world.root.fields
    return [read_lore(key.removeprefix(LORE), fields[key]) for key in sorted(fields) if key.startswith(LORE)]
