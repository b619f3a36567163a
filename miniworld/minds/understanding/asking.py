"""Reads a line by asking a language model, where the tagger cannot be had."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from miniworld.minds.understanding.shapes import Errand, Kind, Reading, Role, Span, Tone
from miniworld.models.protocol import ChatMessage, ModelCall, Seat
from miniworld.models.typed import ask_for
from miniworld.world.text import fill
from miniworld.world.world import World

_MOST_NAMES, _LONGEST_ANSWER = 60, 200


@dataclass
class Parts:
    kind: Kind
    tone: Tone
    errand: Errand
    things: list[str]
    to: str
    source: str
    verb: str
    words: str


async def ask_model(seat: Seat, world: World, line: str, names: Sequence[str]) -> Reading:
    """Raises `ModelError`. `names` are of what the hearer knows."""
    task = fill(world.text("prompt:understand"), {"names": ", ".join(names[:_MOST_NAMES]) or "none"})
    messages = (ChatMessage("system", task), ChatMessage("user", line))
    parts = await ask_for(seat, Parts, ModelCall(messages, max_tokens=_LONGEST_ANSWER, temperature=0, seed=0))
    spans = [
        *(Span(Role.THING, thing) for thing in parts.things),
        Span(Role.TO, parts.to),
        Span(Role.FROM, parts.source),
        Span(Role.VERB, parts.verb),
        Span(Role.WORDS, parts.words),
    ]
    return Reading(parts.kind, parts.tone, parts.errand, tuple(span for span in spans if span.text.strip()))
