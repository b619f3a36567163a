"""The rooms that a person has found."""

from miniworld.world.fields import CHARACTER, ROOM, WIZARD, Component, Field, Kind


class Explorer(Component):
    types = (CHARACTER,)

    found = Field[list[int]](Kind.LINKS, [], "The rooms on their map.", links_to=(ROOM,), set_by=WIZARD)
