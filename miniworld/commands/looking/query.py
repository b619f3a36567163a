"""Asking about the world."""

from collections.abc import Sequence

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.matching import best_matches, company, find_anywhere, the_one
from miniworld.commands.engine.registry import command
from miniworld.commands.engine.rights import Right
from miniworld.commands.looking.occupation import busy_with
from miniworld.errors import Refusal
from miniworld.world.clock import to_datetime
from miniworld.world.components.explorer import Explorer
from miniworld.world.components.location import Location
from miniworld.world.components.thinker import Thinker
from miniworld.world.fields import CHARACTER
from miniworld.world.objects import WorldObject
from miniworld.world.perception import exits_of
from miniworld.world.rights import is_wizard, may_enter
from miniworld.world.text import counted, listing

_MOST_ROWS = 100


def is_spared_spoilers(asker: WorldObject) -> bool:
    is_playing = asker.exists and Thinker(asker).is_person and not is_wizard(asker)
    return is_playing and not asker.world.setting("spoilers", True)


def _whereabouts(asker: WorldObject, character: WorldObject) -> str:
    room = character.room
    if room is None:
        return "nowhere"
    return f"in {room.name}" if room is asker.room or may_enter(asker, room) else "somewhere private"


def _in_sight(asker: WorldObject, character: WorldObject) -> str:
    """What they are busy with, for someone who is there to see it."""
    return busy_with(character, asker) if character.room is asker.room and character is not asker else ""


def _narrowed(call: Call, objects: Sequence[WorldObject]) -> tuple[Sequence[WorldObject], list[str]]:
    """Those that the arguments ask for, as many as fit, and a line about the rest."""
    chosen = best_matches(call.args, objects) if call.args else objects
    more = len(chosen) - _MOST_ROWS
    rest = [f"  and {more:,} more; `{call.command.name} <name>` narrows the list."] if more > 0 else []
    return chosen[:_MOST_ROWS], rest if chosen else [f'  None is called "{call.args}".']


@command("who", "[<name>]", category="query", rights=Right.BODILESS | Right.LOOKUP)
def who(call: Call) -> None:
    """List the characters of this world, and where they are.

    `who here` names only those in this room.
    """
    spared = is_spared_spoilers(call.actor)
    everyone = [call.actor, *company(call.actor)] if spared else call.world.all_with(Thinker)
    if call.args.casefold() == "here" and not best_matches(call.args, everyone):
        names = [other.name for other in company(call.actor)]
        call.reply(
            f"{listing(names)} {'are' if names[1:] else 'is'} here." if names else "You are alone here."
        )
        return
    shown, rest = _narrowed(call, everyone)
    rows = [
        f"  {other.label}, {'you' if other is call.actor else Thinker(other).mind}, "
        + ", ".join(filter(None, [_whereabouts(call.actor, other), _in_sight(call.actor, other)]))
        for other in shown
    ]
    call.reply("\n".join([f"{counted(len(everyone), 'character')}{' in sight' * spared}:", *rows, *rest]))


@command("where", "[<character>]", category="query", rights=Right.BODILESS | Right.LOOKUP)
def where(call: Call) -> None:
    """Say where you are, or where someone else is."""
    words = call.args.removeprefix("is ") or "me"
    if is_spared_spoilers(call.actor) and words.casefold() not in ("me", "myself", "self"):
        character = the_one(best_matches(words, [call.actor, *company(call.actor)]))
        if character is None:
            raise Refusal("Nobody of that name is in sight.")
    else:
        character = find_anywhere(call.actor, words, [CHARACTER])
    if character is call.actor:
        call.reply(f"You are in {call.room.label}.")
    else:
        call.reply(f"{character.name} is {_whereabouts(call.actor, character)}.")


@command("rooms", "[<name>]", category="query", rights=Right.BODILESS | Right.LOOKUP)
def rooms(call: Call) -> None:
    """List the rooms of this world, with their exits."""
    known = [room for room in call.world.all_with(Location) if may_enter(call.actor, room)]
    if is_spared_spoilers(call.actor):
        found = Explorer(call.actor).found
        known = [room for room in known if room.id in found or room is call.actor.room]
    shown, rest = _narrowed(call, known)
    rows = [
        f"  {room.label}: {', '.join(exits_of(room)) or 'no exits'}"
        + (" (you are here)" if room is call.actor.room else "")
        for room in shown
    ]
    call.reply("\n".join([f"{counted(len(known), 'room')}:", *rows, *rest]))


@command("time", category="query", rights=Right.BODILESS | Right.LOOKUP, overridable=True)
def time(call: Call) -> None:
    """Read the world clock."""
    now = to_datetime(call.world.clock)
    call.reply(f"It is {now:%H:%M} on {now:%A}, {now.day} {now:%B} {now.year}.")


@command("quit", category="query", rights=Right.WATCHING, aliases=["@quit"])
def quit_world(call: Call) -> None:
    """Leave. Everything is saved. Ctrl-D does the same."""
    call.reply("Goodbye.")
    call.tx.data["quit"] = True
