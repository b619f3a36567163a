"""Fills the chronicle's templates, so that each sentence keeps the records that it rests on."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from miniworld.chronicle.log.records import MOVES, NOBODY, Record, Ref
from miniworld.chronicle.shapes import Part, Sentence, Source
from miniworld.language import lexicon
from miniworld.language.grammar import tagged
from miniworld.language.words import sentence_ends
from miniworld.world.clock import timestamp, to_datetime
from miniworld.world.fields import ITEM, ROOM
from miniworld.world.goods import opening, with_article
from miniworld.world.text import clean, one_line, with_inner_quotes

_SLOT = re.compile(r"\{(\w+)\}|\[([^][|]*)\|([^][|]*)\]")
_WORDINGS = " // "
_FIRST_OR_SECOND_PERSON = re.compile(r"\b(?:I|[Mm]y|me|[Yy]our?|[Ww]e|our)\b")
_MOST_SOURCES, _MOST_HEARERS = 20, 12
_LONGEST_QUOTE, _LONGEST_TEXT = 160, 400
_LINKING = ("of", "in", "on", "with", "for")


class Possessive(NamedTuple):
    of: Ref


Phrase = list[Part]
Value = str | Ref | Possessive | Phrase


def brief(text: str, most: int = _LONGEST_TEXT) -> str:
    """Put it on one line, and cut it after a whole sentence if it can be."""
    text = one_line(clean(text)).strip()
    if len(text) <= most:
        return text
    whole = [end for end in sentence_ends(text[: most + 1]) if end > most // 4]
    return f"{text[: whole[-1]]} …" if whole else f"{text[:most].rsplit(' ', 1)[0].rstrip(',;:')}…"


def quoted(words: str) -> str:
    return f"“{with_inner_quotes(brief(words, _LONGEST_QUOTE))}”"


def clock(record: Record) -> str:
    return f"{to_datetime(record.at):%H:%M}"


def is_impersonal(words: str) -> bool:
    """Tell whether someone's own words can stand outside quotation marks."""
    return not _FIRST_OR_SECOND_PERSON.search(words) and '"' not in words


def as_task(goal: str) -> str:
    """Give a goal as what follows "to", or nothing if it cannot be."""
    goal = brief(goal).rstrip(".!")
    first = tagged(goal)[0].word if goal else ""
    is_plain = is_impersonal(goal) and not sentence_ends(goal) and len(goal) <= _LONGEST_QUOTE
    return goal[0].lower() + goal[1:] if is_plain and (first == "be" or lexicon.is_base(first)) else ""


