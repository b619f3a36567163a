"""Has a character answer a question from what it recalls."""

from collections.abc import Sequence

from miniworld.language.retelling import i_as
from miniworld.language.words import stems
from miniworld.minds.aids import aid_on
from miniworld.minds.recall.excerpts import cut_down, excerpt, for_prompt, was_told_by
from miniworld.minds.recall.lore import called_up, lore_for
from miniworld.minds.recall.relevance import statements
from miniworld.minds.words.speech import whole_sentences
from miniworld.minds.words.wording import count_tokens, harmless, shorten
from miniworld.models.protocol import ChatMessage, ModelCall, Seat
from miniworld.storage.index.records import Hit
from miniworld.world.components.thinker import Thinker
from miniworld.world.events import Memory
from miniworld.world.objects import WorldObject
from miniworld.world.text import fill

# How many hits to choose from.
EVIDENCE = 16
# A model with fewer billions of parameters than this is misled by all but the best few memories.
_SMALL, _FEW, _MANY = 3, 4, 10
# A hit with less than this share of the best score only distracts.
_WEAKEST = 0.5
_REPLY_TOKENS = 80


async def answer_from(seat: Seat, character: WorldObject, question: str, hits: Sequence[Hit]) -> str:
    world, small = character.world, (seat.model.billions or _SMALL) < _SMALL
    room = seat.model.context_tokens // 3
    question = shorten(question, room // 2)
    known = [_worded(character, hit, question) for hit in _telling(hits)[: _FEW if small else _MANY]]
    if aid_on(world, "lore"):
        lore = lore_for(character)
        known[1:1] = called_up(lore, question, small)
        known += [excerpt(entry.text, question, 60) for entry in lore if entry.always]
    if not known and not stems(question) & stems(Thinker(character).profile):
        return world.text("text:interview.unknown")
    lines = []
    for text in known:
        room -= count_tokens(text)
        if room > 0:
            lines.append(f"- {text}")
    values = {
        "name": character.name,
        "profile": shorten(excerpt(Thinker(character).profile, question, 50), seat.model.context_tokens // 6),
        # A model attends most to what stands nearest the question.
        "memories": "\n".join(reversed(lines)) or "- Nothing.",
        "question": question,
    }
    request = ModelCall(
        (ChatMessage("user", harmless(fill(world.text("prompt:interview"), values))),),
        prefill=harmless(f'{character.name} says, "'),
        stop=('"', "\n"),
        max_tokens=_REPLY_TOKENS,
        temperature=0,
    )
    reply = await seat.complete(request)
    return whole_sentences(reply.text, reply.cut_off, 3)


def _telling(hits: Sequence[Hit]) -> list[Hit]:
    stating = [hit for hit in hits if not isinstance(hit.entry, Memory) or statements(hit.entry)]
    return stating[:1] + [hit for hit in stating[1:] if hit.score > _WEAKEST * stating[0].score]


def _worded(character: WorldObject, hit: Hit, question: str) -> str:
    """Another's `my sister` becomes `Tom's sister`, or a small model takes her for its own."""
    entry = cut_down(hit.entry, question, 50)
    teller = character.world.get(entry.source) if isinstance(entry, Memory) else None
    if isinstance(entry, Memory) and teller and teller is not character and was_told_by(entry, teller):
        return f"From {teller.name}: {i_as(teller.name, entry.words)}"
    return for_prompt(entry)
