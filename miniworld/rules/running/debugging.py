"""@debug, and the account that it gives of each rule fired."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.registry import command
from miniworld.world.components.rules import Contestant
from miniworld.world.fields import BUILDER
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Change
from miniworld.world.values import read_flag
from miniworld.world.world import World

# A command that a rule runs can change private text, so only these are shown.
_MAPS = ("props", "scores", "exits", "timers")
_VALUES = ("location", "count", "container", "hidden", "light", "dark", "fixed", "ending")


def title(obj: WorldObject) -> str:
    return "the world" if obj is obj.world.root else obj.label if obj.exists else f"#{obj.id}"


def _shown(value: Any) -> str:
    return "unset" if value is None else json.dumps(value, ensure_ascii=False)[:120]


def describe_changes(world: World, changes: Sequence[Change]) -> Iterator[str]:
    erased = {change.id for change in changes if change.key == "type" and change.after is None}
    for id, key, before, after in changes:
        name = title(world.objects[id]) if id in world.objects else f"#{id}"
        if id in erased:
            if key == "name" and after is None:
                yield f"{before} (#{id}) is gone"
        elif key in _MAPS:
            before, after = before or {}, after or {}
            for entry in before | after:
                if before.get(entry) != after.get(entry):
                    yield f"{name} {entry}: {_shown(before.get(entry))} -> {_shown(after.get(entry))}"
        elif key == "location":
            old, new = (place.name if (place := world.get(where)) else "nowhere" for where in (before, after))
            yield f"{name} location: {old} -> {new}"
        elif key in _VALUES:
            yield f"{name} {key}: {_shown(before)} -> {_shown(after)}"


@command("@debug", "[on|off]", category="building", role=BUILDER)
def debug(call: Call) -> None:
    """Show each rule as it fires, with values before and after.

    You see the rules of whatever you may change.
    """
    wanted = read_flag(call.args) if call.args else Contestant(call.actor).debug
    if wanted is None or not call.actor.exists:
        call.refuse_usage()
    call.tx.set(call.actor, Contestant.debug, wanted or None)
    call.reply(f"Debugging is {'on' if wanted else 'off'}.")
