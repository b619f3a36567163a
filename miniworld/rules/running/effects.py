"""What the steps of a rule can do to the world. The list is fixed, and each step asks for its rights."""

import math
from collections.abc import Callable
from typing import Any

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.deeds import DEEDS, Deed
from miniworld.commands.engine.inputs import run_line
from miniworld.commands.engine.parser import compose
from miniworld.commands.looking.scenes import show_room
from miniworld.errors import Refusal
from miniworld.rules.errors import RuleError
from miniworld.rules.reading.grammar import DESCRIBING, Sentence
from miniworld.rules.reading.spelling import spelling
from miniworld.rules.running.firing import Firing
from miniworld.rules.running.scoring import award, end_game
from miniworld.rules.running.swaying import SWAYING, sway
from miniworld.rules.values.scope import FACTS, TypedNumber, bounded, read_property, ref
from miniworld.rules.values.settable import SWITCHES, require_settable
from miniworld.world.components import GIVEN
from miniworld.world.components.actor import Actor, Walker
from miniworld.world.components.identity import Identity
from miniworld.world.components.item import CLOSED, LIDLESS, LOCKED, OPEN, Item
from miniworld.world.components.location import Location
from miniworld.world.components.rules import LOST, WON, Rules
from miniworld.world.fields import ITEM
from miniworld.world.goods import held, named, opening, original_of, total, transfer, use_up
from miniworld.world.keeping import may_win
from miniworld.world.objects import WorldObject
from miniworld.world.perception import exit_named
from miniworld.world.rights import may_enter, require_quota

# Without a limit, a thing that copies itself on a timer would fill the disk.
MAX_COPIES = 500
MAX_PROPERTIES = 200
LID_AFTER = {"open": OPEN, "close": CLOSED, "lock": LOCKED, "unlock": CLOSED}
_EVENT = "rule"


def _tell(firing: Firing, step: Sentence) -> None:
    listener = firing.character(step, firing.actor)
    if listener is not firing.actor and listener.room is not firing.here:
        firing.authority.require_change(listener)
    firing.tx.emit(_EVENT, listener, actor_text=firing.text(step))


def _tell_others(firing: Firing, step: Sentence) -> None:
    firing.tx.emit(
        _EVENT, firing.character(step, firing.actor), room=firing.here, others_text=firing.text(step)
    )


def _announce(firing: Firing, step: Sentence) -> None:
    room = firing.object(step, "place").place if "place" in step.slots else firing.here
    if room is None and firing.it is firing.world.root and "place" not in step.slots:
        _announce_everywhere(firing, step)
    elif room:
        if room is not firing.here:
            firing.authority.require_change(room)
        firing.tx.emit(_EVENT, None, room=room, others_text=firing.text(step))


def _announce_everywhere(firing: Firing, step: Sentence) -> None:
    firing.authority.require_wizard("announce everywhere")
    text = firing.text(step)
    for room in dict.fromkeys(character.room for character in firing.world.all_with(Actor)):
        if room:
            firing.tx.emit(_EVENT, None, room=room, others_text=text)


def _describe(firing: Firing, step: Sentence) -> None:
    """It has been shown already. Working it out once more is what reports a mistake in it."""
    firing.text(step)


def _assign(firing: Firing, step: Sentence) -> None:
    scope, obj = firing.scope, firing.object(step, "owner")
    name = scope.key(firing.value(step, "key")) if "key" in step.slots else step.slots["property"]
    firing.authority.require_change(obj)
    require_settable(obj, name)
    value = firing.value(step)
    if step.kind == "subtract":
        value = bounded(scope.number(read_property(obj, name)) - scope.number(value))
    elif step.kind == "add":
        old = read_property(obj, name)
        value = scope.add(old, value) if old or isinstance(value, TypedNumber) else value
    if isinstance(value, TypedNumber):
        value = value.kept
    props = obj.props
    key = spelling(props, name)
    if key in props or name not in FACTS:
        if key not in props and len(props) >= MAX_PROPERTIES:
            raise RuleError(f"{obj.name} already has {MAX_PROPERTIES} properties.")
        firing.tx.set_entry(obj, Identity.props, key, scope.stored(value))
    else:
        firing.tx.set(obj, SWITCHES[name][0], bool(value))


