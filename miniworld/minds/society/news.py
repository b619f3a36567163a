"""What a character has to tell, and who has not heard it. It is all read from memories, so none is saved."""

import math
import re
from dataclasses import dataclass, field, replace
from itertools import takewhile

from miniworld.language.meaning import understand
from miniworld.language.retelling import i_as, you_as
from miniworld.language.times import HOUR, brought_up_to_date
from miniworld.language.words import gist
from miniworld.minds.words.wording import shorten
from miniworld.storage.index.importance import importance
from miniworld.world.clock import FIRST_MOMENT
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import Thinker
from miniworld.world.events import Memory
from miniworld.world.objects import WorldObject
from miniworld.world.occasions import Occasion, called_off_in, occasion_in

# Whispers, thoughts and reasons are never news. A memory with no kind was typed into the file.
_TELLABLE = ("heard", "")
# What a resident says in passing is worth repeating for this long, and only with so many names or figures.
_GOSSIP_LASTS, _GOSSIP_DETAILS = 2 * HOUR, 2
_GOSSIP = 0.35
_LEAST_WORDS = 2
_MOST_TOKENS = 45
_MOST_ITEMS = 8
# Besides memories and the clock, what is news depends on the rooms' names and on who is a person.
_DEPENDS_ON = ("type", "name", "aliases", "components", "mind", "prototype", "player")

_REFERS_BACK = re.compile(r"(?i)(?:it|that|they|he|she|we|come|meet|be|see you)\b")


@dataclass
class News:
    memory: Memory
    words: str
    #: From 0 to 1.
    importance: float
    occasion: Occasion | None = None
    #: Each time that the character heard or told it.
    tellings: list[Memory] = field(default_factory=list)

    def is_told_by(self, words: str, occasion: Occasion | None) -> bool:
        if self.occasion:
            return occasion is not None and occasion[:2] == self.occasion[:2]
        meant = gist(self.words)
        return len(meant & gist(words)) >= max(_LEAST_WORDS, len(meant) / 2)

    def has_reached(self, listener: WorldObject) -> bool:
        """Whether the listener was there for a telling that this character knows of.

        Witnesses of an event share its number, so the listener's memories tell whether they were present.
        """
        if any(listener.id in (telling.source, telling.to) for telling in self.tellings):
            return True
        numbers = {telling.id for telling in self.tellings} - {None}
        return any(memory.id in numbers for memory in Memories(listener).recent)


@dataclass
class _Tally:
    """What the memories up to `last` came to. Each turn then reads only those that are new."""

    items: list[News]
    #: The clock and the revisions that it was begun at, and when something in it may have gone stale.
    since: float
    revisions: tuple[int, ...]
    until: float = math.inf
    #: The oldest memory that counted, and the latest that was read.
    first: Memory | None = None
    last: Memory | None = None


def news_of(character: WorldObject) -> list[News]:
    """The most important first, and of equals the newest."""
    world, recent = character.world, Memories(character).recent
    tallies: dict[int, _Tally] = world.caches.setdefault("news", {})
    revisions = tuple(world.revisions[key] for key in _DEPENDS_ON)
    tally = tallies.get(character.id)
    last = tally and tally.last
    new = list(takewhile(lambda memory: memory is not last, reversed(recent)))
    if not (
        tally
        and len(new) < len(recent)
        and tally.revisions == revisions
        and tally.since <= world.clock < tally.until
        and (tally.first is None or any(memory is tally.first for memory in recent))
    ):
        tally = tallies[character.id] = _Tally([], world.clock, revisions)
        new = list(reversed(recent))
    tally.since = world.clock
    for memory in reversed(new):
        _take_in(character, memory, tally)
        tally.last = memory
    return [replace(item, tellings=[*item.tellings]) for item in tally.items]


def _take_in(character: WorldObject, memory: Memory, tally: _Tally) -> None:
    if memory.at is None or memory.kind not in (*_TELLABLE, "said"):
        return
    world, words = character.world, memory.words if memory.kind else memory.text
    occasion = occasion_in(world, words, memory.at)
    if off := called_off_in(world, words):
        tally.items = [item for item in tally.items if not (item.occasion and item.occasion.room is off)]
    known = [item for item in tally.items if item.is_told_by(words, occasion)]
    for item in known:
        item.tellings.append(memory)
    is_new = not any(item.occasion for item in known) if occasion else not known
    if is_new and memory.kind in _TELLABLE and (news := _as_news(character, memory, words, occasion)):
        tally.items = sorted([news, *tally.items], key=lambda item: -item.importance)[:_MOST_ITEMS]
        tally.first = tally.first or memory
        ends = occasion.end if occasion else memory.at + _GOSSIP_LASTS
        tally.until = min(tally.until, ends) if ends >= world.clock else tally.until


def _as_news(character: WorldObject, memory: Memory, words: str, occasion: Occasion | None) -> News | None:
    world = character.world
    if understand(words).is_secret:
        return None
    if occasion:
        return News(memory, words, 1.0, occasion, [memory]) if occasion.end > world.clock else None
    teller = world.get(memory.source)
    # What a person says, or types into a file, comes from outside the residents' own round of talk.
    is_first_hand = teller is None or Thinker(teller).is_person
    if not is_first_hand and world.clock - (memory.at or FIRST_MOMENT) > _GOSSIP_LASTS:
        return None
    names = [obj.name for obj in (character, teller, world.get(memory.to)) if obj]
    meaning = understand(words, *names)
    claim = meaning.claim
    if len(gist(claim)) < _LEAST_WORDS or (not is_first_hand and meaning.details < _GOSSIP_DETAILS):
        return None
    return News(
        memory, claim, importance(memory, character.id) * (1 if is_first_hand else _GOSSIP), None, [memory]
    )


def stated(news: News, character: WorldObject) -> str:
    """The news as a plain statement, with names in place of the teller's `I` and `you`."""
    world, memory = character.world, news.memory
    teller, listener = world.get(memory.source), world.get(memory.to) or character
    text = news.words
    if news.occasion:
        parts = list(understand(text, *(obj.name for obj in (character, teller, listener) if obj)).points)
        # Small talk around an invitation is left out, as long as what remains still says where and when.
        while len(parts) > 1 and news.is_told_by(
            "", occasion_in(world, " ".join(parts[:-1]), memory.at or 0)
        ):
            parts.pop()
        if (
            len(parts) > 1
            and not _REFERS_BACK.match(parts[-1])
            and news.is_told_by("", occasion_in(world, parts[-1], memory.at or 0))
        ):
            parts = parts[-1:]
        text = brought_up_to_date(" ".join(parts[-3:]), news.occasion.start, world.clock)
    else:
        text = shorten(text, _MOST_TOKENS)
    text = you_as(listener.name, text)
    return i_as(teller.name, text) if teller else text
