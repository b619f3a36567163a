"""Understands the short answer to "which one?"."""

from __future__ import annotations

from collections.abc import Sequence

from miniworld.language.words import plain_words, stems
from miniworld.minds.understanding.referents import Referents
from miniworld.world.objects import WorldObject

_PLACES = {"first": 0, "former": 0, "second": 1, "third": 2, "last": -1, "latter": -1}
_ANY, _EVERY = {"either", "any", "whichever"}, {"both", "all"}
_DENIALS = {"not", "t"}
_LONGEST = 10  # words
#: An answer with no word of any candidate must be this like one, and this much more than the next.
_LEAST_LIKENESS, _LEAD = 0.3, 0.06


async def chosen(referents: Referents, candidates: Sequence[WorldObject]) -> list[WorldObject]:
    """Give those that the line picks, or none if it is about something else."""
    words = plain_words(referents.line)
    if len(words) > _LONGEST or not candidates:
        return []
    denial = next((at for at, word in enumerate(words) if word in _DENIALS), len(words))
    if named := _named(referents, " ".join(words[:denial]), candidates):
        return named if len(named) == 1 or "and" in words else []
    if denied := _named(referents, " ".join(words[denial:]), candidates):
        left = [obj for obj in candidates if obj not in denied]
        return left if len(left) == 1 else []
    if _EVERY & {*words[:2]}:
        return list(candidates)
    if _ANY & {*words[:2]}:
        return [candidates[0]]
    if places := [_PLACES[word] for word in words if _PLACES.get(word, len(candidates)) < len(candidates)]:
        return [candidates[places[0]]]
    alike = await referents.senses.plain.likeness(referents.line, [obj.name for obj in candidates])
    best, second, *_ = (*sorted(alike, reverse=True), 0.0)
    is_clear = best >= _LEAST_LIKENESS and best - second >= _LEAD and denial == len(words)
    names_another = any(
        stems(obj.name) <= stems(referents.line) for obj in referents.things if stems(obj.name)
    )
    return [candidates[alike.index(best)]] if is_clear and not names_another else []


def _named(referents: Referents, words: str, candidates: Sequence[WorldObject]) -> list[WorldObject]:
    """Give those that a word singles out: by name, else by where they are thought to be, else by looks."""
    world = referents.world

    def whereabouts(obj: WorldObject) -> str:
        return " ".join(place.name for id in referents.beliefs.around(obj.id) if (place := world.get(id)))

    for marks in (
        [stems(" ".join([obj.name, *obj.aliases])) for obj in candidates],
        [stems(whereabouts(obj)) for obj in candidates],
        [stems(obj.description) - stems(f"one {obj.name}") for obj in candidates],
    ):
        telling = {stem for stem in stems(words) if sum(stem in own for own in marks) == 1}
        if found := [obj for obj, own in zip(candidates, marks, strict=True) if own & telling]:
            return found
    return []
