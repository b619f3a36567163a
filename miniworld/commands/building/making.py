"""Making and unmaking rooms, exits and characters."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.matching import (
    exit_called,
    find_anywhere,
    match_anywhere,
    match_exit,
    match_near,
)
from miniworld.commands.engine.parser import split_arrow
from miniworld.commands.engine.registry import Move, command
from miniworld.commands.looking.scenes import show_room
from miniworld.commands.maps.survey import Survey
from miniworld.errors import Refusal
from miniworld.world.components.actor import Walker
from miniworld.world.components.identity import Identity, Placed
from miniworld.world.components.item import Item
from miniworld.world.components.location import ABBREVIATIONS, OPPOSITES, Location, spell_out
from miniworld.world.components.thinker import Thinker
from miniworld.world.components.universe import Universe
from miniworld.world.fields import BUILDER, CHARACTER, ROOM
from miniworld.world.goods import transfer
from miniworld.world.lifecycle import destroy
from miniworld.world.objects import WorldObject
from miniworld.world.perception import exit_named
from miniworld.world.rights import (
    DEFAULT_QUOTA,
    is_wizard,
    may_change,
    may_enter,
    may_open_exits,
    may_rewrite,
    require_change,
    require_quota,
    require_rewrite,
)
from miniworld.world.text import listing

MAX_NAME = 200
ONE_WAY = re.compile(r"(?:^|\s+)(?:--)?one-?way$", re.IGNORECASE)
_TO = re.compile(r"\s+to\s+|\s*(?:->|→)\s*", re.IGNORECASE)


def checked_name(words: str) -> str:
    name = " ".join(words.split())
    if not name or len(name) > MAX_NAME:
        raise Refusal(f"A name needs between 1 and {MAX_NAME} characters.")
    if name.casefold() in ("me", "myself", "self", "here") or re.fullmatch(r"#\d+", name):
        raise Refusal(f'"{name}" already means something in commands, so it cannot be a name.')
    return name


def find_subject(call: Call, words: str) -> WorldObject:
    """What a building command is about: something at hand, else anything in the world."""
    exact = call.world.named(words)
    near = match_near(call.actor, words)
    return near if near and (near in exact or not exact) else find_anywhere(call.actor, words)


def find_linkable(call: Call, words: str, types: Sequence[str]) -> WorldObject:
    """Something for a file to link to. Links go by type, so a boat will not do for a room."""
    found = find_anywhere(call.actor, words, types)
    if found.type not in types:
        raise Refusal(f"{found.name} is not a {listing(types, 'or')}.")
    return found


def _require_free_name(call: Call, name: str, type: str, renamed: WorldObject | None = None) -> None:
    for other in call.world.named(name):
        if other.type == type and other is not renamed and type in (ROOM, CHARACTER):
            raise Refusal(f"There is already a {type} called {other.label}.")


def free_name(call: Call, words: str, type: str) -> str:
    name = checked_name(words)
    _require_free_name(call, name, type)
    return name


def create_owned(call: Call, type: str, words: str, fields: dict[str, Any]) -> WorldObject:
    name = free_name(call, words, type)
    require_quota(call.actor)
    return call.tx.create(type, name, {"owner": call.actor.id, **fields})


def unreached_rooms(builder: WorldObject) -> list[WorldObject]:
    """Give the builder's rooms that no exit leads to."""
    world = builder.world
    own = [obj for obj in world.owned_by(builder.id) if obj.type == ROOM and obj is not world.start]
    exits = (Location(world.objects[id]).exits for id in world.having("exits")) if own else ()
    reached = {way.get("to") for ways in exits for way in ways.values()}
    return [room for room in own if room.id not in reached]


def _room_to_dig(actor: WorldObject) -> Iterator[Move]:
    # It digs only what it can join on at once, and even a wizard agent stops at the quota.
    if actor.room is None or not may_open_exits(actor, actor.room) or unreached_rooms(actor):
        return
    if len(actor.world.owned_by(actor.id)) < actor.world.setting("quota", DEFAULT_QUOTA):
        yield Move("@dig ", "build a new room", writes="name", weight=0.15)


@command(
    "@dig", "<name> [-> <description>]", category="building", role=BUILDER, offers=_room_to_dig, undoable=True
)
def dig(call: Call) -> None:
    """Create a room.

    Nothing leads to it yet: join it to this room with @exit, or go there with @teleport.
    """
    name, description = split_arrow(call.required())
    room = create_owned(call, ROOM, name, {"description": description or None})
    call.tx.narrate("dig", call.actor, {"room": room.name, "id": room.id})


