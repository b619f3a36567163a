"""A goal won or thwarted, with what its owner did on the way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from miniworld.chronicle.log.records import ACHIEVED, AIMED, ENDED, GAVE_UP, MADE, NOBODY, USE, VEXED, Record
from miniworld.chronicle.shapes import Sentence
from miniworld.chronicle.stories.lead import Lead, distinct, grouped
from miniworld.chronicle.teller import Teller, as_task, brief, clock, is_impersonal, quoted
from miniworld.language.words import gist

_STEPS = (USE, "give", "put", "unlock", "take", "drop")
_MOST_STEPS = 4
_LOOKS_BACK = 24
_WORTH_TIMING = 150


@dataclass
class _Attempt:
    start: Record | None
    steps: list[Record]
    setbacks: list[Record]
    end: Record

    @property
    def records(self) -> list[Record]:
        return [*filter(None, [self.start]), *self.steps, *self.setbacks, self.end]

    @property
    def colour(self) -> int:
        return sum(step.kind in (USE, "unlock", "give") for step in self.steps)


def _attempts(records: Sequence[Record], dropped_idly: str) -> Iterator[_Attempt]:
    begun: dict[tuple[int, str], Record] = {}
    deeds: dict[int, list[Record]] = {}
    for record in records:
        owner, kind = record.actor.id, record.kind
        if kind in _STEPS or kind in (VEXED, MADE, ENDED):
            deeds.setdefault(owner, []).append(record)
        elif kind == AIMED:
            begun[owner, record.words] = record
        elif kind in ("promise", "promise_kept"):
            deeds.pop(owner, None)  # What was done for a promise belongs to that story.
        elif kind in (ACHIEVED, GAVE_UP) and record.target is NOBODY:
            start = begun.pop((owner, record.words), None)
            if record.detail == dropped_idly:
                continue
            since = [
                each for each in deeds.pop(owner, [])[-_LOOKS_BACK:] if not start or each.entry > start.entry
            ]
            setbacks = [e for e in since if e.kind == VEXED and gist(e.thing.name) & gist(record.words)]
            yield _Attempt(
                start, _steps([each for each in since if each.kind != VEXED], record), setbacks, record
            )


def _steps(deeds: list[Record], end: Record) -> list[Record]:
    """Work back from the end: to what the goal names, to what made that, and to what went into it."""
    named, wanted = gist(end.words), set[int]()
    steps: list[Record] = []
    for entry, group in groupby(reversed(deeds), lambda deed: deed.entry):
        parts = list(group)
        bearing = (each for each in parts if each.kind != ENDED and each.thing is not NOBODY)
        if entry == end.entry or any(
            each.kind == "unlock" or each.thing.original in wanted or gist(each.thing.name) <= named
            for each in bearing
        ):
            wanted |= {each.thing.original for each in parts}
            steps += [each for each in parts if each.kind in _STEPS]
    steps = distinct(steps, lambda step: step.text)[::-1]
    # Picking things up is worth a mention only if there is little else.
    notable = [step for step in steps if step.kind not in ("take", "drop")]
    return (notable if len(notable) > 1 else steps)[-_MOST_STEPS:]


def _fates(records: Sequence[Record]) -> dict[int, list[Record]]:
    """By the entry that made a thing, find how somebody else used it up: the deed, the making, the end."""
    made: dict[int, Record] = {}
    deeds: dict[int, Record] = {}
    fates = {}
    for record in records:
        if record.kind == USE:
            deeds[record.actor.id] = record
        elif record.kind == MADE:
            made[record.thing.id] = record
        elif record.kind == ENDED and (making := made.pop(record.thing.id, None)):
            deed = deeds.get(record.actor.id)
            if deed and deed.entry == record.entry and making.actor != record.actor:
                fates[making.entry] = [deed, making, record]
    return fates


def goal_stories(records: Sequence[Record], dropped_idly: str) -> Iterator[Lead]:
    attempts, fates = _attempts(records, dropped_idly), _fates(records)
    for tries in grouped(attempts, lambda each: (each.end.actor.id, each.end.words)).values():
        won = [each for each in tries if each.end.kind == ACHIEVED]
        lost = [each for each in tries if each.end.kind == GAVE_UP]
        best = max(won or lost, key=lambda each: each.colour)
        worth = 4 * best.end.worth + 1.3 * best.colour + 0.5 * len(best.steps)
        worth += 3 * any(each.end.detail for each in lost) + bool(won and lost)
        found = (fates.get(step.entry) for step in reversed(best.steps))
        fate = next((each for each in found if each and each[0].entry > best.end.entry), [])
        told = [*best.records, *(each.end for each in tries), *fate]
        yield Lead(
            "goal" if won else "thwarted", worth + 2 * bool(fate), told, partial(_tell, best, won, lost, fate)
        )


def _tell(
    best: _Attempt, won: list[_Attempt], lost: list[_Attempt], fate: list[Record], teller: Teller
) -> Iterator[Sentence]:
    who, goal = best.end.actor, best.end.words
    task = as_task(goal)
    form = ("won" if won else "lost") + ("" if task else ".quoted")
    yield teller.say(f"goal.title.{form}", best.records, who=who, task=task, goal=quoted(goal.rstrip(".")))
    earlier = [each for each in lost if each.end.entry < best.end.entry] if won else []
    if earlier:
        yield _giving_up(teller, earlier[-1].end, "goal.setback")
    yield from teller.sights(best.steps)
    for setback in best.setbacks[-1:]:
        yield teller.say("goal.rival", [setback], who=who, rival=setback.target, thing=setback.thing)
    if not won:
        yield _giving_up(teller, best.end, "goal.lost")
        if len(lost) > 1:
            yield teller.say("goal.lost.again", (each.end for each in lost), times=teller.times(len(lost)))
        return
    ends = [each.end for each in won]
    if len(won) > 1:
        yield teller.say("goal.won.again", ends, who=who, times=teller.times(len(won)), time=clock(ends[-1]))
    elif best.start and best.end.at - best.start.at >= _WORTH_TIMING:
        lapse = teller.lapse(best.start, best.end)
        yield teller.say("goal.won.timed", [best.start, best.end], time=clock(best.end), lapse=lapse)
    elif earlier or best.setbacks or not best.steps or best.steps[-1].entry != best.end.entry:
        yield teller.say("goal.won", ends, time=clock(best.end))
    if fate:
        yield teller.using_up(fate[0], fate)
    if not earlier and lost and lost[-1].end.detail:
        yield _giving_up(teller, lost[-1].end, "goal.relapse")


def excuse_of(record: Record) -> str:
    return brief(record.detail) if is_impersonal(record.detail) else quoted(record.detail)


def _giving_up(teller: Teller, end: Record, key: str) -> Sentence:
    why = teller.phrase("because", why=excuse_of(end)) if end.detail else ""
    return teller.say(key, [end], who=end.actor, time=clock(end), why=why)
