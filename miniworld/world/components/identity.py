"""What every room, character and item has."""

from typing import Any

from miniworld.world.fields import CHARACTER, ITEM, ROOM, WIZARD, Component, Field, Kind


class Identity(Component):
    types = (ROOM, CHARACTER, ITEM)

    name = Field(Kind.TEXT, "", "Its name, where that differs from the file's.", set_by=None)
    description = Field(Kind.PROSE, "", "What others see.", inherited=True)
    aliases = Field[list[str]](Kind.NAMES, [], "Other names that it answers to.", inherited=True)
    # Not inherited, or one word added to a prototype would wake every copy of it.
    components = Field[list[str]](Kind.COMPONENTS, [], "What it can do beyond what its type can.")
    owner = Field[int | None](
        Kind.LINK, None, "The builder who may change it.", links_to=(CHARACTER,), set_by=WIZARD
    )
    prototype = Field[int | None](Kind.LINK, None, "The object that it inherits from.", set_by=WIZARD)
    locked = Field(Kind.FLAG, False, "Stops agents from rewriting its prose.", set_by=WIZARD)
    props = Field[dict[str, Any]](Kind.MAP, {}, "Properties of builders and rules.", set_by=None)
    sections = Field[dict[str, str]](Kind.SECTIONS, {}, "Its other private sections.", set_by=None)


class Placed(Component):
    types = (CHARACTER, ITEM)

    location = Field[int | None](Kind.LINK, None, "Where it is.", set_by=None)
