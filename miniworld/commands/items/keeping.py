"""Holds residents, on any policy, to what is kept for players and to what they will not part with."""

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.deeds import Deed, objection
from miniworld.commands.engine.inputs import try_line
from miniworld.commands.engine.registry import Moves, Registry, sieve
from miniworld.commands.engine.rights import Right
from miniworld.errors import Refusal
from miniworld.world.components.item import Carrier
from miniworld.world.goods import everything_in, named
from miniworld.world.keeping import PLAYERS_ONLY, is_kept_from, is_resident, is_way_kept_from, will_part_with
from miniworld.world.objects import WorldObject
from miniworld.world.perception import in_reach, visible_exits
from miniworld.world.text import fill

_PARTING = ("give", "drop", "put")


def _refusal(call: Call, key: str, thing: str = "") -> Refusal:
    return Refusal(fill(call.world.text(f"text:kept.{key}"), {"thing": thing}))


def require_way(call: Call, name: str) -> None:
    if call.actor.id == call.tx.input.actor and is_way_kept_from(call.actor, visible_exits(call.actor)[name]):
        raise _refusal(call, "exit")


@objection(order=5)
def leave_it_for_players(call: Call, deed: Deed) -> None:
    """What a rule makes a resident do is the author's own wish, and passes."""
    actor = call.actor
    if actor.id != call.tx.input.actor or not is_resident(actor):
        return
    if deed.kind == "go":
        require_way(call, deed.words)
    elif deed.kind in _PARTING and deed.thing and not will_part_with(actor, deed.thing):
        raise _refusal(call, "own", named(deed.thing))
    elif actor.world.having(PLAYERS_ONLY) and deed.kind not in ("drop", "give"):
        around = [*deed.subject.surroundings(), *everything_in(deed.subject)] if deed.kind == "take" else []
        if any(is_kept_from(actor, thing) for thing in (deed.subject, *around)):
            raise _refusal(call, "thing", named(deed.subject))


@sieve(order=7)
def offer_nothing_that_is_kept(registry: Registry, actor: WorldObject, moves: Moves) -> Moves:
    kept_things = actor.world.having(PLAYERS_ONLY) and in_reach(actor)
    kept_ways = any(PLAYERS_ONLY in way for way in visible_exits(actor).values())
    if not is_resident(actor) or not (kept_things or kept_ways or Carrier(actor).keeps):
        return moves
    return [
        (entry, move)
        for entry, move in moves
        if not (entry.actions and Right.DEED in entry.rights) or try_line(registry, actor, move.line)[0]
    ]
