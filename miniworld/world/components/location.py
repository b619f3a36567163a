"""Places to be in, and their exits."""

from typing import Any

from miniworld.typography import name_key
from miniworld.world.fields import CHARACTER, ROOM, Component, Field, Kind

#: The description of the room that a world with none is given.
BARE_ROOM = "A bare room, waiting to be described."
# What an exit may hold. Only `to` is required.
EXIT_KEYS = {
    "to": Kind.LINK,
    "aliases": Kind.NAMES,
    "description": Kind.TEXT,
    "locked": Kind.FLAG,
    "hidden": Kind.FLAG,
    "key": Kind.LINK,
    "players_only": Kind.FLAG,
}

ABBREVIATIONS = {
    "n": "north", "s": "south", "e": "east", "w": "west", "u": "up", "d": "down",
    "ne": "northeast", "nw": "northwest", "se": "southeast", "sw": "southwest",
}  # fmt: skip
_PAIRS = {
    "north": "south", "east": "west", "northeast": "southwest", "northwest": "southeast",
    "up": "down", "in": "out",
}  # fmt: skip
OPPOSITES = _PAIRS | {back: forth for forth, back in _PAIRS.items()}


def spell_out(word: str) -> str:
    """An exit's name as it is compared: `N` is `north`."""
    folded = name_key(word)
    return ABBREVIATIONS.get(folded, folded)


class Location(Component):
    types = (ROOM,)
    optional = True

    dark = Field(Kind.FLAG, False, "Nothing can be seen here without a light.", inherited=True)
    exits = Field[dict[str, Any]](Kind.EXITS, {}, "The ways out, each leading one way.", set_by=None)
    private = Field(Kind.FLAG, False, "Only its owner, its guests and wizards may enter.")
    buildable = Field(Kind.FLAG, False, "Any builder may open exits from it to rooms of their own.")
    proposed_from = Field[int | None](
        Kind.LINK, None, "The room from which its owner has asked for an exit.", links_to=(ROOM,), set_by=None
    )
    proposed_exit = Field(Kind.TEXT, "", "The name of the exit that was asked for.", set_by=None)
    guests = Field[list[int]](Kind.LINKS, [], "Who may enter though it is private.", links_to=(CHARACTER,))
