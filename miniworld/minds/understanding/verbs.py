"""Finds the verb, of a rule or built in, that some words ask for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from miniworld.language import lexicon
from miniworld.language.words import plain_words, stems
from miniworld.minds.understanding.phrases import noun_phrase
from miniworld.minds.understanding.referents import Referents
from miniworld.rules.book import book_of
from miniworld.rules.reading.phrases import IT, PERSON, THING, WORDS
from miniworld.rules.wiring.verbs import phrases_of
from miniworld.world.components.item import LIDLESS, Item
from miniworld.world.objects import WorldObject

_ON_LIDS = (("open",), ("close", "shut"), ("lock",), ("unlock",))
_ON_ANYTHING = (("examine", "inspect"), ("read",))
_GETTING = {"get", "take", "give", "fetch", "bring", "find", "pick", "buy"}
#: These ask for whatever a thing is for.
_VAGUE = {"use", "work", "operate", "activate", "start", "try"}
#: A verb this alike is a synonym.
_SYNONYM = 0.6
#: A whole wording this alike will do, though it names its object otherwise.
_ALIKE = 0.8


class Verb(NamedTuple):
    word: str
    #: None for a verb of the world itself.
    holder: WorldObject | None
    #: Its first word in each way to type it, and those ways in full.
    synonyms: tuple[str, ...]
    wordings: tuple[str, ...] = ()
    takes_any_object: bool = False


def _of_rules(referents: Referents) -> Iterator[Verb]:
    world = referents.world
    book = book_of(world)
    for holder in dict.fromkeys([*referents.things, *referents.rooms, *referents.people, world.root]):
        for rule in book.rules_of(holder, "verb"):
            if rule.trigger.mistake:
                continue
            phrases, blanks = phrases_of(rule), {IT: holder.name, THING: "", PERSON: "", WORDS: ""}
            yield Verb(
                phrases[0].verb,
                None if holder is world.root else holder,
                tuple(phrase.verb for phrase in phrases),
                tuple(" ".join([p.verb, *(blanks.get(part, part) for part in p.parts)]) for p in phrases),
                any({THING, PERSON, WORDS} & {*phrase.parts} for phrase in phrases),
            )


def own_verb(thing: WorldObject, word: str) -> str:
    """Give the verb of the thing's rules that `word` types, unless it is the usual way to get a thing."""
    wordings = (phrases_of(rule) for rule in book_of(thing.world).rules_of(thing, "verb"))
    own = (phrases[0].verb for phrases in wordings if any(phrase.verb == word for phrase in phrases))
    return "" if word in _GETTING else next(own, "")


def _built_in(thing: WorldObject) -> list[Verb]:
    has_lid = Item(thing).container not in ("", LIDLESS)
    return [Verb(words[0], thing, words) for words in (*(_ON_LIDS if has_lid else ()), *_ON_ANYTHING)]


def _plain_form(verb: str) -> str:
    """Give `wind up` for `winding up` and for `wound up`."""
    first, *rest = plain_words(verb) or ("",)
    lemmas = lexicon.lemmas(first)
    return " ".join([first if lexicon.is_base(first) or not lemmas else lemmas[-1], *rest])


async def verb_meant(
    referents: Referents, said: str, object_words: str, objects: Sequence[WorldObject]
) -> Verb | None:
    """Give the verb that `said` asks for. `objects` are what its object may be."""
    verb, about = _plain_form(said), noun_phrase(object_words).name
    forms = {*plain_words(said)[:1], *lexicon.lemmas(said.partition(" ")[0].lower()), *verb.split()[:1]}
    known, here = referents.known, referents.hearer.room
    verbs = sorted(
        _of_rules(referents),
        key=lambda v: (
            v.holder not in objects,
            not v.holder or v.holder.room is not here,
            v.holder not in known,
        ),
    )
    # "Make tea" is a verb of the kettle, whose wording names the tea.
    names = stems(" ".join([about, *(obj.name for obj in objects)]))
    own = [
        v for v in verbs if v.holder in objects or any(names & stems(w.partition(" ")[2]) for w in v.wordings)
    ]
    built_in = [v for obj in objects[:1] if obj.has(Item) for v in _built_in(obj)]
    loose = [v for v in verbs if v.takes_any_object or not object_words or (about and not _has_object(v))]
    if same := [v for v in (*own, *built_in, *loose) if forms & {*v.synonyms}]:
        return same[0]
    if own and (not verb or forms & _VAGUE):
        return own[0]
    if not verb:
        return None
    if near := await _nearest(referents, verb, [*own, *built_in, *loose]):
        return near
    if objects:
        return None
    wordings = [(v, wording) for v in verbs for wording in v.wordings]
    alike = await referents.senses.plain.likeness(f"{verb} {about}".strip(), [text for _, text in wordings])
    return wordings[alike.index(max(alike))][0] if alike and max(alike) >= _ALIKE else None


def _has_object(verb: Verb) -> bool:
    return all(" " in wording for wording in verb.wordings)


async def _nearest(referents: Referents, verb: str, verbs: Sequence[Verb]) -> Verb | None:
    pairs = [(own, synonym) for own in verbs for synonym in own.synonyms]
    alike = await referents.senses.names.likeness(f"to {verb}", [f"to {synonym}" for _, synonym in pairs])
    return next((own for (own, _), likeness in zip(pairs, alike, strict=True) if likeness >= _SYNONYM), None)
