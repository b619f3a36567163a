"""The objects of one world, with the indexes that keep look-ups independent of its size."""

from __future__ import annotations

from bisect import insort
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from operator import attrgetter
from typing import Any, TypeVar

from miniworld.typography import name_key
from miniworld.world.components import GIVEN, components_of
from miniworld.world.components.universe import Universe
from miniworld.world.events import Memory
from miniworld.world.fields import WORLD, Component
from miniworld.world.objects import NO_ID, WorldObject
from miniworld.world.settings import read_setting
from miniworld.world.values import convert_like

T = TypeVar("T", bool, int, float, str)

ROOT_ID = 0
# Where two branches may each be making objects, ids are drawn from here in place of being counted.
DRAWN_IDS = range(10**8, 10**9)
# Enough for any prompt's history. Older memories are read from disk through the index.
RECENT_MEMORIES = 400
_PLAYER = Universe.player.key
_INDEXED = ("type", "location", "name", "owner", "prototype")
_BY_ID = attrgetter("id")


def as_filed(memory: Memory) -> Memory:
    """Its file keeps whole seconds, and nothing may depend on whether it has been read back from there."""
    return memory._replace(at=memory.at // 1) if memory.at and memory.at % 1 else memory


class World:
    def __init__(self, default_texts: Mapping[str, str] | None = None) -> None:
        self.objects: dict[int, WorldObject] = {}
        # The counters only ever rise, so they stand outside the changes that undo reverses.
        self.clock = 0.0
        self.next_id = 1
        self.next_event = 1
        self.recent_limit = RECENT_MEMORIES
        self.recent: defaultdict[int, deque[Memory]] = defaultdict(lambda: deque(maxlen=self.recent_limit))
        # A game's own files are open to its author: the game does not begin, and their player is a wizard.
        self.is_being_built = False
        self.default_texts = default_texts or {}
        # How often each key has been written on any object: a cheap way to know that a cache is stale.
        self.revisions: defaultdict[str, int] = defaultdict(int)
        self._indexes: dict[str, dict[Any, list[WorldObject]]] = {key: {} for key in _INDEXED}
        self._holders: dict[str, set[int]] = {}
        # What other modules work out from the objects and keep, each under a name of its own.
        self.caches: dict[str, Any] = {}
        # Whether it is being shown as it was a moment ago, so that its files hold memories from the future.
        self.is_past = False
        self._removed: dict[int, WorldObject] = {}
        self.put(ROOT_ID, "type", WORLD)
        self.root = self.objects[ROOT_ID]

    def get(self, id: int | None) -> WorldObject | None:
        return None if id is None else self.objects.get(id)

    def of_type(self, type: str) -> list[WorldObject]:
        return self._look_up("type", type)

    def all_with(self, component: type[Component]) -> list[WorldObject]:
        """The objects that have this component, oldest first."""
        found = {obj for id in self.having(GIVEN) if (obj := self.objects[id]).has(component)}
        found.update(*(self._indexes["type"].get(name, ()) for name in component.types))
        return sorted(found, key=_BY_ID)

    def contents_of(self, id: int) -> list[WorldObject]:
        return [*self._indexes["location"].get(id, ())]

    def named(self, name: str) -> list[WorldObject]:
        """Those spelt exactly so but for letter case, or else those that differ in typography alone."""
        found = [obj for obj in self._look_up("name", name_key(name)) if obj.id != ROOT_ID]
        return [obj for obj in found if obj.name.casefold() == name.casefold()] or found

    def owned_by(self, id: int) -> list[WorldObject]:
        return self._look_up("owner", id)

    def heirs_of(self, id: int) -> list[WorldObject]:
        return self._look_up("prototype", id)

    def having(self, key: str) -> set[int]:
        """The ids of the objects that set this field. Only the first call for a key reads them all."""
        if key not in self._holders:
            self._holders[key] = {id for id, obj in self.objects.items() if key in obj.fields}
        return self._holders[key]

    def _look_up(self, key: str, value: Any) -> list[WorldObject]:
        return [*self._indexes[key].get(value, ())]

    @property
    def start(self) -> WorldObject | None:
        return self.get(Universe(self.root).start)

    @property
    def player(self) -> WorldObject | None:
        return self.objects.get(self.root.fields.get(_PLAYER, NO_ID))

    def setting(self, name: str, default: T) -> T:
        """A value under `settings:` in world.md, or the default where it is missing or unusable."""
        stated = self.root.fields.get("settings")
        return convert_like(default, read_setting(stated, name)) if stated else default

    def text(self, key: str) -> str:
        """The message (`text:say.actor`) or prompt (`prompt:turn`) in force; empty if there is none."""
        override: str | None = self.root.fields.get(key)
        return self.default_texts.get(key, "") if override is None else override

    def count_past(self, id: int) -> None:
        # `in` would walk the whole range for the float that a damaged journal may hold.
        if not DRAWN_IDS.start <= id < DRAWN_IDS.stop:
            self.next_id = max(self.next_id, id + 1)

    def new_id(self, base: int = 0) -> int:
        """Give the next free id: a counted one, or with a `base` one of the drawn ids that follow it."""
        while True:
            id = DRAWN_IDS[(base + self.next_id) % len(DRAWN_IDS)] if base else self.next_id
            self.next_id += 1
            if id not in self.objects:
                return id

    def put(self, id: int, key: str, value: Any) -> Any:
        """Writes one field (None unsets it) and returns what it held. For transactions and loading only.

        An object exists while it has any field.
        """
        obj = self.objects.get(id)
        if obj is None:
            if value is None:
                return None
            # A rollback revives the very object that callers still hold.
            obj = self.objects[id] = self._removed.pop(id, WorldObject(self, id))
            self.count_past(id)
        before = obj.fields.get(key)
        if value is None:
            obj.fields.pop(key, None)
        else:
            obj.fields[key] = value
        self.revisions[key] += 1
        if key == "name":
            obj.name = obj.fields.get(key, "")
        elif key in ("type", GIVEN):
            obj.components = components_of(obj.type, *obj.fields.get(GIVEN, ()))
        if key in self._indexes:
            self._reindex(obj, key, before, value)
        if key in self._holders:
            (self._holders[key].discard if value is None else self._holders[key].add)(id)
        if not obj.fields:
            self._removed[id] = self.objects.pop(id)
        return before

    def _reindex(self, obj: WorldObject, key: str, before: Any, after: Any) -> None:
        index = self._indexes[key]
        if before is not None:
            old = name_key(before) if key == "name" else before
            index[old].remove(obj)
            if not index[old]:
                del index[old]
        if after is not None:
            # Id order makes a world behave the same however it was loaded or replayed.
            insort(index.setdefault(name_key(after) if key == "name" else after, []), obj, key=_BY_ID)

    def remember(self, memory: Memory, owners: Iterable[int]) -> None:
        recent, memory = self.recent, as_filed(memory)
        for owner in owners:
            recent[owner].append(memory)

    def keep_recent(self, limit: int) -> None:
        """Sets how many memories each character holds in RAM."""
        self.recent_limit = limit
        for owner, memories in self.recent.items():
            self.recent[owner] = deque(memories, maxlen=limit)
