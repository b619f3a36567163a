"""Has a character answer a question from what it recalls."""

from collections.abc import Sequence

from miniworld.minds.aids import aid_on
from miniworld.minds.lore import called_up, lore_for
from miniworld.minds.recall_text import excerpt, for_prompt, whole_sentences
from miniworld.minds.wording import count_tokens, harmless, shorten
from miniworld.models.protocol import Message, Request, Seat
from miniworld.storage.index.records import Hit
from miniworld.world.components.thinker import Thinker
from miniworld.world.objects import WorldObject
from miniworld.world.text import fill

EVIDENCE = 8
# A model with fewer billions of parameters than this is misled by all but the best few memories.
_SMALL, _FEW = 3, 4
_REPLY_TOKENS = 80


async def answer_from(seat: Seat, character: WorldObject, question: str, hits: Sequence[Hit]) -> str:
    world, small = character.world, (seat.model.billions or _SMALL) < _SMALL
    room = seat.model.context_tokens // 3
    question = shorten(question, room // 2)
    known = [for_prompt(hit, question, 60) for hit in hits[: _FEW if small else EVIDENCE]]
    if aid_on(world, "lore"):
        lore = lore_for(character)
        known[1:1] = called_up(lore, question, small)
        known += [excerpt(entry.text, question, 60) for entry in lore if entry.always]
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
    request = Request(
        (Message("user", harmless(fill(world.text("prompt:interview"), values))),),
        prefill=harmless(f'{character.name} says, "'),
        stop=('"', "\n"),
        max_tokens=_REPLY_TOKENS,
        temperature=0,
    )
    reply = await seat.complete(request)
    return whole_sentences(reply.text, reply.cut_off, 3)
