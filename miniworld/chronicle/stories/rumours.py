"""A rumour's path: a line whose substance someone who heard it says to someone who had not."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import chain, pairwise

from miniworld.chronicle.log.records import NOBODY, SPEECH, Record, Ref
from miniworld.chronicle.shapes import Hearer, Rumour, Sentence
from miniworld.chronicle.stories.lead import Lead
from miniworld.chronicle.teller import Teller, Value, brief, clock, quoted
from miniworld.language.words import gist
from miniworld.world.clock import timestamp

#: A retelling has half of the first line's stems, within these bounds, and two of them still side by side.
_LEAST_SHARED, _ENOUGH_SHARED = 3, 6
# Lines are looked up by stem, and each stem keeps so many. So small talk is soon forgotten, and news is not.
_LINES_A_STEM = 12
_MOST_TOLD, _MOST_DRAWN, _LONGEST_DRAWN = 3, 40, 120


@lru_cache(maxsize=32_768)
def _stems_of(word: str) -> tuple[str, ...]:
    return tuple(sorted(gist(word)))


def _stems(line: Record) -> Iterator[str]:
    """Go word by word, since words come again far more often than lines do."""
    return chain.from_iterable(map(_stems_of, line.words[:1000].split()))


@dataclass(slots=True, eq=False)
class _Thread:
    stems: frozenset[str]
    #: The lines that reached someone new.
    tellings: list[Record]
    #: Who had heard it, once it has been told twice, and the line from which each did.
    heard: dict[int, Record] = field(default_factory=dict)

    def knows(self, id: int) -> bool:
        return id in self.heard or id in self.tellings[0].witnesses

    def add(self, line: Record) -> None:
        if all(map(self.knows, line.witnesses)):
            return
        self.heard = self.heard or dict.fromkeys(self.tellings[0].witnesses, self.tellings[0])
        self.heard = dict.fromkeys(line.witnesses, line) | self.heard
        self.tellings.append(line)


def _threads(records: Sequence[Record]) -> list[_Thread]:
    holding: defaultdict[str, deque[_Thread]] = defaultdict(lambda: deque(maxlen=_LINES_A_STEM))
    retold: dict[_Thread, None] = {}
    for line in records:
        if line.kind not in SPEECH or len(line.witnesses) < 2:
            continue
        stems = frozenset(_stems(line)) - gist(line.actor.name) - gist(line.target.name)
        if len(stems) < _LEAST_SHARED:
            continue
        shared = Counter(chain.from_iterable([holding[stem] for stem in stems]))
        alike = [
            thread
            for thread, count in shared.items()
            if count > 1
            and thread.knows(line.actor.id)
            and len(thread.stems & stems) >= max(_LEAST_SHARED, min(len(thread.stems) / 2, _ENOUGH_SHARED))
            and not set(pairwise(_stems(line))).isdisjoint(pairwise(_stems(thread.tellings[0])))
        ]
        if alike:
            thread = min(alike, key=lambda each: (-len(each.stems & stems), each.tellings[0].event))
            thread.add(line)
            retold[thread] = None
        else:
            thread = _Thread(stems, [line])
        for stem in thread.stems:
            if not alike or thread not in holding[stem]:
                holding[stem].append(thread)
    return list(retold)


def rumour_stories(records: Sequence[Record], cast: Mapping[int, Ref]) -> Iterator[Lead]:
    for thread in _threads(records):
        origin = thread.tellings[0].actor
        if tellers := {line.actor.id for line in thread.tellings} - {origin.id}:
            worth = 2.5 + 1.5 * min(len(tellers), 4) + 0.3 * min(len(thread.heard), 12)
            yield Lead(
                "rumour", worth, thread.tellings, partial(_tell, thread, cast), partial(_draw, thread, cast)
            )


def _reached(thread: _Thread, line: Record, cast: Mapping[int, Ref]) -> list[Ref]:
    """List who first heard it from this line, beginning with whomever the line was for."""
    new = [
        cast[id] for id in line.witnesses if thread.heard[id] is line and id != line.actor.id and id in cast
    ]
    return sorted(new, key=lambda ref: ref.id != line.target.id)


def _tell(thread: _Thread, cast: Mapping[int, Ref], teller: Teller) -> Iterator[Sentence]:
    first, *later = thread.tellings
    yield teller.say("rumour.title", thread.tellings, whom=first.actor)
    key = "rumour.start" + (".whisper" if first.kind == "whisper" else ".aloud" * (first.target is NOBODY))
    yield teller.say(
        key, [first], who=first.actor, whom=first.target, room=first.room, quote=quoted(first.words)
    )
    passed = [line for line in later if line.actor != first.actor and _reached(thread, line, cast)]
    overhearing = [line.actor for line in passed[:1] if thread.heard[line.actor.id] is first]
    if overhearing and first.target not in (NOBODY, overhearing[0]):
        yield teller.say("rumour.overheard", [first, passed[0]], who=overhearing[0])
    for line in passed[:_MOST_TOLD]:
        hearers = teller.people(_reached(thread, line, cast), 3)
        is_quoted = line is passed[:_MOST_TOLD][-1] and line.words != first.words
        about: dict[str, Value] = {"room": line.room, "time": clock(line), "quote": quoted(line.words)}
        behind = [thread.heard[line.actor.id], line]
        yield teller.say(
            "rumour.passed" + ".quoted" * is_quoted, behind, who=line.actor, whom=hearers, **about
        )
    if len(later) > 1:
        count = teller.number(len(thread.heard) - 1)
        yield teller.say("rumour.reach", thread.tellings, count=count)


def _draw(thread: _Thread, cast: Mapping[int, Ref]) -> Rumour:
    first = thread.tellings[0]
    path: list[Hearer] = []
    waiting = [(first.actor, first, 0)]
    while waiting and len(path) < _MOST_DRAWN:
        person, source, depth = waiting.pop()
        path.append({"id": person.id, "name": brief(person.name), "depth": depth, "at": timestamp(source.at)})
        own = [line for line in thread.tellings if line.actor.id == person.id]
        waiting += reversed([(ref, line, depth + 1) for line in own for ref in _reached(thread, line, cast)])
    return {"words": brief(first.words, _LONGEST_DRAWN), "path": path}
