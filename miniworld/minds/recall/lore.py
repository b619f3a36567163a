"""Brings the files of `lore/` into prompts."""

import re
from dataclasses import replace
from functools import lru_cache
from unicodedata import normalize

from miniworld.language.lexicon import plural
from miniworld.language.words import STOP_WORDS, UNSPACED_SCRIPTS
from miniworld.minds.aids import aid_on
from miniworld.minds.moment import Moment
from miniworld.minds.recall.excerpts import excerpt
from miniworld.world.lore import ALL, ANY, CERTAIN, NONE, NOT_ALL, Lore, lore_of
from miniworld.world.macros import for_a_model
from miniworld.world.objects import WorldObject

# How many of the latest lines are searched for keywords.
_SCANNED_LINES = 3
# Words to an entry, for a small model and for a large one.
_WORDS = {True: 45, False: 200}


async def add_lore(moment: Moment) -> None:
    if not moment.uses("lore"):
        return
    room = moment.agent.room
    lines = [moment.query, *(memory.text for memory in moment.history[-_SCANNED_LINES:])]
    talk = "\n".join([*lines, room.name if room else ""])
    heard = _Heard(talk)
    for entry in lore_for(moment.agent):
        is_certain = entry.probability == CERTAIN
        if entry.always and is_certain:
            moment.know("lore", excerpt(entry.text, "", _WORDS[moment.small]), stable=True)
        elif (entry.always or heard.calls_up(entry)) and (
            is_certain or moment.random.random() * CERTAIN < entry.probability
        ):
            moment.know("lore", excerpt(entry.text, talk, _WORDS[moment.small]))


def lore_for(character: WorldObject) -> list[Lore]:
    """What this character may know and tell anyone, the highest in rank first."""
    entries = [
        replace(entry, text=for_a_model(entry.text)) if entry.imported and "{{" in entry.text else entry
        for entry in lore_of(character.world)
        if entry.enabled and entry.probability and not entry.is_secret and entry.is_for(character)
    ]
    return sorted(entries, key=lambda entry: -entry.rank)


def known_lore(character: WorldObject, question: str) -> list[Lore]:
    """What a question may draw on. A note that is choosy about its keys needs them in the question."""
    heard = _Heard(question)
    entries = lore_for(character) if aid_on(character.world, "lore") else []
    return [entry for entry in entries if entry.always or not entry.secondary_keys or heard.calls_up(entry)]


class _Heard:
    def __init__(self, talk: str) -> None:
        self._as_typed = _phrase(talk)
        self._folded = self._as_typed.casefold()

    def calls_up(self, entry: Lore) -> bool:
        if not any(self._mentions(key, entry.case_sensitive) for key in entry.keys):
            return False
        found = [self._mentions(key, entry.case_sensitive) for key in entry.secondary_keys]
        verdicts = {ANY: any(found), ALL: all(found), NONE: not any(found), NOT_ALL: not all(found)}
        return not found or verdicts[entry.secondary_match]

    def _mentions(self, key: str, case_sensitive: bool) -> bool:
        heard = self._as_typed if case_sensitive else self._folded
        return any(form in heard and _stands_alone(form, heard) for form in _forms(key, case_sensitive))


def _phrase(text: str) -> str:
    return " ".join(normalize("NFKC", text).replace("’", "'").split())


@lru_cache(maxsize=100_000)
def _forms(key: str, case_sensitive: bool) -> tuple[str, ...]:
    """`The Flood` is also brought up by `a flood` and by `floods`."""
    bare = re.sub(r"(?i)^(?:the|an?) ", "", _phrase(key))
    word = _phrase(key) if bare.casefold() in STOP_WORDS else bare
    word = word if case_sensitive else word.casefold()
    return (word, plural(word)) if word else ()


def _stands_alone(key: str, heard: str) -> bool:
    """As a whole word, or anywhere in a script that has no spaces."""
    letter = f"[^\\W{UNSPACED_SCRIPTS}]"
    return bool(re.search(rf"(?<!{letter}){re.escape(key)}(?!{letter})", heard))
