"""A thing's journey from hand to hand, or back and forth between two who each want it elsewhere."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise

from miniworld.chronicle.log.records import ENDED, MADE, MOVES, NOBODY, USE, VEXED, Record, Ref
from miniworld.chronicle.shapes import Sentence
from miniworld.chronicle.stories.lead import Lead
from miniworld.chronicle.teller import Teller, Value, clock

_TOUCHES = frozenset((*MOVES, MADE, ENDED, VEXED))
_MOST_LEGS = 4
_TUG_FROM = 3

#: What one person did with the thing while it was theirs.
_Leg = list[Record]


def _legs(trail: list[Record]) -> list[_Leg]:
    """Of a long spell in one person's hands, only how it began and how it ended are kept."""
    spells = (list(spell) for _, spell in groupby(trail, lambda record: record.actor.id))
    return [spell if len(spell) < 3 else [spell[0], spell[-1]] for spell in spells]


def _lives(records: Sequence[Record]) -> Iterator[list[Record]]:
    """Yield all that befell each thing. One that is made again is another."""
    lives: dict[int, list[Record]] = {}
    for record in records:
        if record.kind in _TOUCHES and not record.thing.is_stack:
            if record.kind == MADE and record.thing.id in lives:
                yield lives.pop(record.thing.id)
            lives.setdefault(record.thing.id, []).append(record)
    yield from lives.values()


def journey_stories(records: Sequence[Record]) -> Iterator[Lead]:
    uses = {(each.entry, each.actor.id): each for each in records if each.kind == USE}
    for touches in _lives(records):
        trail = [
            each
            for each in touches
            if each.kind in MOVES or (each.kind != VEXED and (each.entry, each.actor.id) in uses)
        ]
        legs = _legs(trail)
        if len(legs) < 2 and not any(each.kind == "give" for each in trail):
            continue
        vexed = [each for each in touches if each.kind == VEXED]
        turns = Counter(frozenset((one[0].actor.id, next[0].actor.id)) for one, next in pairwise(legs))
        pair, swaps = turns.most_common(1)[0] if turns else (frozenset(), 0)
        between = [leg for leg in legs if leg[0].actor.id in pair]
        if swaps >= _TUG_FROM or _is_contested(between):
            worth = 2 + 0.4 * min(swaps, 6) + bool(vexed) + 4 * _is_contested(between)
            yield Lead("tug", worth, touches, partial(_tell_tug, between, trail, vexed, uses))
        else:
            hands = len({id for each in trail for id in (each.actor.id, each.target.id)} - {NOBODY.id})
            kinds = {each.kind for each in trail}
            worth = (
                0.9 * min(hands, 6)
                + 0.6 * bool(kinds & {"give", "put"})
                + bool(vexed)
                + (MADE in kinds)
                + 2.5 * (ENDED in kinds and len(legs) > 1)
            )
            behind = [*touches, *(uses[e.entry, e.actor.id] for e in trail if e.kind in (MADE, ENDED))]
            yield Lead("journey", worth, behind, partial(_tell_journey, legs, vexed, uses))


def _is_contested(legs: list[_Leg]) -> bool:
    """Tell whether one of two keeps taking it out of where the other has put it."""
    undone = (
        one[-1].kind == "put" and next[0].kind == "take" and next[0].other == one[-1].other
        for one, next in pairwise(legs)
        if one[0].actor != next[0].actor
    )
    return sum(undone) > 1


def _leg(
    leg: _Leg, is_first: bool, uses: dict[tuple[int, int], Record], teller: Teller, *, by_name: bool = False
) -> Iterator[Sentence]:
    """Tell what a rule made or used up in the rule's own words, and the rest in one sentence."""
    thing, who = leg[0].thing, leg[0].actor
    moves = [each for each in leg if each.kind in MOVES]
    if leg[0].kind == MADE:
        yield from teller.sights([uses[leg[0].entry, who.id], *moves], also=[leg[0]])
    elif moves:
        it = teller.pronoun(thing)
        names: list[Value] = [thing if is_first or by_name else it, it]
        # A time that is stated holds for the first move alone.
        worded = [teller.move(move, name) for move, name in zip(moves, names, strict=False)]
        deeds = teller.joined(worded, "list" if is_first else "deeds")
        yield teller.say(
            "leg.first" if is_first else "leg", moves, who=who, deeds=deeds, time=clock(moves[0])
        )
    if leg[-1].kind == ENDED:
        yield teller.using_up(uses[leg[-1].entry, who.id], leg[-1:])


