"""Finds the thing, place or person that some words refer to. That tells nobody where it is."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import islice

from miniworld.commands.engine.matching import plain
from miniworld.language.words import sentences, stems
from miniworld.minds.understanding.likeness import Senses, Spelling, is_mentioned, spelling
from miniworld.minds.understanding.phrases import noun_phrase
from miniworld.minds.words.novelty import SPOKEN
from miniworld.world.beliefs.beliefs import Beliefs
from miniworld.world.beliefs.recollection import beliefs_of
from miniworld.world.components.actor import Actor
from miniworld.world.components.item import Item
from miniworld.world.components.location import Location
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import Thinker
from miniworld.world.goods import held, is_copy, original_of
from miniworld.world.objects import WorldObject

#: In a larger world only this many are compared, with those that are known or share a word first.
_MOST_COMPARED = 150
_LONGEST_DESCRIPTION = 120
#: How many memories back `it` can reach.
_LATELY = 8
_BONUS = {Spelling.SOME_WORD: 0.03, Spelling.HEAD: 0.1, Spelling.ALL_WORDS: 0.2}
#: A name with no word in common must be this alike. One that suits its role has a start on the others.
_LEAST_LIKENESS, _SUITED = 0.58, 0.12
#: The likeness of what is not called so, but whose description opens with the words.
_IN_DESCRIPTION = 0.5
#: Scores this close are a tie.
_TIE = 0.03

Suits = Callable[[WorldObject], bool]


class Referents:
    """What words can refer to, for one hearer at one moment. For a goal, the hearer is also the speaker."""

    def __init__(self, senses: Senses, hearer: WorldObject, speaker: WorldObject, line: str) -> None:
        self.senses, self.hearer, self.speaker, self.line = senses, hearer, speaker, line
        self.world = hearer.world

    @cached_property
    def things(self) -> list[WorldObject]:
        """One of each kind, with those that only a rule can make."""
        return [obj for obj in self.world.all_with(Item) if not is_copy(obj)]

    @cached_property
    def rooms(self) -> list[WorldObject]:
        return self.world.all_with(Location)

    @cached_property
    def people(self) -> list[WorldObject]:
        return [obj for obj in self.world.all_with(Actor) if obj is not self.hearer and obj.room]

    @cached_property
    def beliefs(self) -> Beliefs:
        return beliefs_of(self.hearer)

    @cached_property
    def known(self) -> set[WorldObject]:
        """What the hearer has perceived, and so may name."""
        seen = (self.world.get(id) for id in self.beliefs.perceived)
        return {original_of(obj) for obj in seen if obj and not Item(obj).hidden}

    async def find(
        self,
        text: str,
        among: Sequence[WorldObject],
        suits: Suits = lambda obj: True,
        source: WorldObject | None = None,
    ) -> list[WorldObject]:
        """Give what the words mean: nothing, one object, or several known ones that fit equally well."""
        phrase, among = noun_phrase(text), list(dict.fromkeys(among))
        whole = [obj for obj in among if is_whole_name(text, obj)]
        tied = whole or (await self._best(phrase.name, among, suits) if phrase.name else self._lately(among))
        preferences: list[Suits] = [
            lambda obj: not Item(obj).hidden,
            lambda obj: phrase.is_yours and bool(held(self.hearer, obj)),
            lambda obj: source is not None and bool(held(source, obj)),
            suits,
        ]
        for prefers in preferences:
            tied = [obj for obj in tied if prefers(obj)] or tied
        return tied if len(tied) < 2 else [obj for obj in tied if obj in self.known] or tied[:1]

    async def _best(self, words: str, among: Sequence[WorldObject], suits: Suits) -> list[WorldObject]:
        spelt = {obj: max(spelling(words, name) for name in _names(obj)) for obj in among}
        if same := [obj for obj in among if spelt[obj] == Spelling.SAME]:
            return same
        if len(among) > _MOST_COMPARED:
            among = sorted(among, key=lambda obj: (-spelt[obj], obj not in self.known))[:_MOST_COMPARED]
        # A person's name means nothing, and would only be like other names.
        names = [name for obj in among if obj.has(Item) or not obj.has(Actor) for name in _names(obj)]
        alike = await self.senses.of_names(words, names)
        scores = {}
        for obj in among:
            likeness = max(alike.get(name, 0.0) for name in _names(obj))
            if spelt[obj] >= Spelling.HEAD:
                likeness = max(likeness, _LEAST_LIKENESS)
            elif stems(words) and stems(words) <= stems(_opening(obj)):
                likeness = max(likeness, _IN_DESCRIPTION)
            scores[obj] = likeness + _BONUS.get(spelt[obj], 0) + _SUITED * suits(obj)
        best = max(among, key=scores.__getitem__, default=None)
        if best is None or scores[best] < _LEAST_LIKENESS:
            return []
        return [
            obj
            for obj in sorted(among, key=lambda obj: -scores[obj])
            if scores[best] - scores[obj] < _TIE or spelt[obj] == spelt[best] == Spelling.ALL_WORDS
        ]

    def named_in_line(self, among: Sequence[WorldObject]) -> list[WorldObject]:
        return _named_in(self.line, among)

    def _lately(self, among: Sequence[WorldObject]) -> list[WorldObject]:
        """Give what `it` or `her` stands for: the last to be named or handled, or else what is at hand."""
        among = [obj for obj in among if obj is not self.speaker]
        if self.hearer is self.speaker:
            return self.named_in_line(among)
        for found in self._mentions(among):
            if found:
                return found
        at_hand = {original_of(obj) for obj in self.hearer.contents if not Item(obj).hidden}
        here = self.hearer.room
        return [obj for obj in among if obj in at_hand or (obj.has(Actor) and obj.room is here)]

    def _mentions(self, among: Sequence[WorldObject]) -> Iterator[list[WorldObject]]:
        yield self.named_in_line(among)
        for memory in islice(reversed(Memories(self.hearer).recent), _LATELY):
            if memory.kind in SPOKEN:
                yield _named_in(memory.words, among)
            elif memory.act and (thing := self.world.get(memory.act.thing)):
                yield [obj for obj in among if obj is original_of(thing)]


def is_whole_name(text: str, obj: WorldObject) -> bool:
    """Tell whether the words are just its name, in which a number is no amount."""
    return plain(text) == plain(obj.name)


def _named_in(line: str, among: Sequence[WorldObject]) -> list[WorldObject]:
    found = [obj for obj in among if any(is_mentioned(name, line) for name in _names(obj))]
    return [obj for obj in found if stems(obj.name) <= stems(line)] or found


def _names(obj: WorldObject) -> list[str]:
    return [name.removeprefix("The ") for name in (obj.name, *obj.aliases)]


def _opening(obj: WorldObject) -> str:
    """Give the start of its description, and of a profile the words that say who someone is."""
    texts = (obj.description, Thinker(obj).profile if obj.has(Thinker) else "")
    return " ".join(sentence for text in texts for sentence in sentences(text[:_LONGEST_DESCRIPTION])[:1])
