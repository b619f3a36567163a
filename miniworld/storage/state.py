"""A world's whole state as plain data, for the head of a journal file and for comparing two worlds."""

import hashlib
import zlib
from itertools import chain
from typing import Any

from miniworld.storage.journal import encode
from miniworld.storage.layout import Counters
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


def dump(world: World) -> str:
    # Those who share a room share most memories, so each is written once.
    every = list(chain.from_iterable(world.recent.values()))
    memories: dict[Memory, int] = {}
    # Most are the very same object, and an identity is far quicker to look up.
    distinct = dict(zip(map(id, every), every, strict=True))
    index_of = {key: memories.setdefault(memory, len(memories)) for key, memory in distinct.items()}
    recent = [(owner, list(map(index_of.get, map(id, held)))) for owner, held in world.recent.items()]
    return encode(
        {
            "counters": Counters.of(world),
            "objects": [(id, obj.fields) for id, obj in world.objects.items()],
            "memories": list(memories),
            "recent": recent,
        }
    )


def load(world: World, state: dict[str, Any]) -> None:
    for id, fields in state["objects"]:
        for key, value in fields.items():
            world.put(id, key, value)
    memories = [Memory(*memory) for memory in state["memories"]]
    for owner, indexes in state["recent"]:
        world.recent[owner].extend(memories[index] for index in indexes)
    Counters(*state["counters"]).raise_in(world)
