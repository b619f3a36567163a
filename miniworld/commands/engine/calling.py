"""The names by which people are called in speech."""

import re
import unicodedata
from collections.abc import Sequence

from miniworld.commands.engine.matching import plain
from miniworld.language import lexicon
from miniworld.language.words import STOP_WORDS, UNSPACED_SCRIPTS, words
from miniworld.world.objects import WorldObject

_UNSPACED = re.compile(f"[{UNSPACED_SCRIPTS}]")
_KOREAN_NAME = re.compile("[\uac00-\ud7a3]{3}")
# What Korean and Japanese join to a name, for respect or for its part in the sentence.
_PARTICLES = (
    "(?:씨|님|군|양|이)?(?:아|야|여|은|는|이|가|을|를|도|만|의|와|과|랑|에게|한테|께|께서)?"
    "|(?:さん|さま|様|くん|君|ちゃん|先生)?.*(?<![\uac00-\ud7a3])"
)


def _unspaced_names(person: WorldObject) -> list[str]:
    """Give its names' parts in scripts that join words up, and a Korean one without the family name."""
    whole = (unicodedata.normalize("NFC", name) for name in (person.name, *person.aliases))
    names = [part for name in whole for part in name.split() if _UNSPACED.match(part)]
    return names + [name[1:] for name in names if _KOREAN_NAME.fullmatch(name)]


def without_particle(word: str, people: Sequence[WorldObject]) -> list[WorldObject]:
    """Find whom a word such as `민수야` or `太郎さん` calls."""
    if word.isascii():
        return []
    word = unicodedata.normalize("NFC", word)
    return [
        person
        for person in people
        if any(
            word.startswith(name) and re.fullmatch(_PARTICLES, word[len(name) :])
            for name in _unspaced_names(person)
        )
    ]


def named_in(speech: str, people: Sequence[WorldObject]) -> list[WorldObject]:
    """Find those whose whole name or alias the speech holds, or failing that one word of it."""
    typed = words(speech)
    said = {plain(word) for word in typed}

    def names(person: WorldObject) -> list[set[str]]:
        return [parts for name in (person.name, *person.aliases) if (parts := set(words(plain(name))))]

    if whole := [person for person in people if any(name <= said for name in names(person))]:
        return whole
    # `old` in small letters is a word, though Old Ann is here.
    telling = {plain(word) for word in typed if word[0].isupper() or not lexicon.classes(word)} - STOP_WORDS
    joined = {person for word in typed for person in without_particle(word, people)}
    return [person for person in people if person in joined or any(name & telling for name in names(person))]
