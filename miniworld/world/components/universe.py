"""Object 0, whose file is world.md.

It also carries the vault's overrides and lore, as the fields `text:<message>`, `prompt:<name>` and
`lore:<name>`, so that edits to those files are ordinary changes and replay like any other.
"""

from typing import Any

from miniworld.world.fields import CHARACTER, ROOM, WIZARD, WORLD, Component, Field, Kind


class Universe(Component):
    types = (WORLD,)

    name = Field(Kind.TEXT, "", "The world's name.", set_by=WIZARD)
    description = Field(Kind.PROSE, "", "What the world is about.", set_by=WIZARD)
    start = Field[int | None](Kind.LINK, None, "Where newcomers begin.", links_to=(ROOM,), set_by=WIZARD)
    player = Field[int | None](Kind.LINK, None, "Whom you play.", links_to=(CHARACTER,), set_by=WIZARD)
    settings = Field[dict[str, Any]](Kind.MAP, {}, "Settings that belong to this world.", set_by=None)
    props = Field[dict[str, Any]](Kind.MAP, {}, "Properties of the whole world.", set_by=None)
