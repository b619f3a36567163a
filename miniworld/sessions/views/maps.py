"""The rooms that the viewer knows."""

from typing import TypedDict

from miniworld.commands.engine.appearance import description_of
from miniworld.commands.engine.matching import best_matches
from miniworld.commands.looking.shapes import MappedRoom, Named, Occupant, Way
from miniworld.commands.maps.layout import Cell, heading, lay_out
from miniworld.commands.maps.printing import mermaid
from miniworld.sessions.emphasis import Emphasis, emphasis_in
from miniworld.sessions.services import Services
from miniworld.sessions.viewpoint import Viewpoint
from miniworld.sessions.views.declaring import Text, view
from miniworld.sessions.views.places import is_away
from miniworld.world.components.location import Location
from miniworld.world.perception import is_dark

# A screen shows fewer than these, and a view must cost the same in a world of any size.
_MOST_MAPPED, _MOST_FOUND, _MOST_TYPED = 150, 30, 2_000
_MOST_PLANNED, _MOST_FIGURES = 40, 8


class Chart(TypedDict):
    here: int | None
    rooms: list[MappedRoom]


class Figure(Occupant):
    away: bool


class PlannedWay(Way):
    heading: Cell | None


class PlannedRoom(Named):
    cell: Cell
    exits: list[PlannedWay]
    people: list[Figure]
    more: int


class FloorPlan(TypedDict):
    rooms: list[PlannedRoom]
    description: str
    emphasis: Emphasis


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


@view("floor_plan")
async def floor_plan_view(services: Services, viewer: Viewpoint, *, centre: int | None = None) -> FloorPlan:
    """The map laid out on a grid, for a front end that cannot do that. Spectators get the centre's prose."""
    rooms = (await map_view.show(services, viewer, centre=centre, most=_MOST_PLANNED))["rooms"]
    # Laid out from the oldest room where that reaches them all, so that it holds still as people walk.
    cells = lay_out(sorted(rooms, key=lambda room: room["id"]))
    cells = cells if len(cells) == len(rooms) else lay_out(rooms)
    chosen = services.world.get(centre) if rooms and rooms[0]["id"] == centre else None
    prose = description_of(chosen, None) if chosen and viewer.body is None and not is_dark(chosen) else ""
    return {
        "rooms": [_planned(services, room, cells[room["id"]]) for room in rooms],
        "description": prose,
        "emphasis": emphasis_in([prose], prose),
    }


def _planned(services: Services, room: MappedRoom, cell: Cell) -> PlannedRoom:
    people = [Figure(**one, away=is_away(services, one["id"])) for one in room["people"][:_MOST_FIGURES]]
    return {
        "id": room["id"],
        "name": room["name"],
        "cell": cell,
        "exits": [{**way, "heading": heading(way["name"])} for way in room["exits"]],
        "people": people,
        "more": len(room["people"]) - len(people),
    }


@view("find_room")
async def find_room_view(services: Services, viewer: Viewpoint, *, words: str = "") -> FoundRooms:
    known, words = viewer.survey().rooms(), words[:_MOST_TYPED]
    found = best_matches(words, known) if words.strip() else known
    return {"known": len(known), "rooms": [{"id": r.id, "name": r.name} for r in found[:_MOST_FOUND]]}


@view("mermaid", wizards_only=True)
async def mermaid_view(services: Services, viewer: Viewpoint) -> Text:
    return {"text": mermaid(services.world)}
