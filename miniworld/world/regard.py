"""Regard: how one character feels about another, as what was written of them plus what they have done."""

from miniworld.language.retelling import you_as
from miniworld.world.components.identity import Identity
from miniworld.world.components.society import Society
from miniworld.world.components.thinker import Thinker
from miniworld.world.events import MOST_VALENCE, Event
from miniworld.world.objects import WorldObject
from miniworld.world.relationships import Merit, relationship, with_merit
from miniworld.world.text import fill, one_line
from miniworld.world.transaction import Transaction

GIFT, FAVOUR, KINDNESS, AMENDS = "gift", "favour", "kindness", "amends"
INSULT, BROKEN_PROMISE, THEFT, THEFT_SEEN = "insult", "broken-promise", "theft", "theft-seen"

#: What the first, second and third deed of each kind is worth. More add nothing, so no deed can be farmed.
WORTH = {
    GIFT: (2, 1, 1),
    FAVOUR: (2, 2, 1),
    KINDNESS: (1,),
    AMENDS: (1, 1, 1),
    INSULT: (-2, -2, -2),
    BROKEN_PROMISE: (-3, -2, -2),
    THEFT: (-4, -3, -2),
    THEFT_SEEN: (-2, -1, -1),
}
#: From `LIKED` up a character is warm to someone, and from `DISLIKED` down cold.
CLOSE, LIKED, DISLIKED, SHUNNED = 5, 2, -2, -5
_MOST = 10
#: What a warm or a cold remark is worth before any deed.
_WRITTEN = 3
_MOST_REASONS = 3


def regard(character: WorldObject, other: WorldObject) -> int:
    """From -10 to 10, and 0 for a stranger."""
    known = relationship(character, other)
    total = _WRITTEN * known.tone + sum(merit.worth for merit in known.merits) if known else 0
    return max(-_MOST, min(total, _MOST))


def warmth(character: WorldObject, other: WorldObject) -> int:
    """1, 0 or -1."""
    felt = regard(character, other)
    return (felt >= LIKED) - (felt <= DISLIKED)


def merits(character: WorldObject, other: WorldObject, kind: str = "") -> list[Merit]:
    """What the other has done that counts with the character, the oldest first."""
    known = relationship(character, other)
    return [merit for merit in (known.merits if known else ()) if kind in ("", merit.kind)]


def stance(character: WorldObject, other: WorldObject) -> str:
    """The regard in words, such as `You like Vi.`"""
    felt = regard(character, other)
    steps = (("close", CLOSE), ("liked", LIKED), ("neutral", DISLIKED + 1), ("disliked", SHUNNED + 1))
    level = next((name for name, least in steps if felt >= least), "shunned")
    return fill(character.world.text(f"text:stance.{level}"), {"name": other.name})


def reasons(character: WorldObject, other: WorldObject) -> list[str]:
    """Why it feels as it does, in the second person, and the weightiest first.

    What was written of the other is left out once deeds have turned the feeling round.
    """
    known = relationship(character, other)
    if known is None:
        return []
    side = warmth(character, other)
    ranked = sorted(reversed(known.merits), key=lambda merit: (merit.worth * side < 0, -abs(merit.worth)))
    deeds = [merit.text for merit in ranked[:_MOST_REASONS]]
    written = [known.opinion] if known.opinion and known.tone in (0, side) else []
    return [*deeds, *written]


def feeling_facts(character: WorldObject, other: WorldObject) -> list[str]:
    """The stance with its chief cause, and then each reason, as statements about the character."""
    why, felt = reasons(character, other), stance(character, other)
    deeds = {merit.text for merit in merits(character, other) if merit.worth * warmth(character, other) > 0}
    if why and why[0] in deeds:
        felt = fill(character.world.text("text:stance.because"), {"stance": felt.rstrip("."), "why": why[0]})
    return [you_as(character.name, line) for line in (felt, *why)] if why else []


def feel(
    tx: Transaction,
    character: WorldObject,
    other: WorldObject,
    kind: str,
    *,
    event: Event | None = None,
    **values: object,
) -> None:
    """Count a deed of the other's toward the character's regard, and give its memory a valence.

    `values` fill the message `relationship.<kind>`. A deed worded like one already counted adds nothing,
    except a wrong. Without the `event` that the character witnessed, the message itself is remembered.
    """
    if character is other or not Thinker(character).uses_model:
        return
    words = one_line(fill(tx.world.text(f"text:relationship.{kind}"), {"name": other.name, **values}))
    worths, earlier = WORTH[kind], merits(character, other, kind)
    if worths[0] > 0 and any(merit.text == words for merit in earlier):
        return
    valence = max(-MOST_VALENCE, min(worths[0], MOST_VALENCE))
    if not (event and tx.colour(character, event, valence)):
        tx.remember(character, words, "felt", source=other.id, valence=valence)
    if Identity(character).locked:
        return
    # Past the last step, the newest deed takes the place and the worth of the oldest.
    replaced = earlier[0] if len(earlier) >= len(worths) else None
    worth = replaced.worth if replaced else worths[len(earlier)]
    tx.set(character, Society.relationships, with_merit(character, other, words, kind, worth, replaced))