def exit_and_room(call: Call, args: str) -> tuple[str, WorldObject]:
    """Reads `<name> to <room>`, where either side may hold a "to" of its own."""
    cuts = list(_TO.finditer(args))
    for cut in cuts[:-1]:
        if match_anywhere(call.actor, args[cut.end() :], [ROOM]):
            return args[: cut.start()], find_linkable(call, args[cut.end() :], [ROOM])
    if not cuts:
        call.refuse_usage()
    return args[: cuts[-1].start()], find_linkable(call, args[cuts[-1].end() :], [ROOM])


def _may_join(builder: WorldObject, room: WorldObject, beyond: WorldObject) -> bool:
    """Tell whether the builder may have an exit lead from a room that is not theirs to one that is."""
    return may_open_exits(builder, room) and may_change(builder, beyond)


def exit_name(words: str) -> str:
    name = checked_name(words)
    return spell_out(name) if spell_out(name) in OPPOSITES else name


def keepers_of(room: WorldObject) -> list[WorldObject]:
    """Give whom to ask for a change to the room: its owner, or else the people who are wizards."""
    owner = room.world.get(Identity(room).owner)
    if owner and Thinker(owner).is_person and may_change(owner, room):
        return [owner]
    return [other for other in room.world.all_with(Thinker) if Thinker(other).is_person and is_wizard(other)]


def _ways_to_link(call: Call) -> str:
    """Word what a builder can do in a room from which they may open no exit."""
    survey = Survey(call.world, call.actor, wizard=False)
    marked = (call.world.objects[id] for id in sorted(call.world.having(Location.buildable.key)))
    names = [room.name for room in marked if may_open_exits(call.actor, room) and survey.knows(room)]
    whom = listing([keeper.name for keeper in keepers_of(call.room)][:3], "or") or "a wizard"
    line = ONE_WAY.sub("", call.args) or "<name> to <room>"
    elsewhere = f" ({listing(names[:3], 'or')})" if names else ""
    return (
        f"Ask {whom} for the exit with `@propose {line}`, or open it from a room marked buildable{elsewhere}."
    )


def open_way_back(call: Call, here: WorldObject, name: str, destination: WorldObject) -> str:
    """Opens the way back of the exit that leads from here, or says why not."""
    for known, way in Location(destination).exits.items():
        if way.get("to") == here.id:
            return f'The way back is "{known}".'
    if here.type != ROOM:
        return f"{here.name} can move, so there is no way back."
    for back in (OPPOSITES.get(name, name), here.name, f"back to {here.name}"):
        if exit_named(destination, back) is None:
            call.tx.set_entry(destination, Location.exits, back, {"to": here.id})
            call.tx.narrate("exit.back", None, {"exit": back, "room": here.name}, room=destination)
            return f'The way back is "{back}".'
    return "No name was free for the way back."


def _way_back(call: Call, name: str, destination: WorldObject) -> str:
    """Opens the way back if the builder may, or says how to ask for it."""
    here, builder = call.room, call.actor
    is_there = any(way.get("to") == here.id for way in Location(destination).exits.values())
    if is_there or may_change(builder, destination) or _may_join(builder, destination, here):
        return open_way_back(call, here, name, destination)
    asking = f"`@propose {OPPOSITES.get(name, name)} to #{here.id}`"
    return f"{destination.name} is not yours, so there is no way back. From there, {asking} asks for one."


def _rooms_to_join(actor: WorldObject) -> Iterator[Move]:
    here = actor.room
    if here is None:
        return
    free = [way for way in ABBREVIATIONS.values() if exit_named(here, way) is None]
    for room in unreached_rooms(actor) if free and may_open_exits(actor, here) else ():
        if room is not here:
            yield Move(
                f"@exit {free[0]} to #{room.id}", f"open a way to {room.name}", target=room.id, weight=3
            )