class Teller:
    """Tells one account. It takes each template's wordings in turn, so that neighbours differ."""

    def __init__(self, text: Callable[[str], str], you: int | None, cast: Mapping[int, Ref]) -> None:
        self.text, self.you, self.cast = text, you, cast
        self._used: Counter[str] = Counter()

    def phrase(self, key: str, **values: Value) -> Phrase:
        """Fill `chronicle.<key>`. In it, `[takes|take]` agrees with `who`."""
        wordings = self.text(f"text:chronicle.{key}").split(_WORDINGS)
        template = wordings[self._used[key] % len(wordings)]
        self._used[key] += 1
        who = values.get("who")
        is_you = isinstance(who, Ref) and who.id == self.you
        parts: Phrase = []
        at = 0
        for slot in _SLOT.finditer(template):
            filling = values.get(slot[1], slot[0]) if slot[1] else slot[3] if is_you else slot[2]
            parts += [{"text": template[at : slot.start()]}, *self._parts(filling)]
            at = slot.end()
        return [part for part in [*parts, Part(text=template[at:])] if part["text"]]

    def say(self, key: str, records: Iterable[Record], **values: Value) -> Sentence:
        return self.sentence(self.phrase(key, **values), records)

    def words(self, key: str, **values: Value) -> str:
        return "".join(part["text"] for part in self.phrase(key, **values))

    def sentence(self, phrase: Phrase, records: Iterable[Record]) -> Sentence:
        parts: Phrase = []
        for part in phrase:
            if parts and "id" not in part and "id" not in parts[-1]:
                parts[-1] = {"text": parts[-1]["text"] + part["text"]}
            else:
                parts.append(part)
        if parts and not ("id" in parts[0] and parts[0]["type"] not in (ITEM, ROOM)):
            parts[0] = {**parts[0], "text": opening(parts[0]["text"])}
        behind = sorted(dict.fromkeys(records), key=lambda record: record.entry)
        # The last is kept, since a sentence often tells how things ended.
        shown = behind if len(behind) <= _MOST_SOURCES else [*behind[: _MOST_SOURCES - 1], behind[-1]]
        return {
            "text": "".join(part["text"] for part in parts),
            "parts": parts,
            "events": [self._source(record) for record in shown],
            "more": len(behind) - len(shown),
        }

    def _parts(self, value: Value) -> Phrase:
        if isinstance(value, str):
            return [{"text": value}]
        if isinstance(value, Possessive):
            is_yours = value.of.id == self.you
            return self.phrase("your") if is_yours else self.phrase("possessive", name=value.of)
        if not isinstance(value, Ref):
            return value
        if value.id == self.you:
            return self.phrase("you")
        if value is NOBODY:
            return self.phrase("unknown")
        name = brief(value.name, _LONGEST_QUOTE)
        if value.type in (ITEM, ROOM):
            name = with_article(name) if value.type == ITEM else name
            name = re.sub(r"^(?:The|An?) ", lambda article: article[0].lower(), name)
        return [{"text": name, "id": value.original, "type": value.type}]

    def _source(self, record: Record) -> Source:
        names = {key: getattr(record, key).name for key in ("actor", "target", "thing")}
        parts = {"words": record.words, "detail": record.detail, "worth": f"{record.worth:+}"}
        key = f"source.{record.kind}{'.why' * (record.kind == 'gave_up' and bool(record.detail))}"
        text = brief(record.text or self.words(key, **names, **parts))
        parties = (record.actor.id, record.target.id)
        hearers = [self.cast[id] for id in record.witnesses if id not in parties and id in self.cast]
        if record.kind == "say" and hearers:
            text = self.words("source.heard", text=text, people=self.people(hearers, _MOST_HEARERS))
        return {
            "entry": record.entry,
            "at": timestamp(record.at),
            "room": brief(record.room.name),
            "text": text,
        }

    def joined(self, values: Sequence[Value], key: str = "list") -> Phrase:
        """Join them as `a, b and c`."""
        if len(values) < 2:
            return self._parts(values[0]) if values else []
        rest = self._parts(values[0])
        for value in values[1:-1]:
            rest = self.phrase(f"{key}.more", first=rest, second=value)
        return self.phrase(key, first=rest, second=values[-1])

    def people(self, refs: Sequence[Ref], most: int = 4) -> Phrase:
        if len(refs) <= most:
            return self.joined(refs)
        return self.joined(
            [*refs[: most - 1], self.phrase("others", count=self.number(len(refs) - most + 1))]
        )

    def number(self, count: int) -> str:
        spelt = self.text("text:chronicle.numbers").split(", ")
        return spelt[count - 1] if 0 < count <= len(spelt) else f"{count:,}"

    def times(self, count: int) -> str:
        key = {1: "times.once", 2: "times.twice"}.get(count, "times")
        return self.words(key, count=self.number(count))

    def lapse(self, first: Record, last: Record) -> str:
        minutes = round((last.at - first.at) / 60)
        if last.at - first.at < 60:
            return self.words("lapse.moment")
        if minutes == 1:
            return self.words("lapse.minute")
        if minutes < 120:
            return self.words("lapse.minutes", count=self.number(minutes))
        return self.words("lapse.hours", count=self.number(round(minutes / 60)))

    def thing(self, record: Record) -> Value:
        if record.amount > 1:
            name = f"{record.amount:,} {lexicon.plural(brief(record.thing.name, _LONGEST_QUOTE))}"
            return [Part(text=name, id=record.thing.original, type=ITEM)]
        return record.thing

    def pronoun(self, thing: Ref) -> str:
        words = thing.name.casefold().split()
        head = next((word for word, after in zip(words, words[1:], strict=False) if after in _LINKING), None)
        head = head or "".join(words[-1:])
        lemmas = lexicon.lemmas(head, "noun")
        is_many = head not in lemmas if lemmas else bool(re.search(r"[^sui]s$", head))
        return self.words("them" if is_many else "it")

    def move(self, record: Record, thing: Value) -> Phrase:
        """Word a taking, giving or putting, without its subject."""
        key = "take.from" if record.kind == "take" and record.other is not NOBODY else record.kind
        about = {"box": record.other, "whom": record.target, "room": record.room}
        return self.phrase(f"move.{key}", who=record.actor, thing=thing, **about)

    def sights(self, records: Sequence[Record], also: Sequence[Record] = ()) -> Iterator[Sentence]:
        """Tell deeds in their witnesses' words, joining short ones. The first rests on `also` as well."""
        runs: list[list[Record]] = []
        for record in records:
            last = runs[-1][-1] if runs and record.actor.id != self.you else None
            if last and last.actor == record.actor and _predicate(record) and _runs_on(last):
                runs[-1].append(record)
            else:
                runs.append([record])
        for run in runs:
            yield self.sentence(self._run(run), [*run, *also] if run is runs[0] else run)

    def using_up(self, deed: Record, also: Sequence[Record]) -> Sentence:
        """Tell the deed that was the end of a thing, with its time if the words allow one in front."""
        words, behind = self._run([deed]), [deed, *also]
        if "id" in words[0]:
            return self.say("leg.end", behind, what=words, time=clock(deed))
        return self.sentence(words, behind)

    def _run(self, run: list[Record]) -> Phrase:
        first, actor = run[0], run[0].actor
        if actor.id == self.you and first.kind in MOVES:
            return self.phrase("leg.first", who=actor, deeds=self.move(first, self.thing(first)))
        if not _predicate(first):
            return [{"text": brief(first.text)}]
        deeds = [*(_predicate(record)[:-1] for record in run[:-1]), _predicate(run[-1])]
        key = "deeds.long" if any("," in deed or " and " in deed for deed in deeds[:-1]) else "deeds"
        name = Part(text=brief(actor.name), id=actor.original, type=actor.type)
        return [name, {"text": " "}, *self.joined(list(map(_with_names, deeds, run)), key)]


def _predicate(record: Record) -> str:
    text, name = brief(record.text), f"{record.actor.name} "
    return text.removeprefix(name) if text.startswith(name) and record.actor is not NOBODY else ""


def _with_names(text: str, record: Record) -> Phrase:
    """Mark where a deed's words spell out the name of something that it is about."""
    refs = {ref.name: ref for ref in (record.thing, record.other, record.target) if ref is not NOBODY}
    names = "|".join(map(re.escape, sorted(refs, key=len, reverse=True))) or "(?!)"
    return [
        Part(text=piece, id=refs[piece].original, type=refs[piece].type) if index % 2 else Part(text=piece)
        for index, piece in enumerate(re.split(rf"\b({names})\b", text))
    ]


def _runs_on(record: Record) -> bool:
    deed = _predicate(record)
    return deed.endswith(".") and not sentence_ends(deed)
