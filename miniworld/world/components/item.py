"""Things, and those who carry them."""

import math

from miniworld.language.lexicon import plural
from miniworld.world.components.actor import Actor
from miniworld.world.components.identity import Placed
from miniworld.world.components.location import Location
from miniworld.world.fields import CHARACTER, ITEM, WIZARD, Component, Field, Kind

OPEN, CLOSED, LOCKED, LIDLESS = LIDS = ("open", "closed", "locked", "lidless")
DEFAULT_CARRY_LIMIT = 12


class Item(Component):
    types = (ITEM,)
    optional = True
    brings = (Placed,)

    fixed = Field(Kind.FLAG, False, "Scenery: it cannot be taken.", inherited=True)
    hidden = Field(Kind.FLAG, False, "Nobody sees it until a rule reveals it.")
    light = Field(Kind.FLAG, False, "It lights a dark room.", inherited=True)
    container = Field(
        Kind.CHOICE, "", "It holds things, and is now in this state.", choices=LIDS, inherited=True
    )
    key = Field[int | None](Kind.LINK, None, "What locks and unlocks it.", links_to=(ITEM,), inherited=True)
    belongs_to = Field[int | None](
        Kind.LINK, None, "Whose it is. Residents resent seeing it taken.", links_to=(CHARACTER,)
    )
    players_only = Field(Kind.FLAG, False, "Residents neither take it nor use it.", inherited=True)
    stated_count = Field[float | None](
        Kind.NUMBER, None, "It is a stack of this many.", bounds=(1, math.inf), inherited=True, key="count"
    )
    stated_plural = Field(Kind.TEXT, "", "Its name for more than one.", inherited=True, key="plural")

    @property
    def is_stack(self) -> bool:
        """Stacks split and merge, which would copy or lose whatever is inside one, a mind included."""
        if self.stated_count is None or self.container:
            return False
        return not (self.obj.has(Actor) or self.obj.has(Location))

    @property
    def count(self) -> int:
        return max(1, int(self.stated_count or 1)) if self.is_stack else 1

    @property
    def plural(self) -> str:
        return self.stated_plural or plural(self.obj.name)

    @property
    def is_open(self) -> bool:
        return self.container in (OPEN, LIDLESS)


class Carrier(Component):
    """It has hands."""

    types = (CHARACTER,)
    optional = True
    brings = (Actor,)

    carry_limit = Field[float | None](
        Kind.NUMBER,
        None,
        "How many things they can hold.",
        bounds=(0, math.inf),
        set_by=WIZARD,
        inherited=True,
    )

    keeps = Field[list[int]](
        Kind.LINKS, [], "What a resident will not part with.", links_to=(ITEM,), inherited=True
    )

    @property
    def limit(self) -> int:
        own = self.carry_limit
        return self.obj.world.setting("carry_limit", DEFAULT_CARRY_LIMIT) if own is None else int(own)
