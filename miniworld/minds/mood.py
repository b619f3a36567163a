"""A character's mood: what the valences of its latest memories add up to. Nothing of it is saved."""

from typing import NamedTuple

from miniworld.language.retelling import you_as
from miniworld.language.times import HOUR
from miniworld.world.components.memory import Memories
from miniworld.world.events import Memory
from miniworld.world.objects import WorldObject
from miniworld.world.text import fill

_HALF_LIFE = HOUR / 2
#: Pleasant or painful words, which are worth 1 each, cannot add up to more than this.
_MOST_FROM_TALK = 1.0
_NOTICED, _STRONG = 1.25, 3.5


class Mood(NamedTuple):
    #: From -2 to 2.
    level: int
    #: The memory that does most to cause it.
    cause: Memory | None = None


def mood_of(character: WorldObject) -> Mood:
    now = character.world.clock
    felt = [
        (memory.valence * 0.5 ** (max(now - memory.at, 0) / _HALF_LIFE), memory)
        for memory in Memories(character).recent
        if memory.valence and memory.at is not None
    ]
    talk = sum(weight for weight, memory in felt if abs(memory.valence) == 1)
    total = sum(weight for weight, memory in felt if abs(memory.valence) > 1)
    total += max(-_MOST_FROM_TALK, min(talk, _MOST_FROM_TALK))
    if abs(total) < _NOTICED:
        return Mood(0)
    side = 1 if total > 0 else -1
    _, cause = max(reversed(felt), key=lambda pair: pair[0] * side)
    return Mood(side * (1 + (abs(total) >= _STRONG)), cause)


def mood_line(character: WorldObject) -> str:
    """Such as `You feel upset.`, or nothing in an even mood."""
    level = mood_of(character).level
    name = {-2: "wretched", -1: "low", 1: "pleased", 2: "elated"}.get(level)
    return character.world.text(f"text:mood.{name}") if name else ""


def mood_facts(character: WorldObject) -> list[str]:
    """The mood and its cause as a statement about the character, if it is in one. No whisper is a cause."""
    line, cause = mood_line(character), mood_of(character).cause
    if cause and cause.kind != "confided":
        values = {"stance": line.rstrip("."), "why": cause.text}
        line = fill(character.world.text("text:stance.because"), values)
    return [you_as(character.name, line)] if line else []
