"""Saving, snapshots and undo."""

from collections.abc import Mapping
from typing import Any

from miniworld.commands import requests
from miniworld.commands.building.edits import show_changes
from miniworld.commands.engine.call import Call
from miniworld.commands.engine.registry import command, job
from miniworld.commands.engine.rights import Right
from miniworld.errors import Refusal
from miniworld.world import lifecycle
from miniworld.world.components import possible_field
from miniworld.world.components.actor import Actor
from miniworld.world.fields import BUILDER, WIZARD, Kind
from miniworld.world.objects import WorldObject
from miniworld.world.rights import is_wizard, may_open_exits, require_change, require_quota
from miniworld.world.text import listing
from miniworld.world.transaction import Change, Transaction

UNDO = "undo"


@command("@save", category="admin", rights=Right.BODILESS, role=BUILDER)
def save(call: Call) -> None:
    """Write the world to its markdown files now.

    It is saved by itself every few seconds and when you leave, and nothing is lost in between.
    """
    call.request(requests.Save())


@command(
    "snapshot",
    "[name]",
    category="admin",
    rights=Right.BODILESS | Right.HOST,
    aliases=["@snapshot"],
    role=WIZARD,
)
def snapshot(call: Call) -> None:
    """Keep a copy of the world as it is now.

    `snapshot before the flood` names it, and `snapshot --list` lists them.
    """
    if call.args.strip().lower() in ("--list", "-l", "list"):
        call.request(requests.ListSnapshots())
    else:
        call.request(requests.TakeSnapshot(call.args.strip()))


@command(
    "restore",
    "<name>",
    category="admin",
    rights=Right.BODILESS | Right.HOST,
    aliases=["@restore"],
    role=WIZARD,
)
def restore(call: Call) -> None:
    """Put the world back as it was at a snapshot.

    The present is kept as a snapshot first, so this can be taken back.
    """
    call.request(requests.Restore(call.required().strip()))


@command("@undo", category="building", role=BUILDER)
def undo(call: Call) -> None:
    """Take back your last building command.

    Repeat it to go further back. Whatever has been changed again since is left as it is.
    """
    call.request(requests.Undo(call.actor.id))


@job(UNDO)
def take_back(tx: Transaction, data: Mapping[str, Any]) -> None:
    """Reverses the changes of a journal entry."""
    world = tx.world
    actor = world.get(tx.input.actor)
    if actor is None or not Actor(actor).has_role(data["role"]):
        raise Refusal(f"Only a {data['role']} may take back: {data['line']}")
    net: dict[tuple[int, str], Change] = {}
    for change in map(Change._make, data["changes"]):
        net[change.id, change.key] = change._replace(before=net.get(change[:2], change).before)
    lives = [change for change in net.values() if change.key == "type"]
    created = {change.id for change in lives if change.before is None}
    revived = {
        change.id for change in lives if change.after is None and change.id not in world.objects
    } - created
    if revived:
        require_quota(actor)
    kept = []
    for id, key, before, after in net.values():
        obj = world.get(id)
        if id in revived:
            tx.put(id, key, before)
        elif obj and id not in created and not _revert(tx, actor, obj, key, before, after, bool(lives)):
            kept.append(f"the {key.partition(':')[0]} of {obj.name or 'the world'}")
    _mend(tx, list(tx.changes))
    show_changes(tx, list(tx.changes))
    for obj in filter(None, map(world.get, sorted(created))):
        require_change(actor, obj)
        if obj in (actor, world.start, world.player):
            raise Refusal(f"The world now depends on {obj.name}, so it stays.")
        lifecycle.destroy(tx, obj)
    tx.narrate(UNDO, actor, {"line": data["line"]}, remembered=False)
    if kept:
        tx.output.append(f"Changed again since, and left so: {listing(kept)}.")


def _revert(
    tx: Transaction, actor: WorldObject, obj: WorldObject, key: str, before: Any, after: Any, knock_on: bool
) -> bool:
    """False if some of the field has been changed again. `knock_on` changes came of making or destroying."""
    field, present = possible_field(obj.type, key), obj.fields.get(key)
    is_allowed = obj is actor or (key == "exits" and may_open_exits(actor, obj))
    if not knock_on and key in ("name", "description", "exits") and not is_allowed:
        require_change(actor, obj)
    if field and field.set_by == WIZARD and not knock_on and not is_wizard(actor):
        raise Refusal(f"Only a wizard may change the {key} of {obj.name}.")
    if not field or field.kind not in (Kind.EXITS, Kind.MAP):
        if present == after:
            tx.put(obj.id, key, before)
        return present in (after, before)
    before, after, present = before or {}, after or {}, present or {}
    changed = [name for name in before | after if before.get(name) != after.get(name)]
    for name in changed:
        if present.get(name) == after.get(name):
            tx.set_entry(obj, field, name, before.get(name))
    return all(present.get(name) in (after.get(name), before.get(name)) for name in changed)


def _mend(tx: Transaction, changes: list[Change]) -> None:
    """What was put back may point at something that has gone since, or into itself."""
    world = tx.world
    for id, key, _, value in changes:
        obj = world.objects[id]
        if key == "location" and value is not None and obj.room is None:
            tx.move(obj, world.start)
        elif key == "exits" and value:
            tx.put(id, key, {name: way for name, way in value.items() if way["to"] in world.objects} or None)
