"""Keeps news true: finds a place, a time or a host in a line that its speaker was never told of."""

import re
from collections.abc import Iterator, Sequence

from miniworld.language.grammar import tagged
from miniworld.language.meaning import understand
from miniworld.language.times import HOUR, read_when
from miniworld.language.words import gist, plain_words, sentences
from miniworld.minds.society.news import news_of, stated
from miniworld.world.components.thinker import Thinker
from miniworld.world.goals import goals_of
from miniworld.world.mentions import room_named_in
from miniworld.world.objects import WorldObject
from miniworld.world.occasions import occasion_in
from miniworld.world.world import World

_HOSTING = r"(?:host|throw|threw|hav(?=ing)|hold(?=ing)|giv(?=ing)|organi[sz]|plann)\w*"
_PLACED = r"\b(?:in|at) (?:the|my|our|your|his|her|[A-Z]\w+['’]s) (\w+)"
_NO_PLACE = gist("morning afternoon evening night mood end moment meantime middle time way hour last same")
_SELF, _HEARER = ("i", "we", "my", "our"), ("you", "your")


def misreports(speaker: WorldObject, listener: WorldObject, line: str, *, inventive: bool = False) -> bool:
    """Tell whether a line gets an occasion wrong. Unless `inventive`, to make one up is wrong too."""
    world = speaker.world
    known = [stated(news, speaker) for news in news_of(speaker) if news.occasion]
    own = [*sentences(Thinker(speaker).profile), *(goal.text for goal in goals_of(speaker))]
    for noun in {noun for text in known for noun in _happenings(world, text)} & {*plain_words(line)}:
        # A goal made of an invitation quotes it, with its teller's name and its teller's "my".
        told = [text for text in known if noun in plain_words(text)]
        written = [text for text in own if noun in plain_words(text) and '"' not in text]
        hosts = {host for text in told for host in _hosts(text, noun)}
        hosts |= {*plain_words(speaker.name)} if written else set()
        for host in _hosts(line, noun):
            who = speaker.name if host in _SELF else listener.name if host in _HEARER else host
            if hosts.isdisjoint(plain_words(who)):
                return True
        if not _is_borne_out(world, line, noun, [*told, *written]):
            return True
    occasion = None if inventive else occasion_in(world, line, world.clock)
    return occasion is not None and not _is_borne_out(world, line, "", [*known, *own])


def leaves_out_what(world: World, news: str, line: str) -> bool:
    """Tell whether a line says where and when, but not what. It would spread in the news's place."""
    nouns = {*_happenings(world, news)} if occasion_in(world, news, world.clock) else set()
    return bool(nouns and nouns.isdisjoint(plain_words(line)) and occasion_in(world, line, world.clock))


def _happenings(world: World, news: str) -> Iterator[str]:
    """The nouns that say what the occasion is, such as the `party` of `a harvest party at the Mill`."""
    room = room_named_in(world, news)
    for token in tagged(news):
        phrase = [each.part for each in (token.before, token.before.before, token.before.before.before)]
        named = "determiner" in phrase or "'" in token.before.word
        ends = token.after.part != "open" or not token.after.can_be("noun") or token.after.is_adverb
        is_noun = token.part == "open" and token.can_be("noun") and token.word.isalpha()
        if named and ends and is_noun and not (room and token.word in plain_words(room.name)):
            yield token.word


def _hosts(text: str, noun: str) -> list[str]:
    """Whose occasion the text says it is, by a name or a pronoun, in lower case."""
    what = rf"(?:[a-z]+ ){{0,2}}?{re.escape(noun)}\b"
    owned = r"\b(?:((?i:my|our|your))|(?!(?:There|It|That|Here|Let|What|To\w+)['’])([A-Z]\w+)['’]s) "
    hosted = rf"\b(I|[Ww]e|[Yy]ou|[A-Z]\w+)(?:['’]\w+| (?:am|is|are|will be|has|have))? {_HOSTING} \w+ {what}"
    by = rf"{re.escape(noun)}\b[^.!?]*\b(?:hosted|thrown|given|organi[sz]ed) by (\w+)"
    found = re.finditer(rf"{owned}(?!a |an |the |at |to ){what}|{hosted}|{by}", text)
    names = (next(filter(None, match.groups())).lower() for match in found)
    return [name for name in names if name not in ("they", "someone", "somebody", "everyone", "who")]


def _is_borne_out(world: World, line: str, noun: str, sources: Sequence[str]) -> bool:
    """Tell whether one source has every place and time that the line gives."""
    parts = sentences(line)
    about = " ".join(p for p in parts if not noun or noun in plain_words(p) or understand(p).refers_back)
    room, when = room_named_in(world, about), read_when(line)
    places = gist(" ".join(re.findall(_PLACED, about))) - _NO_PLACE - gist(noun) if noun else frozenset()
    places -= gist(" ".join((room.name, *room.aliases))) if room else frozenset()
    for source in sources:
        told = read_when(source)
        on_time = when is None or (
            told is not None
            and (when.time - told.time) % (12 * HOUR if when.either_half or told.either_half else 24 * HOUR)
            == 0
            and (when.days_ahead or 0) == (told.days_ahead or 0)
            and when.weekdays in ((), told.weekdays)
        )
        if on_time and room in (None, room_named_in(world, source)) and places <= gist(source):
            return True
    return False