def _vexation(vexed: list[Record], teller: Teller) -> Iterator[Sentence]:
    for first in vexed[:1]:
        it = teller.pronoun(first.thing)
        yield teller.say(
            "journey.vexed", [first], who=first.actor, whom=first.target, it=it, time=clock(first)
        )


def _tell_journey(
    legs: list[_Leg], vexed: list[Record], uses: dict[tuple[int, int], Record], teller: Teller
) -> Iterator[Sentence]:
    trail = [record for leg in legs for record in leg]
    thing = trail[-1].thing
    hands: list[Ref] = [
        *{ref.id: ref for e in trail for ref in (e.actor, e.target) if ref is not NOBODY}.values()
    ]
    if trail[0].kind == MADE and trail[-1].kind == ENDED:
        yield teller.say("journey.title.life", trail, thing=thing)
    elif len(legs) <= len(hands) == 2 and [each.target for each in trail if each.kind == "give"] == [
        hands[1]
    ]:
        yield teller.say("journey.title.pair", trail, thing=thing, giver=hands[0], whom=hands[1])
    else:
        yield teller.say("journey.title", trail, thing=thing, count=teller.number(len(hands)))
    told = legs if len(legs) <= _MOST_LEGS else [*legs[: _MOST_LEGS - 1], legs[-1]]
    for index, leg in enumerate(told):
        yield from _leg(leg, index == 0, uses, teller, by_name=index > 0 and told[index - 1][-1].kind == MADE)
        if leg[-1].kind != ENDED:
            yield from _vexation([each for each in vexed[:1] if each.entry == leg[0].entry], teller)


def _tell_tug(
    legs: list[_Leg],
    trail: list[Record],
    vexed: list[Record],
    uses: dict[tuple[int, int], Record],
    teller: Teller,
) -> Iterator[Sentence]:
    thing = legs[0][0].thing
    start = next(index for index, (one, next) in enumerate(pairwise(legs)) if one[0].actor != next[0].actor)
    # It reads best from a leg that leaves the thing somewhere.
    start += (
        legs[start][-1].kind != "put" == legs[start + 1][-1].kind
        and legs[start + 2][0].actor != legs[start + 1][0].actor
    )
    first, second = legs[start], legs[start + 1]
    one, other = first[0].actor, second[0].actor
    behind = [record for leg in legs for record in leg]
    key = "tug.title" if _is_contested(legs) else "tug.title.shared"
    yield teller.say(key, behind, thing=thing, pair=teller.joined([one, other]))
    yield from _leg(first, True, uses, teller)
    yield from _leg(second, False, uses, teller)
    takings = [
        [each for each in trail if each.kind == "take" and each.actor.id == ref.id] for ref in (one, other)
    ]
    if all(takings) and sum(map(len, takings)) > _TUG_FROM:
        counts = {"times": teller.times(len(takings[0])), "more": teller.times(len(takings[1]))}
        key = "tug.even" if len(takings[0]) == len(takings[1]) else "tug.score"
        it = teller.pronoun(thing)
        yield teller.say(key, [*takings[0], *takings[1]], who=one, whom=other, it=it, **counts)
    yield from _vexation([each for each in vexed if {each.actor, each.target} == {one, other}], teller)
    if (last := trail[-1]).kind in MOVES and last not in second:
        deed = teller.move(last, teller.pronoun(thing))
        yield teller.say("tug.last", [last], who=last.actor, deed=deed, time=clock(last))
