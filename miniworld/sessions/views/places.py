"""Where the viewer is or is looking, and who is there."""

from typing import NotRequired, TypedDict, cast

from miniworld.commands.engine.appearance import description_of
from miniworld.commands.engine.matching import company
from miniworld.commands.looking.occupation import busy_with
from miniworld.commands.looking.scenes import scene
from miniworld.commands.looking.shapes import Named, Place, Scene, Thing
from miniworld.errors import UserError
from miniworld.sessions.emphasis import Emphasis, emphasis_in
from miniworld.sessions.services import Services
from miniworld.sessions.viewpoint import Viewpoint
from miniworld.sessions.views.declaring import view
from miniworld.world.components.location import Location
from miniworld.world.components.thinker import Thinker
from miniworld.world.objects import WorldObject
from miniworld.world.perception import things_in

# A screen shows fewer, and a view must cost the same in a world of any size.
_MOST_PEOPLE = 60


class Person(Named):
    room: str
    you: bool
    steered: bool
    away: bool
    thinks: bool
    thinking: bool
    busy: str


class Surroundings(Place):
    people: list[Person]
    more: int
    # Only if the description has any.
    emphasis: NotRequired[Emphasis]
    # Only through a character's own eyes.
    dark: NotRequired[bool]
    inventory: NotRequired[list[Thing]]
    score: NotRequired[float]
    ending: NotRequired[str]


class Situation(TypedDict):
    room: str
    room_id: int | None
    exits: dict[str, str]
    here: list[str]
    things: list[str]
    inventory: list[str]
    score: float
    is_playing: bool


@view("room")
async def room_view(services: Services, viewer: Viewpoint) -> Scene:
    if viewer.character is None:
        raise UserError("You have no body, so you are in no room.")
    return scene(viewer.character)


def _stack(thing: Thing) -> str:
    return thing["name"] if thing["count"] == 1 else f"{thing['name']} ({thing['count']})"


@view("state")
async def state_view(services: Services, viewer: Viewpoint) -> Situation:
    """A character's situation, in the few plain values that a program playing them needs."""
    if viewer.character is None:
        raise UserError("You have no character in this world.")
    seen = scene(viewer.character)
    return {
        "room": seen["name"],
        "room_id": seen["id"],
        "exits": {way["name"]: way["to"] or "" for way in seen["exits"]},
        "here": [other["name"] for other in seen["here"]],
        "things": [_stack(thing) for thing in seen["things"]],
        "inventory": [_stack(thing) for thing in seen["inventory"]],
        "score": seen["score"],
        "is_playing": not seen["ending"],
    }


@view("surroundings")
async def surroundings_view(services: Services, viewer: Viewpoint) -> Surroundings:
    """The place that the viewer looks on, which may be the whole world, and who is in it."""
    place, survey, me = viewer.place, viewer.survey(), viewer.character
    shown = Surroundings(id=None, name=place.name, description="", exits=[], things=[], people=[], more=0)
    if me and not viewer.watched:
        seen = dict(scene(me))
        del seen["here"]  # `people` tells more of them.
        shown.update(cast(Surroundings, seen))
        people = [me, *company(me)]
    elif place.has(Location):
        shown["id"], shown["description"] = place.id, description_of(place, None)
        shown["exits"] = survey.describe(place)["exits"]
        shown["things"] = [{"id": obj.id, "name": obj.name} for obj in things_in(place)]
        people = place.occupants
    else:
        shown["description"] = place.description.partition("\n\n")[0]
        everyone = services.world.all_with(Thinker)
        people = [other for other in everyone if other.room and survey.knows(other.room)]
    if viewer.body is None:
        people = [other for other in people if not is_away(services, other.id)]
    shown["people"] = [_person(services, viewer, other) for other in people[:_MOST_PEOPLE]]
    shown["more"] = len(people) - len(shown["people"])
    if emphasis := emphasis_in([shown["description"]], shown["description"]):
        shown["emphasis"] = emphasis
    return shown


def is_away(services: Services, id: int) -> bool:
    """Whether this is a person's character whom nobody is playing. Watchers are not shown those."""
    return Thinker(services.world.objects[id]).is_person and not services.weaver.is_attended(id)


def _person(services: Services, viewer: Viewpoint, character: WorldObject) -> Person:
    return {
        "id": character.id,
        "name": character.name,
        "room": character.room.name if character.room else "",
        "you": character.id == viewer.body,
        "steered": character.id in viewer.selected,
        "away": is_away(services, character.id),
        "thinks": Thinker(character).uses_model,
        "thinking": character.id in services.residents.thinking,
        "busy": busy_with(character, viewer.character),
    }
