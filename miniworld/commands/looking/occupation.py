"""What a resident is busy with, going only by their last deed that the room could see."""

from itertools import islice

from miniworld.language.lexicon import gerund
from miniworld.world.clock import FIRST_MOMENT
from miniworld.world.components.thinker import Thinker
from miniworld.world.events import Act, Memory
from miniworld.world.goods import named
from miniworld.world.objects import WorldObject
from miniworld.world.perception import is_dark
from miniworld.world.text import fill

#: A deed is still going on for so many of the doer's turns, and for so many seconds at least.
_TURNS, _LEAST_SECONDS = 2.5, 30
_MEMORIES_SEARCHED = 20
_PLAIN_TO_SEE = ("examine", "read", "open", "unlock", "put")


def busy_with(character: WorldObject, viewer: WorldObject | None = None) -> str:
    """Give a phrase such as `talking to Otto`, or nothing. It never tells of a goal or a reason."""
    for memory in islice(reversed(character.world.recent.get(character.id, ())), _MEMORIES_SEARCHED):
        if memory.kind not in {"said", "did"}:
            continue
        room, thinker = character.room, Thinker(character)
        since = character.world.clock - max(_LEAST_SECONDS, _TURNS * thinker.think_interval)
        if room is None or not thinker.uses_model or (memory.at or FIRST_MOMENT) < since:
            break
        if memory.kind == "said":
            return "" if is_dark(room) else _talking(character, memory, viewer)
        if memory.kind == "did" and memory.act:
            return "" if memory.act.room != room.id or is_dark(room) else _doing(character, memory.act)
    return ""


def _talking(character: WorldObject, memory: Memory, viewer: WorldObject | None) -> str:
    world = character.world
    listener = world.get(memory.to)
    if listener is None or listener.room is not character.room:
        return ""
    key = "text:busy.talking.you" if listener is viewer else "text:busy.talking"
    return fill(world.text(key), {"listener": listener.name})


def _doing(character: WorldObject, act: Act) -> str:
    world = character.world
    thing = world.get(act.other if act.verb == "put" else act.thing)
    if thing is None:
        return ""
    if act.phrase:
        verb, *rest = act.phrase.split()
        return " ".join([gerund(verb), *(named(thing, 1) if word == "it" else word for word in rest)])
    if act.verb in _PLAIN_TO_SEE or (act.verb == "take" and thing.location is character):
        return fill(world.text(f"text:busy.{act.verb}"), {"thing": named(thing)})
    return ""
