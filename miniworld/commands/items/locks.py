"""Opening, closing, locking and unlocking containers and exits."""

from collections.abc import Iterator
from typing import Any

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.cast import Cast
from miniworld.commands.engine.deeds import Deed, attempt, done
from miniworld.commands.engine.item_matching import halves, matches, not_held, pick, unseen
from miniworld.commands.engine.matching import exit_called, match_exit
from miniworld.commands.engine.registry import Action, Move, command
from miniworld.commands.engine.rights import Right
from miniworld.commands.items.keeping import require_way
from miniworld.commands.looking.scenes import describe_things
from miniworld.errors import Refusal
from miniworld.world.carrying import key_for
from miniworld.world.components.item import CLOSED, LIDLESS, LOCKED, OPEN, Item
from miniworld.world.components.location import OPPOSITES, Location
from miniworld.world.facts import Aspect, Fact, at_exit, reaches, state
from miniworld.world.goods import is_kind_of, named, opening
from miniworld.world.objects import WorldObject
from miniworld.world.perception import exposed_in, in_reach, visible_exits, ways_from

_DOORS = ("door", "the door", "gate", "the gate")


def _target(call: Call, words: str) -> WorldObject | str:
    """A container, or the name of an exit."""
    actor, reach = call.actor, in_reach(call.actor)
    boxes = [obj for obj in reach if Item(obj).container]
    doors = [name for name, way in visible_exits(actor).items() if way.get("key") or way.get("locked")]
    found = (
        (pick(words, boxes) if matches(words, boxes, exact=True) else None)
        or exit_called(actor, words)
        or (doors[0] if len(doors) == 1 and words.casefold() in _DOORS else None)
        or pick(words, boxes)
        or pick(words, reach)
        or match_exit(actor, words)
    )
    if found is None:
        raise unseen(actor, words)
    if isinstance(found, WorldObject) and Item(found).container in ("", LIDLESS):
        raise Refusal(f"You cannot {call.command.name} {named(found)}.")
    return found


def _target_and_key(call: Call) -> tuple[WorldObject | str, WorldObject | None]:
    words = call.required()
    if not exit_called(call.actor, words) and not matches(words, in_reach(call.actor), exact=True):
        for left, right in halves(words, "with"):
            key = pick(right, exposed_in(call.actor))
            if key is None:
                raise not_held(right)
            return _target(call, left), key
    return _target(call, words), None


def _fitting_key(call: Call, key_id: int | None, tried: WorldObject | None, what: str) -> WorldObject:
    wanted = call.world.get(key_id)
    if wanted is None:
        raise Refusal(f"{opening(what)} has no keyhole.")
    if tried and not is_kind_of(tried, wanted):
        raise Refusal(f"{opening(named(tried))} does not fit.")
    key = tried or key_for(call.actor, key_id)
    if key is None:
        raise Refusal(f"You have no key to {what}.")
    return key


def _work_lid(call: Call, verb: str, box: WorldObject, lid: str, key: WorldObject | None = None) -> None:
    deed = Deed(verb, call.actor, box, key)
    attempt(call, deed)
    if not box.exists:
        return
    call.tx.set(box, Item.container, lid)
    inside = describe_things(box) if lid == OPEN else ""
    values = {"thing": named(box), "key": named(key, 1) if key else "", "contents": inside}
    call.tx.narrate("open.full" if inside else verb, call.actor, values, thing=box)
    done(call, deed)


def _sides(room: WorldObject, name: str) -> list[tuple[WorldObject, str]]:
    """The exits that one door bars. The same key shows which exit is its other side."""
    way = ways_from(room)[name]
    beyond = room.world.objects[way["to"]]
    ways = Location(beyond).exits.items()
    backs = [back for back, other in ways if (other.get("to"), other.get("key")) == (room.id, way["key"])]
    return [(room, name), *((beyond, back) for back in backs)]


def _turn_exit_lock(call: Call, verb: str, name: str, tried: WorldObject | None) -> None:
    room, locking = call.room, verb == "lock"
    way: dict[str, Any] = ways_from(room)[name]
    beyond = call.world.objects[way["to"]]
    what = f"the way {name}" if name in OPPOSITES else f"the way to {beyond.name}"
    if bool(way.get("locked")) == locking:
        raise Refusal(f"{opening(what)} is {'already' if locking else 'not'} locked.")
    require_way(call, name)
    key = _fitting_key(call, way.get("key"), tried, what)
    for side, exit in _sides(room, name):
        call.tx.set_entry(side, Location.exits, exit, {**Location(side).exits[exit], "locked": locking})
    call.tx.narrate(verb, call.actor, {"thing": what, "key": named(key, 1), "exit": name}, other=beyond)


