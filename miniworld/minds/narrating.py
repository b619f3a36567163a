"""What a model is asked as the narrator, and how much of its answer is told."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from miniworld.commands.looking.scenes import describe_scene, label, scene
from miniworld.language.retelling import i_as_you
from miniworld.language.words import plain_words, sentences
from miniworld.minds.knowing.checking import inventions
from miniworld.minds.policies.choosing import FREE_FROM
from miniworld.minds.prompt import premise_of
from miniworld.minds.words.speech import whole_sentences
from miniworld.minds.words.wording import harmless, shorten
from miniworld.models.protocol import ChatMessage, ModelCall, Seat
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import FREE
from miniworld.world.objects import WorldObject
from miniworld.world.text import fill, listing, one_line

_PREMISE_TOKENS, _PLACE_TOKENS, _LINE_TOKENS, _BRIEF_TOKENS = 200, 300, 40, 6
_LATELY, _MOST_NAMED, _MOST_SENTENCES, _ATTEMPTS = 4, 20, 2, 2
# What is told may be told to the whole room, so no thought, note or whisper goes into it.
_PUBLIC = ("did", "saw", "said", "heard")


class Told(NamedTuple):
    #: Empty if the model wrote nothing that could be used.
    text: str
    #: One of the effects that it was offered, or empty.
    effect: str = ""


async def rule_on(seat: Seat, actor: WorldObject, action: str, effects: Sequence[str]) -> Told:
    """Say what comes of an action. A small model is not trusted to choose, and tells of no change.

    Only the choice is shown the effects, since a model works whatever it has read into any action.
    """
    if not _may_rule(seat, actor):
        # Shown the action it would tell of its success, and shown its last words it would say them again.
        detail = await _Asking(seat, actor, _setting(actor, private=False)).prose("small")
        attempt = fill(actor.world.text("text:narrator.attempt"), {"action": i_as_you(action)})
        return Told(f"{attempt} {detail}".strip())
    asking = _Asking(seat, actor, _setting(actor, private=True))
    result = await asking.prose("foresee", action=action) if effects else ""
    if result and (effect := await asking.effect_in(result, effects)):
        return Told(result, effect)
    # What was foreseen may be a change that the author has not allowed, so it is not told.
    return Told(await asking.prose("harmless", action=action))


async def stir(seat: Seat, actor: WorldObject, effects: Sequence[str]) -> Told:
    """Make some small thing happen where nothing has for a while."""
    asking = _Asking(seat, actor, _setting(actor, private=False))
    if not _may_rule(seat, actor):
        return Told(await asking.prose("small-stir"))
    effect = await asking.choice(asking.setting, asking.words("stir-choose"), effects)
    verdict = asking.words("stir-effective" if effect else "stir-harmless", effect=effect)
    return Told(await asking.prose("stir", verdict=verdict), effect)


def _may_rule(seat: Seat, actor: WorldObject) -> bool:
    """Trust the models that residents' free policy trusts, or any if the world says so."""
    billions = seat.model.billions
    return billions is None or billions >= FREE_FROM or actor.world.setting("policy", "") == FREE


@dataclass
class _Asking:
    seat: Seat
    actor: WorldObject
    #: It opens every call for prose, so that a server reads it once.
    setting: str

    def words(self, cue: str, **values: str) -> str:
        return harmless(fill(self.actor.world.text(f"text:narrator.{cue}"), values))

    async def _briefly(self, role: str, question: str) -> str:
        """Give the first word of the answer. Asked for JSON, a 3B model judges far worse."""
        messages = ChatMessage("system", role), ChatMessage("user", question)
        reply = await self.seat.complete(ModelCall(messages, max_tokens=_BRIEF_TOKENS, temperature=0))
        return "".join(plain_words(reply.text)[:1])

    async def choice(self, role: str, question: str, effects: Sequence[str]) -> str:
        by_number = {str(number): effect for number, effect in enumerate(effects, 1)}
        rows = [f"{number}. {harmless(effect)}" for number, effect in by_number.items()]
        rows += [f"{len(rows) + 1}. {self.words('no-effect')}", self.words("by-number")]
        return by_number.get(await self._briefly(role, "\n".join([question, *rows])), "") if effects else ""

    async def effect_in(self, result: str, effects: Sequence[str]) -> str:
        """Find the effect that it tells of. A model seldom picks none of a list, so it must confirm."""
        role = self.words("role")
        effect = await self.choice(role, self.words("match", result=result), effects)
        question = self.words("confirm", result=result, effect=effect)
        return effect if effect and await self._briefly(role, question) == "yes" else ""

    async def prose(self, cue: str, **values: str) -> str:
        question, opening = self.words(cue, **values), self.words(f"{cue}.opening", **values)
        messages = ChatMessage("system", self.setting), ChatMessage("user", question)
        call = ModelCall(
            messages, opening, max_tokens=40 if opening else 120, temperature=0.7 if opening else 0.3
        )
        for _ in range(_ATTEMPTS):
            reply = await self.seat.complete(call)
            told = _usable(f"{opening} {reply.text.strip()}", reply.cut_off, f"{self.setting} {question}")
            if len(told) > len(opening) + 1:
                return told
        return ""


def _setting(actor: WorldObject, *, private: bool) -> str:
    """Give only what the actor perceives, so that the narrator has no secret to spill."""
    world, seen = actor.world, scene(actor)
    seen["description"] = shorten(seen["description"], _PLACE_TOKENS)
    seen["here"], seen["things"] = seen["here"][:_MOST_NAMED], seen["things"][:_MOST_NAMED]
    carried = [label(entry) for entry in seen["inventory"][:_MOST_NAMED]] if private else []
    recent = list(Memories(actor).recent) if private and actor.has(Memories) else []
    lately = [memory.text for memory in recent if memory.kind in _PUBLIC][-_LATELY:]
    nothing = world.text("text:narrator.none")
    values = {
        "premise": premise_of(world, _PREMISE_TOKENS),
        "scene": describe_scene(seen),
        "carried": listing(carried) or nothing,
        "lately": " ".join(shorten(one_line(text), _LINE_TOKENS) for text in lately) or nothing,
    }
    return harmless(fill(world.text("prompt:narrator"), values))


def _usable(written: str, cut_off: bool, given: str) -> str:
    """Keep whole sentences, up to the first with a name or a figure that the scene does not have."""
    told = whole_sentences(one_line(re.sub(r"\*+", "", written)).strip('" '), cut_off, _MOST_SENTENCES)
    return " ".join(takewhile(lambda sentence: not inventions(sentence, given), sentences(told)))