@command(
    "@exit",
    "<name> to <room> [one-way]",
    category="building",
    role=BUILDER,
    offers=_rooms_to_join,
    undoable=True,
)
def open_exit(call: Call) -> None:
    """Open an exit from this room, and the way back.

    `@exit door to The Café` or `@exit north to #4`. The way back takes the opposite direction,
    or the same name. End with `one-way` to leave it out. An exit to a room that you dug can be
    led elsewhere in the same way; any other needs @unlink first. From a room that is neither yours
    nor marked buildable, use @propose.
    """
    here = call.room
    if not may_open_exits(call.actor, here):
        raise Refusal(f"{here.name} is not yours to change. {_ways_to_link(call)}")
    args, one_way = ONE_WAY.subn("", call.required())
    words, destination = exit_and_room(call, args)
    if not may_change(call.actor, here) and not _may_join(call.actor, here, destination):
        raise Refusal(f"From {here.name} you may open exits only to rooms of your own.")
    name = exit_name(words)
    taken = exit_named(here, name)
    way = Location(here).exits[taken] if taken else {}
    before = call.world.get(way.get("to"))
    if taken and not (before and before is not destination and Identity(before).owner == call.actor.id):
        raise Refusal(f'There is already an exit called "{taken}" here. @unlink it first.')
    if not taken and not may_change(call.actor, here) and (shadowed := match_exit(call.actor, name)):
        raise Refusal(f'Here "{name}" already means the exit "{shadowed}". Choose another name.')
    if not may_enter(call.actor, destination):
        raise Refusal(f"{destination.name} is private.")
    name = taken or name
    call.tx.set_entry(here, Location.exits, name, {**way, "to": destination.id})
    call.tx.narrate("exit", call.actor, {"exit": name, "room": destination.name})
    if before:
        call.reply(f"It led to {before.name} until now. @undo puts that back.")
    if not one_way and destination is not here:
        call.reply(_way_back(call, name, destination))
    if call.registry.find(name):
        call.reply(f"`{name}` is also a command, so walk it with `go {name}`.")


@command("@unlink", "<exit> [one-way]", category="building", role=BUILDER, undoable=True)
def unlink(call: Call) -> None:
    """Remove an exit from this room, and its way back.

    End with `one-way` to keep the way back.
    """
    here = call.room
    if not may_open_exits(call.actor, here):
        require_change(call.actor, here)
    words, one_way = ONE_WAY.subn("", call.required())
    name = exit_called(call.actor, words) or exit_named(here, words) or match_exit(call.actor, words)
    if name is None:
        raise Refusal(f'There is no exit called "{words}" here.')
    if name not in Location(here).exits:
        raise Refusal(f'"{name}" is there because one place stands in another. Move it instead.')
    beyond = call.world.get(Location(here).exits[name].get("to"))
    if not (beyond and _may_join(call.actor, here, beyond)):
        require_change(call.actor, here)
    call.tx.set_entry(here, Location.exits, name, None)
    call.tx.narrate("unlink", call.actor, {"exit": name})
    if (
        one_way
        or beyond is None
        or not (may_change(call.actor, beyond) or _may_join(call.actor, beyond, here))
    ):
        return
    backs = [back for back, way in Location(beyond).exits.items() if way.get("to") == here.id]
    still_joined = any(way.get("to") == beyond.id for way in Location(here).exits.values())
    for back in backs:
        if not still_joined or back == OPPOSITES.get(name, name):
            call.tx.set_entry(beyond, Location.exits, back, None)
            call.reply(f'The way back, "{back}", closes too.')


@command("@teleport", "[<thing> ->] <room>", category="building", aliases=["@tp"], role=BUILDER)
def teleport(call: Call) -> None:
    """Jump to a room, or to wherever a character is.

    `@tp The Garden`, `@tp Eliza`. To send something of yours instead: `@tp Moss -> Garden`.
    """
    words, place = split_arrow(call.required())
    traveller = find_subject(call, words) if words and place else call.actor
    goal = find_anywhere(call.actor, place or words, [ROOM, CHARACTER])
    destination = goal.room if goal.has(Walker) else goal.place
    if traveller is not call.actor:
        require_change(call.actor, traveller)
    if not traveller.has(Placed):
        raise Refusal("A room stays where it is. Join it to another with @exit.")
    if destination is None:
        raise Refusal(f"{goal.name} is nowhere.")
    if traveller in destination.surroundings():
        raise Refusal(f"{destination.name} goes wherever {traveller.name} goes.")
    if not may_enter(call.actor, destination):
        raise Refusal(f"{destination.name} is private.")
    if traveller.location is destination:
        subject = "You are" if traveller is call.actor else f"{traveller.name} is"
        call.reply(f"{subject} already in {destination.name}.")
        return
    values = {"room": destination.name, "from": traveller.room.name if traveller.room else "nowhere"}
    call.tx.narrate("leave.teleport", traveller, values)
    if traveller.has(Item):
        traveller = transfer(call.tx, traveller, destination)
    else:
        call.tx.move(traveller, destination)
    call.tx.narrate("arrive.teleport", traveller, values)
    if traveller is call.actor:
        show_room(call, arrived=True)
    else:
        call.reply(f"You send {traveller.name} to {destination.name}.")


