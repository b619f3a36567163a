"""The stories of one moment or one person: an ending, an upset, a gathering, a talk, or their doings."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, pairwise

from miniworld.chronicle.log.records import ATTENDED, NEWS, NOBODY, SPEECH, Record
from miniworld.chronicle.log.scribe import SIGHTS
from miniworld.chronicle.shapes import Sentence
from miniworld.chronicle.stories.lead import Lead, distinct, grouped
from miniworld.chronicle.teller import Possessive, Teller, Value, brief, clock, quoted
from miniworld.language.words import gist

#: World seconds after which a line is no longer part of what went before.
_LULL = 90
_GATHERS_WITHIN = 3600
_LOOKS_ON = 30
_MOST_SIGHTS, _MOST_MESSAGES = 3, 3


def scene_stories(records: Sequence[Record], you: int | None) -> Iterator[Lead]:
    for record in records:
        if record.kind in ("won", "lost"):
            yield Lead("ending", 12, [record], partial(_tell_ending, record))
    yield from _happenings(records)
    attending = (record for record in records if record.kind == ATTENDED)
    for guests in grouped(attending, lambda each: (each.room.id, each.at // _GATHERS_WITHIN)).values():
        if len(guests := distinct(guests, lambda each: each.actor.id)) > 1:
            yield Lead("gathering", 4 + 0.5 * min(len(guests), 10), guests, partial(_tell_gathering, guests))
    yield from _talks(records, you)
    seen = (record for record in records if record.kind in SIGHTS and _is_a_deed(record))
    for deeds in grouped(seen, lambda each: each.actor.id).values():
        # The rarest deeds say the most.
        alike = sorted(grouped(deeds, lambda each: each.text).values(), key=len)[:_MOST_SIGHTS]
        told = sorted((group[0] for group in alike), key=lambda each: each.entry)
        yield Lead("doings", 1.6 + 0.6 * len(told), told, partial(_tell_doings, told))


def _is_a_deed(record: Record) -> bool:
    """A gesture that speaks of others is its actor's word, and no fact."""
    return bool(record.text) and (record.kind != "emote" or record.text.startswith(record.actor.name))


def _tell_ending(record: Record, teller: Teller) -> Iterator[Sentence]:
    yield teller.say(f"ending.title.{record.kind}", [record], who=record.actor)
    yield teller.say("ending.when", [record], room=record.room, time=clock(record))


def _happenings(records: Sequence[Record]) -> Iterator[Lead]:
    placed = ((index, record) for index, record in enumerate(records) if record.kind == NEWS)
    for alike in grouped(placed, lambda pair: pair[1].text).values():
        index, first = alike[0]
        rooms = {record.room.id for _, record in alike if record.at == first.at}
        after = (
            each for each in records[index : index + _LOOKS_ON + len(rooms)] if each.at - first.at <= _LULL
        )
        line = next((each for each in after if each.kind == "say" and each.room.id in rooms), None)
        # What a timer says again and again is the weather, and no news.
        worth = 7.5 / len({record.at for _, record in alike})
        yield Lead("happening", worth, [first], partial(_tell_happening, first, len(rooms), line))


def _tell_happening(news: Record, rooms: int, line: Record | None, teller: Teller) -> Iterator[Sentence]:
    yield teller.say(
        "happening.title" + ".everywhere" * (rooms > 1), [news], room=news.room, time=clock(news)
    )
    yield teller.sentence([{"text": brief(news.text)}], [news])
    if line:
        yield teller.say("happening.remark", [news, line], who=line.actor, quote=quoted(line.words))


def _tell_gathering(guests: list[Record], teller: Teller) -> Iterator[Sentence]:
    yield teller.say("gathering.title", guests, room=guests[0].room)
    people, count = teller.people([guest.actor for guest in guests], 5), teller.number(len(guests))
    yield teller.say("gathering.guests", guests, people=people, count=count, time=clock(guests[0]))


def _talks(records: Sequence[Record], you: int | None) -> Iterator[Lead]:
    addressed = (each for each in records if each.kind in SPEECH and each.target is not NOBODY)
    for lines in grouped(addressed, lambda each: frozenset((each.actor.id, each.target.id))).values():
        spells: list[list[Record]] = []
        for line in lines:
            if not spells or line.at - spells[-1][-1].at > _LULL or line.room != spells[-1][-1].room:
                spells.append([])
            spells[-1].append(line)
        mutual = [spell for spell in spells if any(line.actor.id != spell[0].actor.id for line in spell)]
        if talk := max(mutual, key=len, default=None):
            worth = 1.8 + 0.2 * min(len(talk), 8) + 2 * any(line.kind == "whisper" for line in talk)
            yield Lead("talk", worth, talk, partial(_tell_talk, talk))
        if unanswered := list(islice(_since_speaking(lines, you), _MOST_MESSAGES))[::-1]:
            yield Lead("message", 5, unanswered, partial(_tell_messages, unanswered))


def _since_speaking(lines: list[Record], you: int | None) -> Iterator[Record]:
    for line in reversed(lines):
        if line.target.id != you:
            return
        yield line


def _line(key: str, line: Record, teller: Teller) -> Sentence:
    about: dict[str, Value] = {
        "whom": line.target,
        "room": line.room,
        "time": clock(line),
        "quote": quoted(line.words),
    }
    return teller.say("talk.whisper" if line.kind == "whisper" else key, [line], who=line.actor, **about)


def _tell_talk(talk: list[Record], teller: Teller) -> Iterator[Sentence]:
    def aptness(pair: tuple[Record, Record]) -> tuple[bool, bool]:
        """An answer comes soon, and takes up a word or two without being an echo."""
        line, answer = pair
        shared = gist(line.words) & gist(answer.words) - gist(f"{line.actor.name} {answer.actor.name}")
        return answer.at - line.at <= _LULL / 3, 0 < len(shared) <= 3

    line, answer = max(
        ((one, next) for one, next in pairwise(talk) if one.actor.id != next.actor.id), key=aptness
    )
    yield teller.say("talk.title", talk, pair=teller.joined([line.actor, line.target]), room=line.room)
    yield _line("talk.line", line, teller)
    yield _line("talk.answer" if all(aptness((line, answer))) else "talk.next", answer, teller)


def _tell_messages(lines: list[Record], teller: Teller) -> Iterator[Sentence]:
    yield teller.say("message.title", lines, who=lines[0].actor)
    yield from (_line("message.line", line, teller) for line in lines)


def _tell_doings(deeds: list[Record], teller: Teller) -> Iterator[Sentence]:
    who = deeds[0].actor
    yield teller.say("doings.title", deeds, who=who, whose=Possessive(who))
    yield from teller.sights(deeds)
