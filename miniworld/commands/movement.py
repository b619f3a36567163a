"""Walking through exits."""

from collections.abc import Iterator

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.cast import Cast
from miniworld.commands.engine.deeds import Deed, attempt, done
from miniworld.commands.engine.matching import best_matches, match_exit
from miniworld.commands.engine.refusals import NotFound
from miniworld.commands.engine.registry import Action, Move, command
from miniworld.commands.engine.rights import Right
from miniworld.commands.looking.scenes import show_room
from miniworld.errors import Refusal
from miniworld.world.carrying import key_for
from miniworld.world.components.actor import Walker
from miniworld.world.components.location import OPPOSITES, Location
from miniworld.world.facts import Aspect, Fact, at_exit, is_in
from miniworld.world.keeping import is_way_kept_from
from miniworld.world.objects import WorldObject
from miniworld.world.perception import exits_of, visible_exits
from miniworld.world.rights import may_enter
from miniworld.world.text import listing


def passable_exits(actor: WorldObject, room: WorldObject) -> dict[str, WorldObject]:
    """Where the actor could walk from this room, by exit."""
    if not actor.has(Walker):
        return {}
    ways = {
        name: actor.world.objects[way["to"]]
        for name, way in exits_of(room).items()
        if not (way.get("locked") or is_way_kept_from(actor, way))
    }
    return {name: beyond for name, beyond in ways.items() if may_enter(actor, beyond)}


def _walking(cast: Cast) -> Iterator[Action]:
    actor = cast.actor
    for room in cast.rooms:
        for name, way in Location(room).exits.items():
            if beyond := actor.world.get(way.get("to")):
                going, leaving, entering = _deeds(actor, room, name, beyond)
                yield Action(
                    Move(f"go {name}", f"go to {beyond.name}", target=beyond.id),
                    (*at_exit(actor, room, name, locked=False), Fact(Aspect.MAY_ENTER, actor.id, beyond.id)),
                    (is_in(actor, beyond),),
                    (going, Deed("look", actor, beyond), leaving, entering),
                )


def _deeds(actor: WorldObject, room: WorldObject, name: str, beyond: WorldObject) -> tuple[Deed, Deed, Deed]:
    return Deed("go", actor, room, words=name), Deed("leave", actor, room), Deed("enter", actor, beyond)


@command(
    "go",
    "<exit>",
    category="movement",
    rights=Right.MOVING,
    aliases=["walk"],
    actions=_walking,
    overridable=True,
)
def go(call: Call) -> None:
    """Walk through an exit.

    Name the exit or the room behind it: `go north`, `go garden`. An exit's name works alone
    too, and so do n, s, e, w, ne, nw, se, sw, u and d. `go back` returns to the room before, and
    `go to <room>` walks all the way to any room that you know.
    """
    actor, words = call.actor, call.required()
    exits = visible_exits(actor)
    name = words if words in exits else match_exit(actor, words)
    name = name or match_exit(actor, words.removeprefix("to "))
    if name is None and best_matches(words.removeprefix("to "), [call.room], exact=True):
        call.reply(f"You are in {call.room.name} already.")
        return
    if name is None:
        others = f"You can go {listing(exits, 'or')}." if exits else "There is no way out."
        raise NotFound(f"You can't go that way. {others}", words)
    origin, destination = call.room, call.world.objects[exits[name]["to"]]
    if exits[name].get("locked"):
        hint = f" You have the key: `unlock {name}`." if key_for(actor, exits[name].get("key")) else ""
        raise Refusal(f"The way to {destination.name} is locked.{hint}")
    if not may_enter(actor, destination):
        raise Refusal(f"{destination.name} is private.")
    deeds = _deeds(actor, origin, name, destination)
    for deed in deeds:
        attempt(call, deed)
        if actor.room is not origin or not destination.exists:
            return  # A rule has dealt with it.
    done(call, deeds[0])
    values = {"exit": name, "from": origin.name, "room": destination.name}
    call.tx.narrate("leave.direction" if name in OPPOSITES else "leave", actor, values, other=destination)
    call.tx.move(actor, destination)
    call.tx.narrate("arrive", actor, values, other=origin)
    show_room(call, arrived=True)


@command("exits", category="movement", rights=Right.LOOKUP | Right.BY_RULES)
def list_exits(call: Call) -> None:
    """List the ways out, and where they lead."""
    ways = [
        f"{name} to {call.world.objects[way['to']].name}{' (locked)' * bool(way.get('locked'))}"
        for name, way in visible_exits(call.actor).items()
    ]
    call.reply(f"You can go {listing(ways, 'or')}." if ways else "There is no way out that you can see.")
