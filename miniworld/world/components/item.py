"""Things, those who carry them, and rooms that need a light."""

from miniworld.world.fields import CHARACTER, ITEM, ROOM, WIZARD, Component, Field, Kind

OPEN, CLOSED, LOCKED, LIDLESS = LIDS = ("open", "closed", "locked", "lidless")
DEFAULT_CARRY_LIMIT = 12


class Item(Component):
    types = (ITEM,)

    fixed = Field(Kind.FLAG, False, "Scenery: it cannot be taken.", inherited=True)
    hidden = Field(Kind.FLAG, False, "Nobody sees it until a rule reveals it.")
    light = Field(Kind.FLAG, False, "It lights a dark room.", inherited=True)
    container = Field(
        Kind.CHOICE, "", "It holds things, and is now in this state.", choices=LIDS, inherited=True
    )
    key = Field[int | None](Kind.LINK, None, "What locks and unlocks it.", links_to=(ITEM,), inherited=True)
    stated_count = Field[float | None](
        Kind.NUMBER, None, "It is a stack of this many.", inherited=True, key="count"
    )
    stated_plural = Field(Kind.TEXT, "", "Its name for more than one.", inherited=True, key="plural")

    @property
    def is_stack(self) -> bool:
        return self.stated_count is not None and not self.container

    @property
    def count(self) -> int:
        return max(1, int(self.stated_count or 1)) if self.is_stack else 1

    @property
    def plural(self) -> str:
        name = self.obj.name
        return self.stated_plural or (name if name.endswith("s") else name + "s")

    @property
    def is_open(self) -> bool:
        return self.container in (OPEN, LIDLESS)


class Carrier(Component):
    types = (CHARACTER,)

    carry_limit = Field[float | None](
        Kind.NUMBER, None, "How many things they can hold.", set_by=WIZARD, inherited=True
    )

    @property
    def limit(self) -> int:
        own = self.carry_limit
        return self.obj.world.setting("carry_limit", DEFAULT_CARRY_LIMIT) if own is None else int(own)


class Lighting(Component):
    types = (ROOM,)

    dark = Field(Kind.FLAG, False, "Nothing can be seen here without a light.", inherited=True)
