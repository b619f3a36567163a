"""Asking a room's owner for an exit to a room of one's own, and their answer."""

from miniworld.commands.building.making import (
    exit_and_room,
    exit_name,
    find_linkable,
    keepers_of,
    open_way_back,
)
from miniworld.commands.engine.call import Call
from miniworld.commands.engine.matching import best_matches, match_exit, the_one
from miniworld.commands.engine.registry import command
from miniworld.errors import Refusal
from miniworld.world.components.identity import Identity
from miniworld.world.components.location import Location
from miniworld.world.fields import BUILDER, ROOM
from miniworld.world.objects import WorldObject
from miniworld.world.perception import exit_named
from miniworld.world.rights import may_change, may_open_exits
from miniworld.world.text import listing


def _origin(room: WorldObject) -> WorldObject | None:
    """Give the room from which an exit to this one has been asked for."""
    return room.world.get(Location(room).proposed_from) if Location(room).proposed_exit else None


def _proposed(actor: WorldObject) -> list[tuple[WorldObject, WorldObject]]:
    """Give the origin and the destination of each proposal that the actor made or may answer."""
    rooms = [actor.world.objects[id] for id in sorted(actor.world.having(Location.proposed_from.key))]
    pairs = [(origin, room) for room in rooms if (origin := _origin(room))]
    return [pair for pair in pairs if any(may_change(actor, room) for room in pair)]


def _worded(origin: WorldObject, room: WorldObject) -> str:
    return f'"{Location(room).proposed_exit}" from {origin.name} to {room.name}'


def awaiting_answer(actor: WorldObject) -> list[str]:
    """Give a line for each proposal that the actor may answer."""
    return [
        f"An exit is proposed: {_worded(origin, room)}. `@approve #{room.id}` or `@decline #{room.id}`."
        for origin, room in _proposed(actor)
        if may_change(actor, origin)
    ]


@command("@propose", "[<name> to <room>]", category="building", role=BUILDER, undoable=True)
def propose(call: Call) -> None:
    """Ask this room's owner for an exit to a room of yours.

    `@propose down to The Cellar`. The exit and its way back open when they @approve it, and a wizard
    may answer too. A room has one proposal at a time. By itself it lists those that wait.
    """
    actor = call.actor
    if not call.args:
        asked = [pair for pair in _proposed(actor) if not may_change(actor, pair[0])]
        lines = [*awaiting_answer(actor), *(f"You have asked for {_worded(*pair)}." for pair in asked)]
        call.reply("\n".join(lines) or "No exit is proposed.")
        return
    here = call.room
    words, room = exit_and_room(call, call.args)
    name = exit_name(words)
    if not may_change(actor, room):
        raise Refusal(f"{room.name} is not yours. You may propose exits only to rooms of your own.")
    if may_open_exits(actor, here):
        raise Refusal(f"You need nobody's leave here: `@exit {name} to #{room.id}`.")
    if here.type != ROOM:
        raise Refusal(f"{here.name} can move. Propose it from a room.")
    if taken := exit_named(here, name) or match_exit(actor, name):
        raise Refusal(f'Here "{name}" already means the exit "{taken}". Choose another name.')
    if origin := _origin(room):
        if origin is here and Location(room).proposed_exit == name:
            raise Refusal("You have asked for that already. `@propose` lists what waits.")
        call.reply(f"This takes the place of {_worded(origin, room)}.")
    call.tx.set(room, Location.proposed_from, here.id)
    call.tx.set(room, Location.proposed_exit, name)
    keepers = keepers_of(here)
    values = {"way": _worded(here, room), "id": room.id}
    whom = listing([keeper.name for keeper in keepers], "or") or "a wizard"
    call.tx.narrate("propose", actor, {**values, "keeper": whom})
    for keeper in keepers:
        call.tx.narrate("propose.told", actor, values, target=keeper)


def _close(call: Call, message: str) -> tuple[WorldObject, WorldObject, str]:
    """Take the proposal that the line names off its room, and tell whoever made it."""
    waiting = {room: origin for origin, room in _proposed(call.actor)}
    if not waiting:
        raise Refusal("No exit is proposed.")
    if not call.args and len(waiting) > 1:
        raise Refusal(f"The exit to which room: {listing([room.name for room in waiting], 'or')}?")
    room = the_one(best_matches(call.args, list(waiting))) if call.args else next(iter(waiting))
    room = room or find_linkable(call, call.args, [ROOM])
    if room not in waiting:
        raise Refusal(f"No exit to {room.name} waits for you. `@propose` lists those that do.")
    origin, name = waiting[room], Location(room).proposed_exit
    maker = call.world.get(Identity(room).owner)
    told = maker if maker is not call.actor else None
    call.tx.narrate(message, call.actor, {"way": _worded(origin, room)}, target=told)
    call.tx.set(room, Location.proposed_from, None)
    call.tx.set(room, Location.proposed_exit, None)
    return origin, room, name


@command("@approve", "[<room>]", category="building", role=BUILDER)
def approve(call: Call) -> None:
    """Open an exit that another builder has proposed.

    Name the room that it leads to. You need not be there. @unlink closes it again.
    """
    origin, room, words = _close(call, "approve")
    name = exit_name(words)
    if not may_change(call.actor, origin):
        raise Refusal(f"Only the owner of {origin.name} or a wizard may approve that.")
    if taken := exit_named(origin, name):
        raise Refusal(f'{origin.name} has an exit called "{taken}" by now. `@decline #{room.id}` says no.')
    call.tx.set_entry(origin, Location.exits, name, {"to": room.id})
    call.tx.narrate("exit.back", None, {"exit": name, "room": room.name}, room=origin)
    call.reply(open_way_back(call, origin, name, room))


@command("@decline", "[<room>]", category="building", role=BUILDER)
def decline(call: Call) -> None:
    """Turn down a proposed exit, or withdraw your own.

    Name the room that it would lead to.
    """
    _close(call, "decline")
