"""What follows from the components that make a body: legs, hands, and an inside."""

from collections.abc import Iterator
from dataclasses import replace

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.deeds import Verb
from miniworld.commands.engine.matching import best_matches, the_one
from miniworld.commands.engine.registry import Command, Moves, Registry, guard, reaction, sieve, verb_source
from miniworld.commands.engine.rights import Right
from miniworld.commands.movement import go
from miniworld.errors import Refusal
from miniworld.world.components import GIVEN
from miniworld.world.components.actor import Walker
from miniworld.world.components.item import Carrier
from miniworld.world.components.location import Location
from miniworld.world.goods import named
from miniworld.world.lifecycle import put_ashore
from miniworld.world.objects import WorldObject
from miniworld.world.perception import visible_exits
from miniworld.world.transaction import Transaction


def _hindrance(actor: WorldObject, command: Command) -> str:
    """Why this body cannot do it; empty if it can."""
    if Right.BY_RULES in command.rights and actor.is_shut_away:
        return "You are shut away, and can neither hear nor be heard."
    if Right.ON_ITEMS in command.rights or isinstance(command, Verb):
        return "" if actor.has(Carrier) else "You have no hands."
    return "You cannot move by yourself." if Right.DEED in command.rights and not actor.has(Walker) else ""


@guard(order=25)
def require_the_body_for_it(call: Call) -> None:
    if GIVEN in call.actor.fields and (reason := _hindrance(call.actor, call.command)):
        raise Refusal(reason)


@sieve(order=5)
def offer_what_the_body_can_do(registry: Registry, actor: WorldObject, moves: Moves) -> Moves:
    if GIVEN not in actor.fields:
        return moves
    return [] if actor.is_shut_away else [move for move in moves if not _hindrance(actor, move[0])]


def _ways(actor: WorldObject, *, inward: bool) -> dict[WorldObject, str]:
    """The places that stand in the actor's room, or the one that it stands in, each with the way there."""
    room = actor.room
    ways = {actor.world.objects[way["to"]]: name for name, way in visible_exits(actor).items()}
    if room is None:
        return {}
    return {
        place: name
        for place, name in ways.items()
        if place is not room and (place.location is room if inward else place is room.room)
    }


def _enter(call: Call) -> None:
    ways = _ways(call.actor, inward=True)
    place = the_one(best_matches(call.args, list(ways)) if call.args else list(ways))
    if place is None:
        raise Refusal(f'There is no "{call.args[:80]}" here to get into.')
    go.run(replace(call, command=go, args=ways[place]))


def _leave(call: Call) -> None:
    (way,) = _ways(call.actor, inward=False).values()
    go.run(replace(call, command=go, args=way))


@verb_source(order=20)
def entering_and_leaving(actor: WorldObject, word: str) -> Iterator[Command]:
    """They are commands only where they make sense, which leaves the words to builders elsewhere."""
    if not actor.world.having(GIVEN):
        return
    if _ways(actor, inward=True):
        yield Command(
            "enter", _enter, "Get into something.", "nearby", "<thing>", ("board",), rights=go.rights
        )
    if _ways(actor, inward=False):
        yield Command(
            "leave", _leave, "Get out of what you are in.", "nearby", "", ("exit",), rights=go.rights
        )


@reaction(order=60)
def look_after_those_aboard(tx: Transaction, registry: Registry) -> None:
    """Tells them where they have been taken, and lets them out of what has ceased to be a place."""
    for change in list(tx.changes):
        vessel = tx.world.get(change.id) if change.key in (GIVEN, "location") else None
        if vessel is None:
            continue
        if not vessel.has(Location):
            if change.key == GIVEN:
                put_ashore(tx, vessel)
        elif change.key == "location" and (outside := vessel.location) and outside.id == change.after:
            tx.narrate("carried", None, {"vessel": named(vessel), "place": named(outside)}, room=vessel)
