"""What an import leaves on the objects that it makes."""

from typing import Any

from miniworld.world.fields import CHARACTER, ITEM, ROOM, Component, Field, Kind


class Imported(Component):
    types = (ROOM, CHARACTER, ITEM)

    imported = Field(Kind.TEXT, "", "Where it came from, so that it is never imported twice.", set_by=None)


class Card(Component):
    """What a character card has besides the profile. Only the greeting and examples reach a prompt."""

    types = (CHARACTER,)

    greeting = Field(Kind.SECTION, "", "A card's first message.", heading="Greeting", set_by=None)
    examples = Field(Kind.SECTION, "", "A card's example dialogue.", heading="Example dialogue", set_by=None)
    creator_notes = Field(
        Kind.SECTION, "", "A card's notes to its reader.", heading="Creator notes", set_by=None
    )
    card = Field[dict[str, Any]](
        Kind.DATA, {}, "The rest of a card, such as its creator and tags.", set_by=None
    )
