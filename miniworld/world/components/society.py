"""The private sections of a character's file that tie it to others, to its future and to its past."""

from typing import Any

from miniworld.world.fields import CHARACTER, Component, Field, Kind

GOALS = "goals"


class Society(Component):
    types = (CHARACTER,)

    goals = Field(Kind.SECTION, "", "What they mean to do.", heading="Goals", set_by=None, key=GOALS)
    understood = Field[dict[str, Any]](
        Kind.MAP, {}, "The condition that each goal's words were taken to mean.", set_by=None
    )
    relationships = Field(
        Kind.SECTION, "", "Whom they know, and how they feel.", heading="Relationships", set_by=None
    )
    secrets = Field(
        Kind.SOURCE, "", "What they tell only some.", heading="Secrets", set_by=None, key="confidences"
    )
    been_shown = Field[dict[str, Any]](Kind.MAP, {}, "What each person has shown them, by ids.", set_by=None)
    profile_history = Field(
        Kind.SECTION, "", "Every profile that they have had.", heading="Profile history", set_by=None
    )
