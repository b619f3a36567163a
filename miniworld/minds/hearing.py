"""Decides which lines are meant for an agent."""

from __future__ import annotations

from itertools import islice, takewhile

from miniworld.commands.engine.calling import named_in
from miniworld.commands.engine.matching import company
from miniworld.minds.conversation import Stage
from miniworld.minds.mind import Mind
from miniworld.minds.words.novelty import SPOKEN
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import AGENT, Thinker
from miniworld.world.events import ANSWERED, Memory
from miniworld.world.objects import WorldObject

#: A line with this many memories after it is past answering.
_ATTENTION = 16


def from_person(agent: WorldObject, memory: Memory | None) -> bool:
    speaker = agent.world.get(memory.source) if memory else None
    return speaker is not None and Thinker(speaker).is_person


def unanswered(agent: WorldObject, mind: Mind) -> Memory | None:
    """The latest line aimed at the agent by someone who is still here.

    Persons go before agents, and of those the one who has waited longest.
    """
    recent = list(islice(reversed(Memories(agent).recent), _ATTENTION))
    aimed: list[Memory] = []
    for index, memory in enumerate(recent):
        if memory.id is None or memory.id <= mind.heard_up_to:
            break
        if memory.source == agent.id:
            # In a world just opened, only the agent's own last words tell what has been answered.
            if not mind.heard_up_to and memory.kind in ("said", "confided"):
                break
            continue
        speaker = agent.world.get(memory.source)
        spoken = memory.kind in ("heard", "confided") or memory.id == mind.beckoned
        is_answered = memory.act and memory.act.verb == ANSWERED
        if is_answered or not (spoken and speaker and speaker.room is agent.room):
            continue
        if memory.to == agent.id or (not memory.to and _meant_for(agent, speaker, memory, recent[index:])):
            aimed.append(memory)
    if waiting := [memory for memory in reversed(aimed) if from_person(agent, memory)]:
        return list(takewhile(lambda memory: memory.source == waiting[0].source, waiting))[-1]
    return next((memory for memory in aimed if not _is_a_last_word(mind, memory, recent)), None)


def _is_a_last_word(mind: Mind, line: Memory, recent: list[Memory]) -> bool:
    """Tell whether a resident's line closes a conversation, and so needs no answer."""
    later = takewhile(lambda memory: memory != line, recent)
    if line.source is None or any(memory.act and memory.act.verb == "request" for memory in later):
        return False
    return mind.conversations.stage(line.source, mind.turns, line.words) is Stage.CLOSED


def _meant_for(agent: WorldObject, speaker: WorldObject, memory: Memory, earlier: list[Memory]) -> bool:
    """Whether it falls to this agent to answer what was said to the room."""
    listeners = company(speaker)
    if len(listeners) == 1:
        return True
    if not Thinker(speaker).is_person:
        return False
    thinkers = [listener for listener in listeners if Thinker(listener).uses_model]
    if named := named_in(memory.words, thinkers):
        return agent in named
    present = {other.id for other in thinkers}
    for before in earlier:
        if before.kind in SPOKEN and before.to == speaker.id and before.source in present:
            return before.source == agent.id
    agents = [other for other in thinkers if Thinker(other).mind == AGENT]
    return agent is max(agents, key=lambda other: Thinker(other).talkativeness, default=None)
