"""Dreams and summaries: what a model is asked about old memories, and what is kept of its answer."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile

from miniworld.language.words import stems
from miniworld.minds.mood import mood_line
from miniworld.minds.recall.excerpts import cut_down, excerpt
from miniworld.minds.words.speech import whole_sentences
from miniworld.minds.words.wording import harmless
from miniworld.models.protocol import ChatMessage, Completion, ModelCall, Seat
from miniworld.storage.index.importance import importance
from miniworld.world.clock import FIRST_MOMENT
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import Thinker
from miniworld.world.components.vector_store import DREAM, SUMMARY
from miniworld.world.events import Memory
from miniworld.world.objects import WorldObject
from miniworld.world.text import fill

_MOST_SENTENCES = {DREAM: 3, SUMMARY: 4}
_TEMPERATURE = {DREAM: 0.7, SUMMARY: 0.2}
_ATTEMPTS = 3
# Models with fewer billions of parameters than this get facts wrong when they sum up, so lines are quoted.
_CAN_SUMMARISE = 3
_QUOTED = 5
# An agent dreams after this many new memories, once nobody has spoken to it for this many seconds.
_DREAM_EVERY, _QUIET_FOR = 60, 60


def drowsy_from(agent: WorldObject, slept_at: int) -> float:
    """Give the time from which it would dream if nothing more happened, which may be never.

    `slept_at` is the number of the first event since it last tried to.
    """
    recent = Memories(agent).recent
    if len(recent) < _DREAM_EVERY or (recent[-_DREAM_EVERY].id or 0) < slept_at:
        return math.inf
    lately = takewhile(
        lambda memory: (memory.at or FIRST_MOMENT) > agent.world.clock - _QUIET_FOR, reversed(recent)
    )
    if heard := next((memory for memory in lately if memory.kind in ("heard", "confided")), None):
        return (heard.at or FIRST_MOMENT) + _QUIET_FOR
    return -math.inf if (recent[-_DREAM_EVERY].id or 0) > last_source(agent, DREAM) else math.inf


def most_important(memories: Iterable[Memory], owner: int, count: int) -> list[Memory]:
    """Distinct memories, in their own order."""
    latest = {memory.text: (number, memory) for number, memory in enumerate(memories)}
    best = sorted(latest.values(), key=lambda it: (importance(it[1], owner), it[0]))[-count:]
    return [memory for _, memory in sorted(best)]


def last_source(character: WorldObject, kind: str) -> int:
    """The id of the newest memory that any of its dreams, or summaries, drew on."""
    notes = [note for note in Memories(character).notes.values() if note.get("kind") == kind]
    return max((id for note in notes for id in note.get("sources", ())), default=0)


async def compose(seat: Seat, character: WorldObject, kind: str, sources: Sequence[Memory]) -> str:
    """The text of a dream or a summary; empty if the model wrote nothing worth keeping."""
    if kind == SUMMARY and (seat.model.billions or _CAN_SUMMARISE) < _CAN_SUMMARISE:
        return " ".join(
            cut_down(memory, "", 25).text for memory in most_important(sources, character.id, _QUOTED)
        )
    # Half of the context is left for the profile, the instructions and the reply.
    words = min(50, seat.model.context_tokens // 3 // len(sources))
    mood = mood_line(character) if kind == DREAM else ""
    values = {
        "name": character.name,
        "subject": _subject(character, sources),
        "profile": f"{excerpt(Thinker(character).profile, '', 60)} {mood}".strip(),
        "memories": "\n".join(f"- {cut_down(memory, '', words).text}" for memory in sources),
    }
    world = character.world
    opening = harmless(fill(world.text(f"prompt:{kind}-opening"), values))
    request = ModelCall(
        (ChatMessage("user", harmless(fill(world.text(f"prompt:{kind}"), values))),),
        prefill=opening,
        max_tokens=32 * _MOST_SENTENCES[kind],
        temperature=_TEMPERATURE[kind],
    )
    earlier = {note.get("text") for note in Memories(character).notes.values()}
    for _ in range(_ATTEMPTS):
        text = _continued(opening, await seat.complete(request), _MOST_SENTENCES[kind])
        if text not in earlier and _draws_on(text.removeprefix(opening), sources):
            return text
    return ""


def _subject(character: WorldObject, sources: Sequence[Memory]) -> str:
    """Whoever figures and is felt most. A small model that starts from a name keeps to what happened."""
    felt = (memory for memory in sources for _ in range(1 + abs(memory.valence)))
    involved = (character.world.get(id) for memory in felt for id in (memory.source, memory.to))
    others = Counter(other.name for other in involved if other and other is not character)
    return others.most_common(1)[0][0] if others else "all this"


def _continued(opening: str, reply: Completion, most: int) -> str:
    written = re.sub(r"(?m)^\s*(?:[-*•]|\d+\.)\s+|\*+", "", reply.text).strip()
    joint = "" if written[:1] in ",.;:'’" else " "
    return whole_sentences(opening + joint + written, reply.cut_off, most)


def _draws_on(text: str, sources: Sequence[Memory]) -> bool:
    """A platitude that touches none of the memories is not worth a note."""
    return any(stems(text) & stems(memory.text) for memory in sources)