def _room_to_describe(actor: WorldObject) -> Iterator[Move]:
    room = actor.room
    if room and not room.description and may_change(actor, room) and may_rewrite(actor, room):
        yield Move(
            "@describe here -> ", f"describe {room.name}", writes="description", target=room.id, weight=3
        )


@command(
    "@describe",
    "[<thing>] -> <text>",
    category="building",
    role=BUILDER,
    offers=_room_to_describe,
    undoable=True,
)
def describe(call: Call) -> None:
    """Set the description of something, or of this room.

    `@describe here -> Rain ticks on the skylight.`
    """
    words, text = split_arrow(call.required())
    if text is None:
        words, _, text = call.args.partition(" as ")
    if not text:
        call.refuse_usage()
    obj = find_subject(call, words) if words else call.room
    if obj is not call.actor:
        require_change(call.actor, obj)
    require_rewrite(call.actor, obj)
    call.tx.set(obj, Identity.description, text)
    call.tx.narrate("describe", call.actor, {"name": obj.name})


@command("@rename", "<thing> -> <name>", category="building", role=BUILDER, undoable=True)
def rename(call: Call) -> None:
    """Rename something. Its file and the links to it follow."""
    words, new_name = split_arrow(call.required())
    if new_name is None:
        words, _, new_name = call.args.partition(" to ")
    if not new_name:
        call.refuse_usage()
    obj = find_subject(call, words) if words else call.room
    require_change(call.actor, obj)
    require_rewrite(call.actor, obj)
    name, old_name = checked_name(new_name), obj.name
    _require_free_name(call, name, obj.type, renamed=obj)
    call.tx.set(obj, Identity.name, name)
    call.tx.narrate("rename", call.actor, {"from": old_name, "name": name})


@command("@destroy", "<thing>", category="building", role=BUILDER, undoable=True)
def destroy_object(call: Call) -> None:
    """Remove a room, character or item. Its files go to the trash.

    Whoever is in a room moves to the start room, and what a character or container held is left behind.
    """
    obj = find_subject(call, call.required())
    require_change(call.actor, obj)
    require_rewrite(call.actor, obj)
    if obj is call.actor:
        raise Refusal("You cannot destroy yourself.")
    if obj.id == Universe(call.world.root).player:
        raise Refusal(f"{obj.name} is this world's player. Name another in world.md first.")
    if obj is call.world.start:
        raise Refusal(f"{obj.name} is the start room. Choose another first: @set world start -> <room>")
    if obj.contents and not is_wizard(call.actor) and not obj.has(Location):
        raise Refusal(f"{obj.name} still holds something.")
    # With no owner, their rules would have the rights of the world's author.
    scripted = [
        owned for owned in call.world.owned_by(obj.id) if {"rules", "prototype"} & owned.fields.keys()
    ]
    if scripted:
        raise Refusal(f"{obj.name} owns {scripted[0].label}, which may have rules. @set its owner first.")
    was_here = obj is call.actor.room
    call.tx.narrate("destroy", call.actor, {"name": obj.name})
    destroy(call.tx, obj)
    if was_here:
        show_room(call, arrived=True)


@command("@spawn", "<name> -> <profile>", category="building", role=BUILDER, undoable=True)
def spawn(call: Call) -> None:
    """Bring a new agent to life in this room.

    Write the profile to them: `@spawn Pell -> You mend clocks and distrust the one in the lobby.`
    Only they and wizards can read it. Give them a face for others to see with @describe.
    """
    name, profile = call.arrow()
    agent = create_owned(
        call, CHARACTER, name, {"location": call.room.id, "mind": "agent", "profile": profile}
    )
    call.tx.narrate("spawn", call.actor, {"id": agent.id}, target=agent)
