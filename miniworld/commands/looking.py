"""look and examine, and the description of a room that every front end shares."""

from collections.abc import Iterator
from typing import Any

from miniworld.commands.call import Call
from miniworld.commands.matching import company, find_near
from miniworld.commands.registry import Move, command
from miniworld.world.fields import CHARACTER, ITEM, ROOM
from miniworld.world.objects import WorldObject
from miniworld.world.perception import in_reach, visible_exits
from miniworld.world.text import listing


def scene(viewer: WorldObject) -> dict[str, Any]:
    """The viewer's room as they perceive it, as plain data."""
    room = viewer.room
    objects = viewer.world.objects
    return {
        "id": room.id if room else None,
        "name": room.name if room else "Nowhere",
        "description": room.description if room else "",
        "exits": [
            {"name": name, "to": objects[way["to"]].name, "to_id": way["to"]}
            for name, way in visible_exits(viewer).items()
        ],
        "here": [{"id": other.id, "name": other.name} for other in company(viewer)],
        "things": [
            {"id": obj.id, "name": obj.name}
            for obj in in_reach(viewer)
            if obj.type == ITEM and obj.location is room
        ],
    }


def describe_scene(seen: dict[str, Any]) -> str:
    exits = ", ".join(f"{way['name']} ({way['to']})" for way in seen["exits"])
    here = [other["name"] for other in seen["here"]]
    things = [thing["name"] for thing in seen["things"]]
    lines = [
        seen["name"],
        seen["description"],
        f"You see {listing(things)}." if things else "",
        f"{listing(here)} {'is' if len(here) == 1 else 'are'} here." if here else "",
        f"Exits: {exits}" if exits else "There is no way out that you can see.",
    ]
    return "\n".join(filter(None, lines))


def show_room(call: Call, *, arrived: bool = False) -> None:
    """Replies with the room. `scene` in the reply's data lets a front end draw it in its own way."""
    if call.actor.id == call.tx.input.actor:
        seen = scene(call.actor)
        text = describe_scene(seen)
        call.reply(text)
        call.tx.data["scene"] = {**seen, "text": text, "arrived": arrived}


def _appearance(obj: WorldObject) -> str:
    return obj.description or "You see nothing special."


@command("look", "[<thing>]", category="social", aliases=["l"])
def look(call: Call) -> None:
    """Look around, or at someone or something."""
    words = call.args.removeprefix("at ").strip()
    obj = find_near(call.actor, words) if words and words != "around" else None
    if obj is None or obj.type == ROOM:
        show_room(call)
    else:
        call.reply(f"{obj.name}\n{_appearance(obj)}")


def _worth_examining(actor: WorldObject) -> Iterator[Move]:
    for obj in in_reach(actor):
        weight = 0.3 if obj.type == CHARACTER else 0.6
        yield Move(f"examine {obj.name}", f"look closely at {obj.name}", target=obj.id, weight=weight)


@command("examine", "<thing>", category="social", aliases=["ex", "x"], offers=_worth_examining)
def examine(call: Call) -> None:
    """Study someone or something closely.

    Others see you do it, and you remember what you saw.
    """
    obj = find_near(call.actor, call.required())
    message = "examine.self" if obj is call.actor else "examine"
    call.tx.narrate(message, call.actor, {"description": _appearance(obj)}, target=obj)
