"""What a character has to tell, and who has not heard it. It is all read from memories, so none is saved."""

import re
from dataclasses import dataclass, field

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


def news_of(character: WorldObject) -> list[News]:
    """The most important first, and of equals the newest."""
    world = character.world
    items: list[News] = []
    for memory in Memories(character).recent:
        if memory.at is None or memory.kind not in (*_TELLABLE, "said"):
            continue
        words = memory.words if memory.kind else memory.text
        occasion = occasion_in(world, words, memory.at)
        if off := called_off_in(world, words):
            items = [item for item in items if not (item.occasion and item.occasion.room is off)]
        known = [item for item in items if item.is_told_by(words, occasion)]
        for item in known:
            item.tellings.append(memory)
        is_new = not any(item.occasion for item in known) if occasion else not known
        if is_new and memory.kind in _TELLABLE and (item_ := _as_news(character, memory, words, occasion)):
            items = sorted([item_, *items], key=lambda item: -item.importance)[:_MOST_ITEMS]
    return items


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
