"""Which events leave sightings with a memory: those after which something may be out of sight."""

from itertools import islice
from typing import Any

from miniworld.world.components.item import Carrier
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import Thinker
from miniworld.world.events import Event
from miniworld.world.objects import WorldObject
from miniworld.world.perception import in_reach
from miniworld.world.sight.sightings import look_around, look_into, written

#: The kinds of event that `sightings_of` has any for.
SIGHTFUL = frozenset(("arrive", "open", "close", "examine"))
#: A room that is left as it was found, within so many memories, is not written down twice.
_LOOK_BACK = 20


def note_departure(walker: WorldObject, scratch: dict[str, Any]) -> None:
    """Keep the last sight of a room for the memory of arriving in the next, since leaving makes none."""
    if Thinker(walker).uses_model:
        here = written(look_around(walker))
        earlier = (memory.seen for memory in islice(reversed(Memories(walker).recent), _LOOK_BACK))
        unchanged = f" {next(filter(None, earlier), '')}".endswith(f" {here}")
        scratch[f"left by {walker.id}"] = "" if unchanged else here


def sightings_of(witness: WorldObject, event: Event, scratch: dict[str, Any]) -> str:
    """Give what to keep with this witness's memory of the event. Only those who plan need any."""
    world, own = witness.world, witness.id == event.actor
    if not (own or event.kind in ("open", "close")) or not Thinker(witness).uses_model:
        return ""
    if event.kind == "arrive":
        return f"{scratch.pop(f'left by {witness.id}', '')} {written(look_around(witness))}".strip()
    if event.kind == "examine":
        other = world.get(event.target)
        return written(look_into(other)) if other and other.has(Carrier) else ""
    box = world.get(event.act.thing) if event.act else None
    return written(look_into(box)) if box and box in in_reach(witness) else ""
