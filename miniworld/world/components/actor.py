"""Characters that send commands, and the role that gates them."""

from miniworld.world.components.identity import Placed
from miniworld.world.fields import CHARACTER, PLAYER, ROLES, WIZARD, Component, Field, Kind


class Actor(Component):
    types = (CHARACTER,)

    stated_role = Field(Kind.CHOICE, "", "What they may do.", choices=ROLES, set_by=WIZARD, key="role")

    @property
    def role(self) -> str:
        world, stated = self.obj.world, self.stated_role
        if (not stated or world.is_being_built) and self.obj is world.player:
            return WIZARD
        return stated or PLAYER

    def has_role(self, least: str) -> bool:
        return least == PLAYER or ROLES.index(self.role) >= ROLES.index(least)


class Walker(Component):
    """It goes through exits by itself."""

    types = (CHARACTER,)
    optional = True
    brings = (Actor, Placed)

    following = Field[int | None](Kind.LINK, None, "Whom they follow.", links_to=(CHARACTER,), set_by=None)
