"""A promise kept, broken or still open, and a favour refused."""

from collections.abc import Iterator, Sequence
from functools import partial

from miniworld.chronicle.log.records import FELT, GAVE_UP, NOBODY, USE, Record
from miniworld.chronicle.shapes import Sentence
from miniworld.chronicle.stories.goals import excuse_of
from miniworld.chronicle.stories.lead import Lead, distinct, grouped
from miniworld.chronicle.teller import Teller, Value, as_task, brief, clock, quoted
from miniworld.world.regard import BROKEN_PROMISE, FAVOUR
from miniworld.world.wishes import WishKind

_WORTH = {"promise": 2.8, "promise_kept": 5.5, "promise_broken": 8.0, "promise_released": 0.0, "decline": 4.0}
_ENDS = ("promise_kept", "promise_broken", "promise_released")
_FELT_AS = {"promise_kept": FAVOUR, "promise_broken": BROKEN_PROMISE}
_OF_THINGS = (WishKind.HAVE, WishKind.BRING, WishKind.PUT, WishKind.USE)
_OF_PLACES = (WishKind.BE, WishKind.WAIT, WishKind.FOLLOW)
_MOST_STEPS, _MOST_THINGS = 2, 4
#: World seconds within which a line or a request is taken to be what was answered.
_ANSWERED_WITHIN = 90

#: Its records in order: perhaps a request, then the promise or the refusal, and what came of it.
_Affair = list[Record]


def _affairs(records: Sequence[Record]) -> list[_Affair]:
    affairs: list[_Affair] = []
    asked: dict[tuple[int, int], Record] = {}
    pending: dict[int, dict[tuple[int, str], _Affair]] = {}
    closed: dict[tuple[int, int], _Affair] = {}
    for record in records:
        kind, actor, target = record.kind, record.actor.id, record.target.id
        if kind == "request":
            asked[target, actor] = record
        elif kind in ("promise", "decline"):
            request = asked.pop((actor, target), None)
            is_answer = (
                request and request.thing == record.thing and record.at - request.at <= _ANSWERED_WITHIN
            )
            affairs.append([request, record] if request and is_answer else [record])
            if kind == "promise":
                pending.setdefault(actor, {})[target, record.words] = affairs[-1]
        elif kind in _ENDS:
            if (affair := pending.get(actor, {}).pop((target, record.words), None)) is None:
                affairs.append(affair := [])
            affair.append(record)
            closed[actor, target] = affair
        elif kind in (USE, "give", "put", "unlock"):
            for affair in pending.get(actor, {}).values():
                if kind in (USE, "unlock") or record.thing.original == affair[0].thing.original:
                    affair.append(record)
        elif kind == GAVE_UP and (actor, target) in closed:
            closed[actor, target].append(record)
        elif kind == FELT and (target, actor) in closed:
            is_about_it = record.detail == _FELT_AS.get(_outcome(closed[target, actor]).kind)
            if is_about_it:
                closed.pop((target, actor)).append(record)
    return affairs


def _outcome(affair: _Affair) -> Record:
    return next(record for record in reversed(affair) if record.kind in _WORTH)


def _is_withheld(end: Record) -> bool:
    """Tell whether it is a refusal to bring the asker something. Those between two people make one story."""
    return end.detail == WishKind.BRING and end.other == end.target and end.thing is not NOBODY


def promise_stories(records: Sequence[Record]) -> Iterator[Lead]:
    def likeness(affair: _Affair) -> tuple[object, ...]:
        end = _outcome(affair)
        thing = None if _is_withheld(end) else end.thing.original
        return end.kind, end.actor.id, end.target.id, end.words, end.detail, thing

    for alike in grouped(_affairs(records), likeness).values():
        end = _outcome(alike[0])
        if end.words or end.kind == "decline":
            worth = _WORTH[end.kind] * (1 + 0.15 * min(len(alike) - 1, 3))
            tell = _tell_refusal if end.kind == "decline" else _tell_promise
            ends = [_outcome(affair) for affair in alike]
            yield Lead(end.kind, worth, [*alike[0], *ends[1:]], partial(tell, alike[0], ends))


def _tell_promise(affair: _Affair, ends: list[Record], teller: Teller) -> Iterator[Sentence]:
    end, found = ends[0], {record.kind: record for record in affair}
    who, whom, made = end.actor, end.target, found.get("promise")
    is_handing_over = end.thing is not NOBODY and end.other == whom and "request" in found
    task: Value = as_task(end.words) or teller.phrase("promise.quoted", goal=quoted(end.words.rstrip(".")))
    yield teller.say(f"{end.kind}.title", [end], who=who, whom=whom)
    if made and is_handing_over:
        request = found["request"]
        yield teller.say(
            "promise.asked", [request], who=whom, whom=who, thing=teller.thing(request), room=request.room
        )
        yield teller.say("promise.agreed", [made], who=who)
    elif made:
        yield teller.say("promise.made", [made], who=who, task=task, room=made.room, time=clock(made))
    else:
        yield teller.say("promise.earlier", [end], task=task)
    if end is made:
        return
    steps = distinct(
        (each for each in affair if each.kind in (USE, "give", "put", "unlock")), lambda s: s.text
    )
    yield from teller.sights([] if is_handing_over else steps[-_MOST_STEPS:])
    form = ".timed" if made else ""
    lapse = teller.lapse(made or end, end)
    excuse = found.get(GAVE_UP)
    why = teller.phrase("because", why=excuse_of(excuse)) if excuse else ""
    yield teller.say(
        end.kind + form, filter(None, [made, end, excuse]), who=who, time=clock(end), lapse=lapse, why=why
    )
    if felt := found.get(FELT):
        yield teller.say(
            "promise.pleased" if felt.worth > 0 else "promise.blamed", [felt], who=whom, whom=who
        )
    if len(ends) > 1:
        yield teller.say("promise.again", ends, times=teller.times(len(ends)))


def _tell_refusal(affair: _Affair, ends: list[Record], teller: Teller) -> Iterator[Sentence]:
    end, request = ends[0], affair[0] if len(affair) > 1 else None
    who, whom = end.actor, end.target
    form = "" if end.detail else ".unable"
    yield teller.say(f"decline.title{form}", [end], who=who, whom=whom)
    things = distinct(ends, lambda each: each.thing.original)[:_MOST_THINGS]
    if _is_withheld(end) and (len(things) > 1 or not request):
        wanted = teller.joined([teller.thing(each) for each in things])
        yield teller.say("decline.things", things, who=who, whom=whom, things=wanted)
    elif request:
        yield teller.say(
            "promise.asked", [request], who=whom, whom=who, thing=teller.thing(request), room=request.room
        )
        yield teller.say(f"decline.answer{form}", [end], who=who)
    elif end.detail in _OF_PLACES or (end.detail in _OF_THINGS and end.thing is not NOBODY):
        task = teller.phrase(
            f"task.{end.detail}", thing=teller.thing(end), other=end.other, verb=brief(end.words)
        )
        yield teller.say("decline.task", [end], who=who, whom=whom, task=task, room=end.room)
    else:
        yield teller.say(f"decline.favour{form}", [end], who=who, whom=whom, room=end.room, time=clock(end))
    if len(ends) > 1 and len(things) == 1:
        yield teller.say("promise.again", ends, times=teller.times(len(ends)))
