"""A friendship or a feud: the deeds that moved two people's regard for each other."""

from collections.abc import Iterator, Sequence
from functools import partial

from miniworld.chronicle.log.records import FELT, Record
from miniworld.chronicle.shapes import Sentence
from miniworld.chronicle.stories.lead import Lead, grouped
from miniworld.chronicle.teller import Phrase, Possessive, Teller, as_task, quoted
from miniworld.world.regard import AMENDS, BROKEN_PROMISE, FAVOUR, GIFT, INSULT, KINDNESS, THEFT, THEFT_SEEN

_MOST_TOLD = 3
_PROMISES = {FAVOUR: "promise_kept", BROKEN_PROMISE: "promise_broken"}
_OF_THINGS, _OF_WORDS = (GIFT, THEFT, THEFT_SEEN, AMENDS), (INSULT, KINDNESS)


def _causes(felt: list[Record], records: Sequence[Record]) -> dict[Record, Record]:
    """Find the event behind each feeling. That of a promise is found by its entry."""
    wanted = {record.event for record in felt} - {0}
    events: dict[object, Record] = {}
    causes = {}
    for record in records:
        if record.kind == FELT:
            kind = _PROMISES.get(record.detail)
            cause = events.get((kind, record.target.id, record.actor.id) if kind else record.event)
            if cause and (cause.entry == record.entry or not kind):
                causes[record] = cause
        elif record.kind in _PROMISES.values():
            events[record.kind, record.actor.id, record.target.id] = record
        elif record.event in wanted:
            events.setdefault(record.event, record)
    return causes


def bond_stories(records: Sequence[Record]) -> Iterator[Lead]:
    felt = [record for record in records if record.kind == FELT]
    causes = _causes(felt, records)
    for moves in grouped(felt, lambda each: frozenset((each.actor.id, each.target.id))).values():
        warm, cold = sum(max(each.worth, 0) for each in moves), sum(max(-each.worth, 0) for each in moves)
        kinds = len({(each.actor.id, each.detail) for each in moves})
        worth = 1 + 0.5 * min(warm, 6) + 0.7 * min(cold, 7) + min(kinds, 3) + bool(warm and cold)
        behind = [*moves, *(causes[each] for each in moves if each in causes)]
        yield Lead("friendship" if warm > cold else "feud", worth, behind, partial(_tell, moves, causes))


def _tell(moves: list[Record], causes: dict[Record, Record], teller: Teller) -> Iterator[Sentence]:
    sides = [(sum(each.worth for each in own), own) for own in grouped(moves, lambda m: m.actor.id).values()]
    sides.sort(key=lambda side: -abs(side[0]))
    shift, (first, *_) = sides[0]
    who, whom = first.actor, first.target
    signs = {(total > 0) - (total < 0) for total, _ in sides}
    if len(signs) > 1 or not shift:
        yield teller.say("bond.title.mixed", moves, pair=teller.joined([who, whom]))
    else:
        key = f"bond.title.{'warm' if shift > 0 else 'cold'}{'.both' * (len(sides) > 1)}"
        yield teller.say(key, moves, who=who, whom=whom, pair=teller.joined([who, whom]))
    # A thing that was brought as promised counts twice, as a gift and as a favour, and is told once.
    apart = grouped(moves, lambda each: (each.entry, each.actor.id)).values()
    alike = list(
        grouped((together[-1] for together in apart), lambda each: (each.actor.id, each.detail)).values()
    )
    weightiest = sorted(alike, key=lambda group: -abs(sum(each.worth for each in group)))[:_MOST_TOLD]
    before: Record | None = None
    for group in sorted(weightiest, key=lambda group: group[0].entry):
        felt, cause = group[0], causes.get(group[0])
        link = "first" if before is None else "turn" if before.worth * felt.worth < 0 else "next"
        yield teller.say(f"bond.{link}", filter(None, [felt, cause]), what=_move(felt, cause, teller))
        before = felt
        if len(group) > 1:
            also = [*group, *(causes[each] for each in group if each in causes)]
            key = f"bond.again.{'warm' if group[0].worth > 0 else 'cold'}"
            if all(each.worth * group[0].worth > 0 for each in group):
                yield teller.say(
                    key, also, who=group[0].target, whom=group[0].actor, times=teller.times(len(group) - 1)
                )


def _move(felt: Record, cause: Record | None, teller: Teller) -> Phrase:
    feeler, doer, deed = felt.actor, felt.target, felt.detail
    if cause and deed in _OF_THINGS and cause.kind in ("give", "take"):
        thing, whose = teller.thing(cause), Possessive(feeler)
        return teller.phrase(f"bond.{deed}", who=doer, whom=feeler, whose=whose, thing=thing, room=cause.room)
    if cause and deed in _OF_WORDS and cause.words:
        return teller.phrase(f"bond.{deed}", who=feeler, whom=doer, quote=quoted(cause.words))
    if cause and deed in _PROMISES and (task := as_task(cause.words)):
        return teller.phrase(f"bond.{deed}", who=doer, whom=feeler, task=task)
    if deed in (*_PROMISES, *_OF_WORDS):
        return teller.phrase(f"bond.{deed}.plain", who=doer, whom=feeler)
    key = f"bond.other.{'warm' if felt.worth > 0 else 'cold'}"
    return teller.phrase(key, who=feeler, whom=doer, quote=quoted(felt.words))
