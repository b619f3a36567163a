"""@lock and @unlock: a builder's say over an exit, which needs no key in hand."""

import re
from typing import Any

from miniworld.commands.building.making import ONE_WAY, find_linkable
from miniworld.commands.engine.call import Call
from miniworld.commands.engine.matching import exit_called, match_exit
from miniworld.commands.engine.registry import command
from miniworld.errors import Refusal
from miniworld.world.components.location import OPPOSITES, Location
from miniworld.world.fields import BUILDER, ITEM
from miniworld.world.goods import named, original_of
from miniworld.world.objects import WorldObject
from miniworld.world.perception import exit_named
from miniworld.world.rights import may_change, require_change

_WITH = re.compile(r"\s+with\s+", re.IGNORECASE)


def _exit(call: Call, words: str) -> str:
    here = call.room
    name = exit_called(call.actor, words) or exit_named(here, words) or match_exit(call.actor, words)
    if name is None:
        raise Refusal(f'There is no exit called "{words}" here.')
    if name not in Location(here).exits:
        raise Refusal(f'"{name}" is there because one place stands in another. Make that a container.')
    return name


def _way_back(here: WorldObject, name: str, beyond: WorldObject) -> str | None:
    backs = [back for back, way in Location(beyond).exits.items() if way.get("to") == here.id]
    ways = [way for way in Location(here).exits.values() if way.get("to") == beyond.id]
    if OPPOSITES.get(name, name) in backs:
        return OPPOSITES.get(name, name)
    return backs[0] if len(backs) == len(ways) == 1 else None


def _bar(call: Call, name: str, change: dict[str, Any], done: str, *, one_way: bool) -> None:
    here, way = call.room, Location(call.room).exits[name]
    call.tx.set_entry(here, Location.exits, name, way | change)
    call.reply(f'The exit "{name}" is {done}.')
    beyond = call.world.get(way.get("to"))
    back = _way_back(here, name, beyond) if beyond and beyond is not here and not one_way else None
    if beyond and back and may_change(call.actor, beyond):
        call.tx.set_entry(beyond, Location.exits, back, Location(beyond).exits[back] | change)
        call.reply(f'So is the way back, "{back}".')
    elif beyond and back:
        call.reply(f"The way back is as it was, since {beyond.name} is not yours to change.")


@command("@lock", "<exit> [with <key>] [one-way]", category="building", role=BUILDER, undoable=True)
def lock_exit(call: Call) -> None:
    """Lock an exit from this room, and its way back.

    `@lock north with Brass Key` also says which key opens it. With no key, only a rule or @unlock does.
    End with `one-way` to leave the way back as it is.
    """
    require_change(call.actor, call.room)
    words, one_way = ONE_WAY.subn("", call.required())
    way, *key_words = [words] if exit_named(call.room, words) else _WITH.split(words, maxsplit=1)
    name = _exit(call, way)
    change: dict[str, Any] = {"locked": True}
    if key_words:
        change["key"] = original_of(find_linkable(call, key_words[0], [ITEM])).id
    key = call.world.get((Location(call.room).exits[name] | change).get("key"))
    done = f"locked, and {named(key, 1)} opens it" if key else "locked, and has no key"
    _bar(call, name, change, done, one_way=bool(one_way))


@command("@unlock", "<exit> [one-way]", category="building", role=BUILDER, undoable=True)
def unlock_exit(call: Call) -> None:
    """Unlock an exit from this room, and its way back. Its key still fits."""
    require_change(call.actor, call.room)
    words, one_way = ONE_WAY.subn("", call.required())
    _bar(call, _exit(call, words), {"locked": False}, "unlocked", one_way=bool(one_way))
