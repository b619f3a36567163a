"""One character: who has a name, what they are like, and what they lived through."""

from typing import TypedDict

from miniworld.commands.building.proposals import awaiting_answer
from miniworld.commands.engine.matching import best_matches, company, the_one
from miniworld.commands.selves.recap import recap_for
from miniworld.errors import UserError
from miniworld.minds.discretion import Discretion
from miniworld.sessions.services import Services
from miniworld.sessions.viewpoint import Viewpoint
from miniworld.sessions.views.chronicle import away_view
from miniworld.sessions.views.declaring import Text, view
from miniworld.world.components.actor import Actor
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import Thinker
from miniworld.world.fields import Kind


class Holder(TypedDict, total=False):
    id: int
    name: str
    role: str


class Portrait(TypedDict):
    id: int
    sections: dict[str, str]
    previous: int
    next: int


@view("character", wizards_only=True)
async def character_view(services: Services, viewer: Viewpoint, *, words: str = "") -> Holder:
    """Whom a key would be for; empty if nobody has that name."""
    found = the_one(best_matches(words, services.world.all_with(Actor), exact=True))
    return {"id": found.id, "name": found.name, "role": Actor(found).role} if found else {}


@view("portrait", wizards_only=True)
async def portrait_view(services: Services, viewer: Viewpoint, *, id: int = 0) -> Portrait:
    """A character's private sections, by default the first thinker's, and the thinkers on either side."""
    everyone = services.world.all_with(Thinker)
    minds = [other for other in everyone if other.id == id or Thinker(other).uses_model]
    if not minds:
        raise UserError("Nobody in this world thinks yet. `@spawn <name> -> <profile>` makes someone.")
    at = next((at for at, other in enumerate(minds) if other.id == id), 0)
    declared = [field for field in minds[at].declared.values() if field.kind is Kind.SECTION]
    sections = {"Profile": "", **{field.heading: minds[at].get(field) for field in declared}}
    if secrets := Discretion.of(minds[at], company(minds[at])).summary:
        sections["Secrets"] = secrets
    return {
        "id": minds[at].id,
        "sections": {**sections, "Profile": Thinker(minds[at]).profile},
        "previous": minds[at - 1].id,
        "next": minds[(at + 1) % len(minds)].id,
    }


@view("recap")
async def recap_view(services: Services, viewer: Viewpoint) -> Text:
    """The stories that were missed, or else the last few lines. Empty for a newcomer."""
    character = viewer.character
    if character is None:
        return {"text": ""}
    missed = "" if viewer.commanded else (await away_view.show(services, viewer))["text"]
    parts = [
        missed or (recap_for(character) if Memories(character).recent else ""),
        "\n".join(awaiting_answer(character)),
    ]
    return {"text": "\n\n".join(filter(None, parts))}