def _amount(firing: Firing, step: Sentence) -> int | None:
    if "amount" not in step.slots:
        return None
    return max(0, int(firing.scope.number(firing.value(step, "amount"))))


def _goods(firing: Firing, step: Sentence) -> list[tuple[WorldObject, int]]:
    """The things meant by `it`, `3 thing` or `3 [[Coin]] from actor`, with how many of each."""
    kind, wanted = firing.object(step, "thing"), _amount(firing, step)
    if not kind.has(Item):
        raise RuleError(f"{kind.name or 'The world'} is not an item.")
    source = firing.object(step, "source") if "source" in step.slots else None
    things = held(source, kind) if source else [kind]
    if wanted is None:
        wanted = 1 if source else Item(kind).count
    if total(things) < wanted:
        cause = f"{opening(named(source or kind))} has {total(things)} of {kind.name}, not {wanted}."
        raise RuleError(cause, "`Require` enough first.")
    shares = []
    for thing in things:
        if share := min(wanted, Item(thing).count):
            firing.authority.require_change(thing)
            shares.append((thing, share))
            wanted -= share
    return shares


def _destination(firing: Firing, step: Sentence) -> WorldObject:
    place = firing.object(step, "place") if "place" in step.slots else firing.here
    if place is None or place is firing.world.root:
        raise RuleError(f"`{step.source}` needs a place.", "Name a room, a character or a container.")
    if place is not firing.actor and place is not firing.here:
        firing.authority.require_change(place)
    return place


def _deliver(
    firing: Firing, thing: WorldObject, place: WorldObject, amount: int | None = None
) -> WorldObject:
    try:
        delivered = transfer(firing.tx, thing, place, amount)
    except Refusal as refusal:
        raise RuleError(str(refusal)) from None
    bounded(Item(delivered).count)
    return delivered


def _move_character(firing: Firing, character: WorldObject, room: WorldObject) -> None:
    tx, origin, authority = firing.tx, character.room, firing.authority
    # A builder's trapdoor may carry off a visitor, but only from one room of theirs to another.
    if not (character is firing.actor and origin and authority.may_change(origin)):
        authority.require_change(character)
    if not room.has(Location) or character in room.surroundings():
        raise RuleError(f"{character.name} can only be moved to a room.")
    if not authority.may_change(room) and not may_enter(character, room):
        raise RuleError(f"{room.name} is private.")
    if room is not origin:
        values = {"from": origin.name if origin else "nowhere", "room": room.name}
        tx.narrate("leave.moved", character, values)
        tx.move(character, room)
        tx.narrate("arrive.moved", character, values)
        show_room(Call(tx, firing.registry, firing.registry.commands["look"], character, ""), arrived=True)


def _move(firing: Firing, step: Sentence) -> None:
    subject, place = firing.object(step, "thing"), _destination(firing, step)
    if subject.has(Walker) and (place.has(Location) or not subject.has(Item)):
        _move_character(firing, subject, place)
        return
    for thing, amount in _goods(firing, step):
        _deliver(firing, thing, place, amount)


def _create(firing: Firing, step: Sentence) -> None:
    original, place = original_of(firing.object(step, "thing")), _destination(firing, step)
    if original.type != ITEM:
        raise RuleError(f"Only items can be created, and {original.name or 'the world'} is none.")
    if original is not original_of(firing.it):
        firing.authority.require_change(original)
    amount = _amount(firing, step)
    amount = 1 if amount is None else amount
    is_stack = Item(original).is_stack
    owner = next(filter(None, firing.authority.owners), None)
    for _ in range(min(amount, 1) if is_stack else amount):
        if len(firing.world.heirs_of(original.id)) >= MAX_COPIES:
            raise RuleError(
                f"There would be more than {MAX_COPIES} of {original.name}.", "Give it a `count`."
            )
        if owner:
            try:
                require_quota(owner)
            except Refusal:
                raise RuleError(f"{owner.name} has reached the quota.") from None
        fields = {
            "prototype": original.id,
            GIVEN: original.fields.get(GIVEN),
            "owner": owner and owner.id,
            "count": amount if is_stack else None,
        }
        made = _deliver(firing, firing.tx.create(ITEM, original.name, fields), place)
        firing.tx.scratch.setdefault(DEEDS, []).append(Deed("create", firing.actor, made))
        firing.scope.names["made"] = ref(made)
        firing.steps_taken += 1