def _lids(cast: Cast, verb: str, before: str, after: str, weight: float) -> Iterator[Action]:
    actor, keyed = cast.actor, LOCKED in (before, after)
    for box in cast.things:
        key = actor.world.get(Item(box).key) if keyed else None
        if Item(box).container not in ("", LIDLESS) and (key or not keyed):
            needs = (state(box, "container", before), reaches(actor, box))
            yield Action(
                Move(f"{verb} {cast.handle(box)}", f"{verb} {named(box)}", target=box.id, weight=weight),
                (*needs, Fact(Aspect.HAS_KEY, actor.id, key.id)) if key else needs,
                (state(box, "container", after),),
                (Deed(verb, actor, box, key),),
            )


def _opening(cast: Cast) -> Iterator[Action]:
    yield from _lids(cast, "open", CLOSED, OPEN, 0.8)
    for action in _lids(cast, "open", LOCKED, OPEN, 0):
        (deed,) = action.deeds
        yield action._replace(deeds=(deed._replace(kind="unlock"), deed._replace(thing=None)))


def _locks(cast: Cast, verb: str, weight: float) -> Iterator[Action]:
    actor, locking = cast.actor, verb == "lock"
    yield from _lids(cast, verb, *((CLOSED, LOCKED) if locking else (LOCKED, CLOSED)), weight)
    for room in cast.rooms:
        for name, way in Location(room).exits.items():
            if (beyond := actor.world.get(way.get("to"))) and way.get("key"):
                key = Fact(Aspect.HAS_KEY, actor.id, way["key"])
                sides = _sides(room, name)
                yield Action(
                    Move(f"{verb} {name}", f"{verb} the way to {beyond.name}", "", beyond.id, weight),
                    (*at_exit(actor, room, name, locked=not locking), key),
                    tuple(Fact(Aspect.EXIT_LOCKED, side.id, exit, locking) for side, exit in sides),
                )


@command(
    "open",
    "<thing>",
    category="items",
    rights=Right.HANDLING,
    actions=_opening,
    overridable=True,
)
def open_thing(call: Call) -> None:
    """Open a container or a locked exit. If you hold the key, you use it."""
    target, tried = _target_and_key(call)
    if isinstance(target, str):
        if not ways_from(call.room)[target].get("locked"):
            raise Refusal(f"Nothing bars that way: `go {target}`.")
        _turn_exit_lock(call, "unlock", target, tried)
        return
    if Item(target).container == OPEN:
        raise Refusal(f"{opening(named(target))} is already open.")
    if Item(target).container == LOCKED:
        if not tried and not key_for(call.actor, Item(target).key):
            raise Refusal(f"{opening(named(target))} is locked.")
        _work_lid(call, "unlock", target, CLOSED, _fitting_key(call, Item(target).key, tried, named(target)))
    _work_lid(call, "open", target, OPEN)


@command(
    "close",
    "<thing>",
    category="items",
    rights=Right.HANDLING,
    aliases=["shut"],
    actions=lambda cast: _lids(cast, "close", OPEN, CLOSED, 0.05),
    overridable=True,
)
def close_thing(call: Call) -> None:
    """Close a container."""
    target = _target(call, call.required())
    if isinstance(target, str):
        raise Refusal(f"An exit is closed by locking it: `lock {target}`.")
    if Item(target).container != OPEN:
        raise Refusal(f"{opening(named(target))} is already closed.")
    _work_lid(call, "close", target, CLOSED)


@command(
    "lock",
    "<thing> [with <thing>]",
    category="items",
    actions=lambda cast: _locks(cast, "lock", 0),
    rights=Right.HANDLING,
    overridable=True,
)
def lock(call: Call) -> None:
    """Lock a container or an exit with its key."""
    target, tried = _target_and_key(call)
    if isinstance(target, str):
        _turn_exit_lock(call, "lock", target, tried)
        return
    if Item(target).container == LOCKED:
        raise Refusal(f"{opening(named(target))} is already locked.")
    key = _fitting_key(call, Item(target).key, tried, named(target))
    if Item(target).container == OPEN:
        _work_lid(call, "close", target, CLOSED)
    _work_lid(call, "lock", target, LOCKED, key)


@command(
    "unlock",
    "<thing> [with <thing>]",
    category="items",
    rights=Right.HANDLING,
    actions=lambda cast: _locks(cast, "unlock", 1.5),
    overridable=True,
)
def unlock(call: Call) -> None:
    """Unlock a container or an exit with its key.

    `unlock chest`, `unlock north with iron key`.
    """
    target, tried = _target_and_key(call)
    if isinstance(target, str):
        _turn_exit_lock(call, "unlock", target, tried)
        return
    if Item(target).container != LOCKED:
        raise Refusal(f"{opening(named(target))} is not locked.")
    _work_lid(call, "unlock", target, CLOSED, _fitting_key(call, Item(target).key, tried, named(target)))
