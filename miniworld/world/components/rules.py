"""The rules of an object, and the state that rules keep."""

from typing import Any

from miniworld.world.fields import CHARACTER, ITEM, ROOM, WIZARD, WORLD, Component, Field, Kind
from miniworld.world.values import read_number

WON, LOST = "won", "lost"
# These start the names of the world's timers that `Every` rules share, and `At` rules.
EVERY, AT = "every ", "at "


class Rules(Component):
    types = (ROOM, CHARACTER, ITEM, WORLD)

    rules = Field(Kind.SOURCE, "", "What it does.", heading="Rules", set_by=None)
    timers = Field[dict[str, Any]](
        Kind.MAP, {}, "When each running timer is due, in world time.", set_by=None
    )


class Contestant(Component):
    types = (CHARACTER,)

    scores = Field[dict[str, Any]](Kind.MAP, {}, "Their points, by what earned them.", set_by=None)
    ending = Field(Kind.CHOICE, "", "How their game ended.", choices=(WON, LOST), set_by=WIZARD)
    has_begun = Field(Kind.FLAG, False, "They have had the opening.", set_by=WIZARD)
    debug = Field(Kind.FLAG, False, "Shows them each rule that fires.")

    @property
    def score(self) -> int | float:
        return sum(read_number(points) or 0 for points in self.scores.values())
