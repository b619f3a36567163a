"""The rooms that the viewer knows."""

from typing import TypedDict

from miniworld.commands.engine.matching import best_matches
from miniworld.commands.looking.shapes import MappedRoom, Named
from miniworld.commands.maps.printing import mermaid
from miniworld.sessions.services import Services
from miniworld.sessions.viewpoint import Viewpoint
from miniworld.sessions.views.declaring import Text, view
from miniworld.sessions.views.places import is_away
from miniworld.world.components.location import Location

# A screen shows fewer than these, and a view must cost the same in a world of any size.
_MOST_MAPPED, _MOST_FOUND, _MOST_TYPED = 150, 30, 2_000


class Chart(TypedDict):
    here: int | None
    rooms: list[MappedRoom]


class FoundRooms(TypedDict):
    known: int
    rooms: list[Named]


@view("map")
async def map_view(
    services: Services, viewer: Viewpoint, *, centre: int | None = None, most: int = _MOST_MAPPED
) -> Chart:
    """The known rooms nearest to `centre`, which comes first; by default where the viewer looks."""
    survey = viewer.survey()
    choices = (services.world.get(centre), viewer.place, services.world.start)
    first = next((room for room in choices if room and room.has(Location) and survey.knows(room)), None)
    rooms = survey.around(first, min(most, _MOST_MAPPED)) if first else []
    for room in rooms if viewer.body is None else ():
        room["people"] = [other for other in room["people"] if not is_away(services, other["id"])]
    return {"here": viewer.place.id, "rooms": rooms}


@view("find_room")
async def find_room_view(services: Services, viewer: Viewpoint, *, words: str = "") -> FoundRooms:
    known, words = viewer.survey().rooms(), words[:_MOST_TYPED]
    found = best_matches(words, known) if words.strip() else known
    return {"known": len(known), "rooms": [{"id": r.id, "name": r.name} for r in found[:_MOST_FOUND]]}


@view("mermaid", wizards_only=True)
async def mermaid_view(services: Services, viewer: Viewpoint) -> Text:
    return {"text": mermaid(services.world)}
