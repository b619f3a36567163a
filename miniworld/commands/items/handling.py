"""Taking, dropping, giving and putting things."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import product

from miniworld.commands.building.making import create_owned, find_subject
from miniworld.commands.engine.call import Call
from miniworld.commands.engine.cast import Cast
from miniworld.commands.engine.deeds import DEEDS, Deed, attempt, done
from miniworld.commands.engine.item_matching import (
    halves,
    matches,
    not_held,
    pick,
    pick_amount,
    pick_several,
    unseen,
)
from miniworld.commands.engine.matching import company, match_anywhere
from miniworld.commands.engine.parser import split_arrow
from miniworld.commands.engine.refusals import NotFound
from miniworld.commands.engine.registry import Action, Move, command
from miniworld.commands.engine.rights import Right
from miniworld.commands.looking.scenes import describe_things
from miniworld.errors import Refusal
from miniworld.world.carrying import has_room_for
from miniworld.world.components import GIVEN
from miniworld.world.components.item import LIDLESS, OPEN, Carrier, Item
from miniworld.world.facts import Aspect, Fact, arrival, is_at, is_in, reaches, state
from miniworld.world.fields import BUILDER, ITEM
from miniworld.world.goods import is_within, named, opening, transfer
from miniworld.world.objects import WorldObject
from miniworld.world.perception import exposed_in, in_reach, lying_about, things_in
from miniworld.world.rights import require_change

Handling = Callable[[WorldObject, int], None]
_LONGEST_NAME = 8  # words


def _portable(things: Sequence[WorldObject]) -> list[WorldObject]:
    return [thing for thing in things if not Item(thing).fixed]


def _hand_over(
    call: Call,
    message: str,
    thing: WorldObject,
    amount: int,
    to: WorldObject,
    other: WorldObject | None = None,
) -> None:
    """`other` is the container or the person involved."""
    kind, origin = message.partition(".")[0], thing.location
    if Item(thing).fixed:
        raise Refusal(f"{opening(named(thing))} cannot be moved.")
    if thing in to.surroundings():
        raise Refusal(f"{opening(named(thing))} cannot go inside itself.")
    receives = kind in ("give", "put")
    attempt(call, Deed(kind, call.actor, to if receives else thing, thing, amount=amount))
    if not thing.exists or thing.location is not origin or not to.exists or amount > Item(thing).count:
        return  # A rule has dealt with it.
    values = {"item": thing.name, "thing": named(thing, amount), "container": named(other) if other else ""}
    moved = transfer(call.tx, thing, to, amount)
    target, box = to if kind == "give" else None, other if other and other.has(Item) else None
    call.tx.narrate(message, call.actor, values, target=target, thing=moved, other=box, amount=amount)
    done(call, Deed(kind, call.actor, to if receives else moved, moved, amount=amount))


def _each(call: Call, things: Sequence[WorldObject], act: Handling, nothing: str) -> None:
    """Does what it can with each, and is refused only if it can do nothing."""
    tx = call.tx
    deeds = tx.scratch.setdefault(DEEDS, [])
    refusals: dict[str, None] = {}
    handled = False
    for thing, place in [(thing, thing.location) for thing in things]:
        if thing.exists and thing.location is place:
            before, known = tx.savepoint(), len(deeds)
            try:
                act(thing, Item(thing).count)
                handled = True
            except Refusal as refusal:
                tx.rollback(before)
                del deeds[known:]
                refusals[str(refusal)] = None
    if not handled:
        raise Refusal("\n".join(refusals) or nothing)
    for text in refusals:
        call.reply(text)


def _with_held(call: Call, words: str, act: Handling, *, but: WorldObject | None = None) -> None:
    held = exposed_in(call.actor)
    everything = [thing for thing in things_in(call.actor) if thing is not but]
    if (things := pick_several(call.actor, words, held, everything)) is not None:
        _each(call, things, act, "You are carrying nothing for that.")
    elif found := pick_amount(words, held):
        act(*found)
    else:
        raise not_held(words)


def _open_container(actor: WorldObject, words: str) -> WorldObject:
    reach = in_reach(actor)
    box = pick(words, [obj for obj in reach if Item(obj).container]) or pick(words, reach)
    if box is None:
        raise unseen(actor, words)
    if not box.has(Item):
        raise Refusal(f"{box.name} is not a container. Ask, or `give`.")
    if not Item(box).container:
        raise Refusal(f"{opening(named(box))} cannot hold anything.")
    if not Item(box).is_open:
        raise Refusal(f"{opening(named(box))} is {Item(box).container}.")
    return box


def _best_halves(call: Call, joints: str) -> tuple[str, str] | None:
    readings = halves(call.required(), joints)
    reach = in_reach(call.actor)
    sensible = [reading for reading in readings if matches(reading[1], reach)]
    whole = [reading for reading in sensible if matches(reading[0], reach, exact=True)]
    return next(iter(whole[-1:] or sensible or readings), None)


def thing_and_person(call: Call) -> tuple[str, WorldObject]:
    """Read `the lamp to Moss` or `Moss the lamp`. The thing is left in words."""
    present, typed = company(call.actor), call.required().split(" ")
    if reading := _best_halves(call, "to"):
        words, name = reading
    else:
        cuts = range(min(len(typed) - 1, _LONGEST_NAME), 0, -1)
        cut = next((cut for cut in cuts if matches(" ".join(typed[:cut]), present, exact=True)), 1)
        words, name = " ".join(typed[cut:]).strip(), " ".join(typed[:cut])
        is_a_thing = name.casefold() in ("the", "a", "my") or matches(call.args, exposed_in(call.actor))
        if not words or (is_a_thing and not matches(name, present, exact=True)):
            call.refuse_usage()
    person = pick(name, present)
    if person is None:
        raise NotFound(f'Nobody called "{name[:80]}" is here.', name)
    return words, person


def _takeable(actor: WorldObject) -> list[WorldObject]:
    things = dict.fromkeys([*lying_about(actor), *exposed_in(actor)])
    return [thing for thing in things if thing.location is not actor]


def _handing(move: Move, actor: WorldObject, thing: WorldObject, to: WorldObject, *needs: Fact) -> Action:
    """Declares what `_hand_over` does with the whole of a thing."""
    kind, count, in_hand = move.line.partition(" ")[0], Item(thing).count, is_at(thing, actor)
    needs += (
        in_hand.negated() if to is actor else in_hand,
        reaches(actor, thing),
        state(thing, "fixed", False),
    )
    effects: tuple[Fact, ...] = (arrival(thing, to),)
    if Item(thing).is_stack:
        needs += (state(thing, "count", count),)
        effects += () if to is actor else (in_hand.negated(),)
    deed = Deed(kind, actor, to if kind in ("give", "put") else thing, thing, amount=count)
    return Action(move, (*needs, Fact(Aspect.WITHIN, to.id, thing.id, False)), effects, (deed,))


def _taking(cast: Cast) -> Iterator[Action]:
    actor = cast.actor
    for thing in _portable(cast.things):
        weight = 0 if is_within(thing, actor) else 0.5
        move = Move(f"take {cast.handle(thing)}", f"pick up {named(thing)}", target=thing.id, weight=weight)
        yield _handing(move, actor, thing, actor, Fact(Aspect.HAS_ROOM_FOR, actor.id, thing.id))


@command(
    "take",
    "<thing> [from <thing>]",
    category="items",
    rights=Right.HANDLING,
    aliases=["get", "pick"],
    actions=_taking,
    overridable=True,
)
def take(call: Call) -> None:
    """Pick something up, or take it out of a container.

    `take lantern`, `take 3 coins from chest`, `take all except the anvil`.
    """
    actor, words, pool = call.actor, call.required(), _takeable(call.actor)
    loose = _portable(lying_about(actor))
    if not matches(words, pool, exact=True):
        words = re.sub(r"(?i)^up | up$", "", words)
        if reading := _best_halves(call, "from|out of|off"):
            words, box = reading[0], _open_container(actor, reading[1])
            pool = exposed_in(box)
            loose = _portable(things_in(box))

    def act(thing: WorldObject, amount: int) -> None:
        source = thing.location
        if not Item(thing).fixed and not has_room_for(actor, thing):
            raise Refusal("Your hands are full. Drop something first.")
        _hand_over(call, "take.from" if source and source.has(Item) else "take", thing, amount, actor, source)

    outermost = [thing for thing in loose if thing.location not in loose]
    if (things := pick_several(actor, words, pool, outermost)) is not None:
        _each(call, things, act, "You see nothing to take.")
    elif found := pick_amount(
        words, _portable(pool) if matches(words, _portable(pool), exact=True) else pool
    ):
        act(*found)
    elif other := pick(words, [*things_in(actor), *company(actor)]):
        held = other.location is actor
        if other.has(Item) and not held and other.location:
            raise Refusal(f"{opening(named(other.location))} has {named(other)}.")
        raise Refusal(f"You already have {named(other)}." if held else f"{other.name} would rather walk.")
    else:
        raise unseen(actor, words)


def _dropping(cast: Cast) -> Iterator[Action]:
    for thing, room in product(cast.holdable, cast.rooms):
        move = Move(f"drop {cast.handle(thing)}", f"put down {named(thing)}", target=thing.id, weight=0.1)
        yield _handing(move, cast.actor, thing, room, is_in(cast.actor, room))


@command("drop", "<thing>", category="items", rights=Right.HANDLING, actions=_dropping, overridable=True)
def drop(call: Call) -> None:
    """Put something down.

    `drop lantern`, `drop 3 coins`, `drop all`.
    """
    _with_held(
        call, call.required(), lambda thing, amount: _hand_over(call, "drop", thing, amount, call.room)
    )


def _giving(cast: Cast) -> Iterator[Action]:
    for thing, other in product(cast.holdable, cast.people):
        line = f"give {cast.handle(thing)} to {cast.handle(other)}"
        move = Move(line, f"give {named(thing)} to {other.name}", target=other.id, weight=0.3)
        room = Fact(Aspect.HAS_ROOM_FOR, other.id, thing.id)
        yield _handing(move, cast.actor, thing, other, reaches(cast.actor, other), room)


@command(
    "give",
    "<thing> to <someone>",
    category="items",
    rights=Right.HANDLING,
    actions=_giving,
    overridable=True,
)
def give(call: Call) -> None:
    """Hand something to someone.

    `give lantern to Moss`, `give 3 coins to Eliza`.
    """
    words, receiver = thing_and_person(call)

    def act(thing: WorldObject, amount: int) -> None:
        if not receiver.has(Carrier):
            raise Refusal(f"{opening(named(receiver))} has no hands.")
        if not has_room_for(receiver, thing):
            raise Refusal(f"{receiver.name} cannot carry any more.")
        _hand_over(call, "give", thing, amount, receiver)

    _with_held(call, words, act)


def _stowing(cast: Cast) -> Iterator[Action]:
    for thing, box in product(cast.holdable, [obj for obj in cast.things if Item(obj).container]):
        if box is not thing:
            line = f"put {cast.handle(thing)} in {cast.handle(box)}"
            move = Move(line, f"put {named(thing)} in {named(box)}", target=box.id, weight=0.15)
            lid = state(box, "container", LIDLESS if Item(box).container == LIDLESS else OPEN)
            yield _handing(move, cast.actor, thing, box, reaches(cast.actor, box), lid)


@command(
    "put",
    "<thing> in <thing>",
    category="items",
    rights=Right.HANDLING,
    actions=_stowing,
    overridable=True,
)
def put(call: Call) -> None:
    """Put something in a container.

    `put letter in chest`, `put 3 coins in purse`, `put all in sack`.
    """
    reading = _best_halves(call, "in|into|inside|on|onto")
    words, downs = re.subn(r"(?i)^down | down$", "", call.args)
    if downs and not reading:
        _with_held(call, words, lambda thing, amount: _hand_over(call, "drop", thing, amount, call.room))
        return
    words, name = reading or call.refuse_usage()
    box = _open_container(call.actor, name)

    def act(thing: WorldObject, amount: int) -> None:
        if thing.location is box:
            raise Refusal(f"That is already in {named(box)}.")
        _hand_over(call, "put", thing, amount, box, box)

    _with_held(call, words, act, but=box)


@command("inventory", category="items", rights=Right.BY_RULES | Right.LOOKUP, aliases=["i", "inv"])
def inventory(call: Call) -> None:
    """List what you are carrying."""
    things = describe_things(call.actor)
    call.reply(f"You are carrying {things}." if things else "You are carrying nothing.")


@command(
    "@create", "<name> [from <thing>] [-> <description>]", category="building", role=BUILDER, undoable=True
)
def create(call: Call) -> None:
    """Create an item, in your hands.

    `@create Tin Whistle -> Dented, and nearly in tune.` With `from`, it inherits from an item of
    yours: `@create Old Coin from Coin`. `@set` makes it fixed, a container, a light or a stack.
    """
    name, description = split_arrow(call.required())
    prototype = None
    for left, right in halves(name, "from"):
        # "Letter from Moss" is a name, since Moss is no item.
        if any(obj.type == ITEM for obj in call.world.named(right)) or right.startswith("#"):
            name, prototype = left, match_anywhere(call.actor, right, [ITEM]) or find_subject(call, right)
            break
    if prototype:
        require_change(call.actor, prototype)
        if prototype.type != ITEM:
            raise Refusal(f"{prototype.name} is not an item.")
    holder = call.actor if call.actor.exists else call.room
    fields = {
        "description": description or None,
        "prototype": prototype and prototype.id,
        GIVEN: prototype.fields.get(GIVEN) if prototype else None,
        "location": holder.id,
    }
    thing = create_owned(call, ITEM, name, fields)
    if Item(thing).is_stack:
        call.tx.set(thing, Item.stated_count, 1)
    call.tx.narrate("create", call.actor, {"thing": named(thing), "id": thing.id}, thing=thing)
    done(call, Deed("create", call.actor, thing))
