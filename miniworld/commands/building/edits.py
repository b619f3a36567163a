"""The input by which a change to the files reaches the world."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypedDict

from miniworld.commands.engine.registry import job
from miniworld.world import lifecycle
from miniworld.world.clock import later
from miniworld.world.components.actor import Actor
from miniworld.world.components.identity import Identity, Placed
from miniworld.world.components.location import Location
from miniworld.world.events import Memory
from miniworld.world.objects import WorldObject
from miniworld.world.text import fill
from miniworld.world.transaction import Change, Transaction

EDIT, REWIND = "edit", "rewind"


class Rewind(TypedDict):
    """What makes an edit a return to an earlier moment of a game."""

    # `undo`, `load` or `restart`.
    by: str
    clock: float
    # The number of the journal's entry after which the world was like this.
    to: int
    # The other players, and what they read of it.
    told: list[int]
    news: str


@dataclass
class Edit:
    # (object id, key, value); None unsets the field.
    puts: list[tuple[int, str, Any]] = field(default_factory=list)
    destroy: list[int] = field(default_factory=list)
    # The recent memories of characters whose memory files changed.
    recent: dict[int, list[Memory]] = field(default_factory=dict)
    # Least values for the clock, the next id and the next event.
    counters: tuple[float, int, int] | None = None
    # Whether those present remember seeing it. A world put back to an earlier state must not.
    remembered: bool = True
    rewind: Rewind | None = None

    def __bool__(self) -> bool:
        return bool(self.puts or self.destroy or self.recent or self.counters or self.rewind)

    def as_data(self) -> dict[str, Any]:
        return vars(self) | {"recent": list(self.recent.items())}


@job(EDIT)
def apply_edit(tx: Transaction, data: Mapping[str, Any]) -> None:
    world = tx.world
    for id, key, value in data.get("puts", ()):
        tx.put(id, key, value)
    typed = list(tx.changes)
    for id in data.get("destroy", ()):
        if obj := world.get(id):
            _show(tx, "vanish", obj, obj.location)
            lifecycle.destroy(tx, obj)
    for owner, memories in data.get("recent", ()):
        world.recent[owner].clear()
        world.recent[owner].extend(map(Memory.from_row, memories))
    if data.get("counters"):
        clock, next_id, next_event = data["counters"]
        world.clock = later(world.clock, clock)
        world.next_id = max(world.next_id, next_id)
        world.next_event = max(world.next_event, next_event)
    show_changes(tx, typed)
    if not data.get("remembered", True):
        tx.memories.clear()


@job(REWIND, is_quiet=True)
def rewind(tx: Transaction, data: Mapping[str, Any]) -> None:
    """Nobody in the story sees it. Ids and events go on being counted, so that no number is used twice."""
    world, back = tx.world, data["rewind"]
    first = world.next_event
    apply_edit.run(tx, data)
    del tx.events[:], tx.memories[:]
    world.next_event = max(first, (data.get("counters") or (0, 0, 0))[2])
    world.clock = back["clock"]
    world.caches.clear()
    # Daemons hear only of an input that leaves a mark, and the clock may be all that has changed.
    tx.emit(REWIND, None, remembered=False)
    tell_players(tx, REWIND, back["told"], back["news"])


def tell_players(tx: Transaction, kind: str, players: Iterable[int], text: str) -> None:
    for player in filter(None, map(tx.world.get, players)):
        tx.emit(kind, None, target=player, room=player.room, target_text=text, remembered=False)


def show_changes(tx: Transaction, changes: list[Change]) -> None:
    """Tells those present what they can see has changed, and nothing of what is private."""
    before: dict[int, dict[str, Any]] = {}
    for change in changes:
        before.setdefault(change.id, {}).setdefault(change.key, change.before)
    for id, was in before.items():
        obj = tx.world.get(id)
        if obj is None or not obj.has(Identity):
            continue
        place = obj.location if obj.has(Placed) else obj
        if "location" in was:
            _show(tx, "vanish", obj, tx.world.get(was["location"]))
            _show(tx, "appear", obj, place)
        elif was.get("name"):
            _show(tx, "rename", obj, place, was["name"])
        if place is obj and "description" in was:
            _show(tx, "room", obj, place)
        elif "description" in was and "location" not in was:
            _show(tx, "thing", obj, place)
        if "exits" in was and _visible(was["exits"]) != _visible(obj.fields.get("exits")):
            _show(tx, "exits", obj, obj)


def _visible(exits: dict[str, Any] | None) -> dict[str, int]:
    return {name: way["to"] for name, way in (exits or {}).items() if not way.get("hidden")}


def _show(
    tx: Transaction, what: str, obj: WorldObject, place: WorldObject | None, old_name: str = ""
) -> None:
    if place is None or not place.has(Location) or not place.occupants or obj.fields.get("hidden"):
        return
    values = {
        "name": obj.name,
        "old": old_name,
        "room": place.name,
        "description": obj.description,
        "exits": ", ".join(_visible(obj.fields.get("exits"))) or "none",
    }
    own = fill(tx.world.text(f"text:edit.{what}.own"), values)
    tx.emit(
        EDIT,
        None,
        room=place,
        target=obj if own and obj.has(Actor) else None,
        target_text=own,
        others_text=fill(tx.world.text(f"text:edit.{what}"), values).strip(),
    )
