"""What a user's policy is shown. It is public, and holds only copies, so nothing in it leads to the world."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import takewhile
from random import Random
from typing import Any

from miniworld.commands.engine.deeds import Verb
from miniworld.commands.engine.registry import Registry
from miniworld.commands.looking.shapes import Thing
from miniworld.minds import observation
from miniworld.world.clock import timestamp
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import Thinker
from miniworld.world.events import Memory
from miniworld.world.world import World

_SPEECH = ("said", "heard", "confided")


@dataclass(frozen=True, kw_only=True)
class Observation:
    """What one character knows at the start of its turn."""

    name: str = ""
    profile: str = ""
    #: The world's time, as in `2026-06-05T13:00:00`.
    at: str = ""
    room: str = ""
    description: str = ""
    #: Where each exit leads.
    exits: dict[str, str] = field(default_factory=dict)
    #: The other characters in the room.
    here: list[str] = field(default_factory=list)
    #: How many of each thing lie in the room, and how many it carries.
    things: dict[str, int] = field(default_factory=dict)
    inventory: dict[str, int] = field(default_factory=dict)
    #: The verbs that the world's rules offer here, such as `pledge <words>`.
    verbs: list[str] = field(default_factory=list)
    #: What it has perceived since its last turn: `number`, `text`, and for speech `speaker` and `words`.
    events: list[dict[str, Any]] = field(default_factory=list)
    #: Whether its last line was accepted, and the answer to it where that is not among the events.
    ok: bool = True
    reply: str = ""
    #: The values that a scenario lets it know.
    known: dict[str, Any] = field(default_factory=dict)
    #: The policy's own notes on this character, kept from turn to turn.
    state: dict[str, Any] = field(default_factory=dict)
    #: Chance that follows the seed.
    random: Random = field(default_factory=Random, compare=False, repr=False)


def as_plain_data(observed: observation.Observation, registry: Registry, since: int) -> Observation:
    """Copy what the agent perceives now, and what it has perceived after the event numbered `since`."""
    agent, seen = observed.agent, observed.seen
    memories = reversed(Memories(agent).recent)
    # A line typed into a memory file has no number, and is news only on the first turn.
    fresh = takewhile(lambda memory: (memory.id or 0) > since or not since, memories)
    verbs = (verb for verb in registry.verbs_near(agent) if isinstance(verb, Verb) and not verb.synonym)
    return Observation(
        name=agent.name,
        profile=Thinker(agent).profile,
        at=timestamp(agent.world.clock),
        room=seen["name"],
        description=seen["description"],
        exits={way["name"]: way["to"] or "" for way in seen["exits"]},
        here=[other["name"] for other in seen["here"]],
        things=_counted(seen["things"]),
        inventory=_counted(seen["inventory"]),
        verbs=list(dict.fromkeys(verb.synopsis for verb in verbs)),
        events=[_event(agent.world, memory) for memory in fresh][::-1],
        random=Random(observed.random.getrandbits(64)),
    )


def _counted(things: list[Thing]) -> dict[str, int]:
    counts: dict[str, int] = {}
    waiting = list(things)
    for thing in waiting:
        counts[thing["name"]] = counts.get(thing["name"], 0) + thing.get("count", 1)
        waiting += thing.get("contents", ())
    return counts


def _event(world: World, memory: Memory) -> dict[str, Any]:
    is_speech = memory.kind in _SPEECH
    speaker = world.get(memory.source) if is_speech else None
    return {
        "number": memory.id,
        "text": memory.text,
        "speaker": speaker.name if speaker else None,
        "words": memory.words if is_speech else "",
    }
