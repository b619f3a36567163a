"""Nouns that are only in the prose: of the room, or of what can be seen in it. A rule may detail one."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from miniworld.commands.engine.appearance import description_of, detail_text, details_of
from miniworld.commands.engine.loose_matching import content_words, name_words, noun_phrase, singular
from miniworld.commands.engine.matching import best_matches
from miniworld.language.lexicon import classes
from miniworld.language.words import STOP_WORDS, sentences
from miniworld.language.words import words as words_in
from miniworld.world.goods import with_article
from miniworld.world.objects import WorldObject
from miniworld.world.perception import in_reach, is_dark

_MOST_SENTENCES = 3
# Any place has these, whether or not its author says so.
_EVERYWHERE = ("floor", "ground", "air")
_TOO_GENERAL = (
    "room",
    "place",
    "area",
    "way",
    "thing",
    "one",
    "everything",
    "nothing",
    "somebody",
    "someone",
)


class Scenery(NamedTuple):
    #: As it reads in a sentence: `the oak desk`.
    name: str
    #: The sentences that speak of it.
    text: str
    #: For a detail, whose rule names it, and by which name.
    holder: WorldObject | None = None
    called: str = ""


def _could_be_a_noun(word: str) -> bool:
    is_telling = len(word) > 1 and word not in STOP_WORDS and word not in _TOO_GENERAL
    return is_telling and (not classes(word) or "noun" in classes(word))


def namesakes(words: str, objects: Iterable[WorldObject]) -> list[WorldObject]:
    """List those whose whole name the words are. They go before a detail, as a Desk Key does not."""
    typed = noun_phrase(words)
    return [obj for obj in objects if typed in map(noun_phrase, (obj.name, *obj.aliases))]


def detail(actor: WorldObject, words: str, *, exact: bool) -> Scenery | None:
    """Unless `exact`, `desk` finds the detail `oak desk`, and so does a word for it from the prose."""
    room, typed = actor.room, noun_phrase(words)
    if not room or not typed or not actor.world.having("rules") or is_dark(room):
        return None
    for holder in (room, *in_reach(actor), actor):
        for name in details_of(holder):
            own = noun_phrase(name)
            is_close = not exact and own[-1:] == typed[-1:]
            known = (
                (*own, *name_words(holder), *content_words(description_of(holder, actor))) if is_close else ()
            )
            if own == typed or set(typed) <= set(known):
                prose = _in_prose(actor, name)
                text = detail_text(holder, actor, name, prose.text if prose else "")
                return Scenery(with_article(name), text, holder, name)
    return None


def scenery(actor: WorldObject, words: str) -> Scenery | None:
    return detail(actor, words, exact=True) or detail(actor, words, exact=False) or _in_prose(actor, words)


def _in_prose(actor: WorldObject, words: str) -> Scenery | None:
    """Prose that holds all of the words goes first, and then any that holds the last of them."""
    room, typed = actor.room, noun_phrase(words)
    if not room or not typed or not _could_be_a_noun(typed[-1]) or is_dark(room):
        return None
    seen = [room, *in_reach(actor), actor]
    if owned := re.fullmatch(r"(.+?)['’]s (.+)", words):
        owners = best_matches(owned[1], seen)
        seen, typed = (owners, noun_phrase(owned[2]) or typed) if owners else (seen, typed)
    prose = [sentences(description_of(obj, actor)) for obj in seen]
    is_qualified = len(typed) < 4 and not re.search(r"(?i)\w (?:the|an?|some) ", words)
    is_qualified = is_qualified and all(classes(word) & {"adj", "noun", "verb"} for word in typed[:-1])
    for wanted in dict.fromkeys((typed, typed[-1:] if is_qualified else typed)):
        # Of a thing's prose, `red book` must be there in full: the book may well be a blue one.
        for lines in prose if wanted == typed else prose[:1]:
            if found := [line for line in lines if set(wanted) <= set(content_words(line))]:
                spelt = {singular(word.casefold()): word.lower() for word in reversed(words_in(found[0]))}
                name = " ".join(spelt.get(word, word) for word in wanted)
                return Scenery(f"the {name}", " ".join(found[:_MOST_SENTENCES]))
    if typed[-1] in _EVERYWHERE:
        return Scenery(f"the {typed[-1]}", actor.world.text("text:scenery.plain"))
    return None
