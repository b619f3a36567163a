"""A world's whole state as plain data, for the head of a journal file and for comparing two worlds."""

import hashlib
import zlib
from collections.abc import Collection, Iterator
from typing import Any

from miniworld.storage.markdown.layout import Counters
from miniworld.storage.past.lines import encode
from miniworld.world.events import Memory
from miniworld.world.world import World


def fingerprint(world: World) -> str:
    """The same for any two worlds whose objects hold the same, in whatever order they were loaded."""
    objects = [(id, sorted(world.objects[id].fields.items())) for id in sorted(world.objects)]
    return hashlib.sha256(encode(objects).encode()).hexdigest()[:32]


def memory_mark(world: World) -> str:
    """Changes when a recent memory does."""
    mark = 0
    for owner in sorted(world.recent):
        mark = zlib.crc32(
            "".join([memory.text for memory in world.recent[owner]]).encode(errors="replace"), mark
        )
    return f"{mark:08x}"


class Dump:
    """The state as JSON. Those who share a room share most memories, so each is written once."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._by_value: dict[Memory, int] = {}
        # Most are the very same object, and an identity is far quicker to look up.
        self._by_identity: dict[int, int] = {}
        # Held so that no new memory can be given the identity of one that has gone.
        self._identified: list[Memory] = []
        self._encoded: list[str] = []

    def preparing(self) -> Iterator[None]:
        """Does most of the work of `text` beforehand. The world may go on wherever this yields."""
        for held in list(self._world.recent.values()):
            self._places(held)
            yield

    def text(self) -> str:
        world = self._world
        recent = [(owner, self._places(held)) for owner, held in world.recent.items()]
        objects = [(id, obj.fields) for id, obj in world.objects.items()]
        rest = encode({"counters": Counters.of(world), "objects": objects, "recent": recent})
        return f'{rest[:-1]},"memories":[{",".join(self._encoded)}]}}'

    def _places(self, held: Collection[Memory]) -> list[int]:
        places = self._by_identity
        for memory in [memory for memory in held if id(memory) not in places]:
            if memory not in self._by_value:
                self._by_value[memory] = len(self._encoded)
                self._encoded.append(encode(memory))
            places[id(memory)] = self._by_value[memory]
            self._identified.append(memory)
        return list(map(places.__getitem__, map(id, held)))


def load(world: World, state: dict[str, Any]) -> None:
    for id, fields in state["objects"]:
        for key, value in fields.items():
            world.put(id, key, value)
    memories = [Memory.from_row(row) for row in state["memories"]]
    for owner, indexes in state["recent"]:
        world.recent[owner].extend(memories[index] for index in indexes)
    Counters(*state["counters"]).raise_in(world)