def _remove(firing: Firing, step: Sentence) -> None:
    for thing, amount in _goods(firing, step):
        if thing.exists:
            use_up(firing.tx, thing, amount)


def _change_exit(firing: Firing, step: Sentence) -> None:
    room = firing.object(step, "place") if "place" in step.slots else firing.here
    name = exit_named(room, step.slots["exit"]) if room else None
    if room is None or name is None:
        raise RuleError(f"{room.name if room else 'This'} has no exit called `{step.slots['exit']}`.")
    firing.authority.require_change(room)
    verb = step.kind.removesuffix(" exit")
    flag = {"hidden" if verb in ("hide", "reveal") else "locked": verb in ("hide", "lock")}
    firing.tx.set_entry(room, Location.exits, name, {**Location(room).exits[name], **flag})


def _change_item(firing: Firing, step: Sentence) -> None:
    thing = firing.object(step, "thing")
    firing.authority.require_change(thing)
    state = Item(thing).container
    if not thing.has(Item) or (step.kind in LID_AFTER and state in ("", LIDLESS)):
        raise RuleError(f"A rule cannot {step.kind} {thing.name or 'the world'}.")
    if step.kind not in LID_AFTER:
        firing.tx.set(thing, Item.hidden, step.kind == "hide")
    elif (step.kind, state) not in (("unlock", OPEN), ("close", LOCKED)):
        firing.tx.set(thing, Item.container, LID_AFTER[step.kind])


def _set_timer(firing: Firing, step: Sentence) -> None:
    due: Any = math.ceil(firing.world.clock + step.slots["span"]) if step.kind == "start" else None
    if firing.it.exists:
        firing.tx.set_entry(firing.it, Rules.timers, step.slots["timer"], due)


def command_of(firing: Firing, step: Sentence) -> tuple[WorldObject, str]:
    """Who is to run which line. A bar in somebody's words stays a bar, and begins no reason."""
    character = firing.character(step, firing.it)
    line = compose(firing.text(step))
    firing.authority.require_command(firing.registry, character, line)
    return character, line


def _run(firing: Firing, step: Sentence) -> None:
    run_line(firing.tx, firing.registry, *command_of(firing, step))


def _score(firing: Firing, step: Sentence) -> None:
    firing.authority.require_wizard("keep score")
    points = firing.scope.number(firing.value(step, "amount"))
    award(firing.tx, firing.character(step, firing.actor), points, step.slots.get("words", ""))


def _end(firing: Firing, step: Sentence) -> None:
    firing.authority.require_wizard("end the game")
    if step.kind == "win" and not may_win(firing.character(step, firing.actor)):
        raise Refusal(firing.world.text("text:kept.verb"))
    end_game(
        firing.tx,
        firing.character(step, firing.actor),
        WON if step.kind == "win" else LOST,
        firing.text(step),
    )


EFFECTS: dict[str, Callable[[Firing, Sentence], None]] = {
    "tell": _tell,
    "tell others": _tell_others,
    "announce": _announce,
    "announce everywhere": _announce_everywhere,
    "move": _move,
    "create": _create,
    "remove": _remove,
    "run": _run,
    "score": _score,
    **dict.fromkeys(DESCRIBING, _describe),
    **dict.fromkeys(SWAYING, sway),
    **dict.fromkeys(("set", "add", "subtract"), _assign),
    **dict.fromkeys(("reveal exit", "hide exit", "lock exit", "unlock exit"), _change_exit),
    **dict.fromkeys(("reveal", "hide", *LID_AFTER), _change_item),
    **dict.fromkeys(("start", "cancel"), _set_timer),
    **dict.fromkeys(("win", "lose"), _end),
}
