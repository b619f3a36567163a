"""Walking through exits."""

from collections.abc import Iterator

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.deeds import Deed, attempt, done
from miniworld.commands.engine.matching import best_matches, match_exit
from miniworld.commands.engine.registry import Move, command
from miniworld.commands.engine.rights import Right
from miniworld.commands.items.locks import key_for
from miniworld.commands.looking.scenes import show_room
from miniworld.errors import Refusal
from miniworld.world.components.location import OPPOSITES
from miniworld.world.objects import WorldObject
from miniworld.world.perception import exits_of, visible_exits
from miniworld.world.rights import may_enter
from miniworld.world.text import listing


def passable_exits(actor: WorldObject, room: WorldObject) -> dict[str, WorldObject]:
    """Where the actor could walk from this room, by exit."""
    ways = {
        name: actor.world.objects[way["to"]] for name, way in exits_of(room).items() if not way.get("locked")
    }
    return {name: beyond for name, beyond in ways.items() if may_enter(actor, beyond)}


def _ways_out(actor: WorldObject) -> Iterator[Move]:
    room = actor.room
    for name, beyond in passable_exits(actor, room).items() if room else ():
        yield Move(f"go {name}", f"go to {beyond.name}", target=beyond.id)


@command(
    "go",
    "<exit>",
    category="movement",
    rights=Right.MOVING,
    aliases=["walk"],
    offers=_ways_out,
    overridable=True,
)
def go(call: Call) -> None:
    """Walk through an exit.

    Name the exit or the room behind it: `go north`, `go garden`. An exit's name works alone
    too, and so do n, s, e, w, ne, nw, se, sw, u and d.
    """
    actor, words = call.actor, call.required()
    exits = visible_exits(actor)
    name = match_exit(actor, words) or match_exit(actor, words.removeprefix("to "))
    if name is None and best_matches(words.removeprefix("to "), [call.room], exact=True):
        call.reply(f"You are in {call.room.name} already.")
        return
    if name is None:
        others = f"You can go {listing(exits, 'or')}." if exits else "There is no way out."
        raise Refusal(f"You can't go that way. {others}")
    origin, destination = call.room, call.world.objects[exits[name]["to"]]
    if exits[name].get("locked"):
        hint = f" You have the key: `unlock {name}`." if key_for(actor, exits[name].get("key")) else ""
        raise Refusal(f"The way to {destination.name} is locked.{hint}")
    if not may_enter(actor, destination):
        raise Refusal(f"{destination.name} is private.")
    going = Deed("go", actor, origin, words=name)
    for deed in (going, Deed("leave", actor, origin), Deed("enter", actor, destination)):
        attempt(call, deed)
        if actor.room is not origin or not destination.exists:
            return  # A rule has dealt with it.
    done(call, going)
    values = {"exit": name, "from": origin.name, "room": destination.name}
    call.tx.narrate("leave.direction" if name in OPPOSITES else "leave", actor, values, other=destination)
    call.tx.move(actor, destination)
    call.tx.narrate("arrive", actor, values, other=origin)
    show_room(call, arrived=True)
