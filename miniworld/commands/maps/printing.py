"""The map as text: the `map` command, and Mermaid for export."""

import re

from miniworld.commands.engine.call import Call, looked_at
from miniworld.commands.engine.matching import best_matches, the_one
from miniworld.commands.engine.registry import command
from miniworld.commands.engine.rights import Right
from miniworld.commands.maps.drawing import SMALL, Drawing
from miniworld.commands.maps.layout import heading, lay_out
from miniworld.commands.maps.survey import Survey
from miniworld.errors import Refusal
from miniworld.world.components.location import Location
from miniworld.world.rights import is_wizard
from miniworld.world.world import World

# Three boxes abreast fit 80 columns.
_COLUMNS, _ROWS = 1, 2
_SURVEYED = 60


@command("map", "[<room>]", category="query", rights=Right.WATCHING | Right.LOOKUP, overridable=True)
def show_map(call: Call) -> None:
    """Draw the rooms around you, or around another room.

    Solid lines follow the compass and dotted ones are other exits. A ? leads somewhere that you have
    not been. Wizards see every room.
    """
    survey = Survey(call.world, call.actor, wizard=is_wizard(call.actor))
    if call.args:
        centre = the_one(best_matches(call.args, survey.rooms()))
    else:
        centre = looked_at(call) if looked_at(call).has(Location) else call.world.start
    if centre is None:
        raise Refusal(f'There is no "{call.args or "room"}" on your map.')
    rooms = survey.around(centre, _SURVEYED)
    near = {id for id, (x, y) in lay_out(rooms).items() if abs(x) <= _COLUMNS and abs(y) <= _ROWS}
    shown = [room for room in rooms if room["id"] in near]
    drawing = Drawing(shown, marked=centre.id)
    unseen = [(rooms[0], way) for way in rooms[0]["exits"] if way["to_id"] not in drawing.cells]
    notes = [
        f"{room['name']}: {way['name']} leads to {way['to'] or 'somewhere new'}."
        for room, way in [*drawing.undrawn, *(pair for pair in unseen if not heading(pair[1]["name"]))]
    ]
    picture = drawing.text()
    call.reply("\n".join([picture, *notes]))
    call.tx.data["map"] = {"text": picture, "narrow": Drawing(shown, SMALL, marked=centre.id).text()}


def _quoted(text: str) -> str:
    """Mermaid reads HTML and markdown even inside quotes, so only plain characters go in as they are."""
    return '"' + re.sub(r"[^\w ,.'-]", lambda match: f"#{ord(match[0])};", text) + '"'


def mermaid(world: World) -> str:
    """Every room and exit as a flowchart. An exit and its way back share one line."""
    survey = Survey(world, None, wizard=True)
    rooms = [survey.describe(room) for room in survey.rooms()]
    lines = ["flowchart LR", *(f"  r{room['id']}[{_quoted(room['name'])}]" for room in rooms)]
    ways: dict[tuple[int | None, int | None], list[str]] = {}
    for room in rooms:
        for way in room["exits"]:
            ways.setdefault((room["id"], way["to_id"]), []).append(way["name"])
    for (here, there), names in ways.items():
        back = ways.get((there, here)) if here != there else None
        if not back:
            lines.append(f"  r{here} -->|{_quoted(', '.join(names))}| r{there}")
        elif here and there and here < there:
            label = f"{', '.join(names)} - {', '.join(back)}"
            lines.append(f"  r{here} <-->|{_quoted(label)}| r{there}")
    return "\n".join(lines)
