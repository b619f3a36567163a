"""What a model is asked as the narrator, and how much of its answer is told."""

import re
from collections.abc import Sequence
from dataclasses import make_dataclass
from typing import Any, Literal, NamedTuple

from miniworld.commands.looking.scenes import describe_scene, label, scene
from miniworld.language.retelling import i_as_you
from miniworld.language.words import sentences
from miniworld.minds.knowing.checking import inventions
from miniworld.minds.words.speech import whole_sentences
from miniworld.minds.words.wording import harmless, shorten
from miniworld.models.protocol import ChatMessage, ModelCall, Seat
from miniworld.models.typed import ask_for
from miniworld.world.components.memory import Memories
from miniworld.world.objects import WorldObject
from miniworld.world.text import fill, listing, one_line

_PREMISE_TOKENS, _PLACE_TOKENS, _LINE_TOKENS = 200, 300, 40
_LATELY, _MOST_NAMED, _MOST_SENTENCES, _SMALL_ATTEMPTS = 4, 20, 3, 2
# What is told may be told to the whole room, so no thought, note or whisper goes into it.
_PUBLIC = ("did", "saw", "said", "heard")


class Told(NamedTuple):
    #: Empty if the model wrote nothing that could be used.
    text: str
    #: One of the effects that it was offered, or empty.
    effect: str = ""


async def rule_on(seat: Seat, actor: WorldObject, action: str, effects: Sequence[str]) -> Told:
    """Say what comes of an action. A small model is not trusted to choose, and tells of no change."""
    values = {**_setting(actor, private=True), "action": action}
    if seat.model.is_small:
        return Told(await _continued(seat, actor, "narrator-small", {**values, "attempt": i_as_you(action)}))
    return await _chosen(seat, actor, "narrator", values, effects, [("possible", bool)])


async def stir(seat: Seat, actor: WorldObject, effects: Sequence[str]) -> Told:
    """Make some small thing happen where nothing has for a while."""
    values = _setting(actor, private=False)
    if seat.model.is_small:
        return Told(await _continued(seat, actor, "narrator-small-stir", values))
    return await _chosen(seat, actor, "narrator-stir", values, effects, [])


def _setting(actor: WorldObject, *, private: bool) -> dict[str, str]:
    """Give only what the actor perceives, so that the narrator has no secret to spill."""
    world, seen = actor.world, scene(actor)
    seen["description"] = shorten(seen["description"], _PLACE_TOKENS)
    seen["here"], seen["things"] = seen["here"][:_MOST_NAMED], seen["things"][:_MOST_NAMED]
    carried = [label(entry) for entry in seen["inventory"][:_MOST_NAMED]] if private else []
    recent = list(Memories(actor).recent) if private and actor.has(Memories) else []
    lately = [memory.text for memory in recent if memory.kind in _PUBLIC][-_LATELY:]
    premise = " ".join(part for part in world.root.description.split("\n\n") if "`" not in part)
    nothing = world.text("text:narrator.none")
    return {
        "name": actor.name,
        "premise": shorten(one_line(premise), _PREMISE_TOKENS),
        "scene": describe_scene(seen),
        "carried": listing(carried) or nothing,
        "lately": " ".join(shorten(one_line(text), _LINE_TOKENS) for text in lately) or nothing,
    }


async def _chosen(
    seat: Seat,
    actor: WorldObject,
    prompt: str,
    values: dict[str, str],
    effects: Sequence[str],
    first: list[tuple[str, type]],
) -> Told:
    offered = (actor.world.text("text:narrator.no-effect"), *effects)
    values = {**values, "effects": "\n".join(f"- {effect}" for effect in offered)}
    text = harmless(fill(actor.world.text(f"prompt:{prompt}"), values))
    # The words come last, so that they are written to fit the verdict.
    kind: type[Any] = make_dataclass("Ruling", [*first, ("effect", Literal[offered]), ("narration", str)])
    ruling = await ask_for(
        seat, kind, ModelCall((ChatMessage("user", text),), max_tokens=200, temperature=0.3)
    )
    holds = getattr(ruling, "possible", True) and ruling.effect in effects
    return Told(_usable(ruling.narration, False, values), ruling.effect if holds else "")


async def _continued(seat: Seat, actor: WorldObject, prompt: str, values: dict[str, str]) -> str:
    text = actor.world.text
    opening = harmless(fill(text(f"text:{prompt}.opening"), values))
    asked = ChatMessage("user", harmless(fill(text(f"prompt:{prompt}"), values)))
    for _ in range(_SMALL_ATTEMPTS):
        reply = await seat.complete(
            ModelCall((asked,), opening, stop=("\n",), max_tokens=40, temperature=0.5)
        )
        told = _usable(f"{opening} {reply.text.strip()}", reply.cut_off, values, 1)
        if len(told) > len(opening) + 1:
            return told
    return ""


def _usable(written: str, cut_off: bool, values: dict[str, str], most: int = _MOST_SENTENCES) -> str:
    """Keep whole sentences, up to the first with a name or a figure that the scene does not have."""
    given, kept = " ".join(values.values()), []
    for sentence in sentences(whole_sentences(one_line(re.sub(r"\*+", "", written)), cut_off, most)):
        if inventions(sentence, given):
            break
        kept.append(sentence)
    return " ".join(kept)
