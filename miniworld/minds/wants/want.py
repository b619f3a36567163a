"""A goal that a character might take up, and what it has to go on: its beliefs, never the world."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from miniworld.commands.engine.registry import Action, Registry
from miniworld.language.lexicon import is_base
from miniworld.language.retelling import you_as_i
from miniworld.minds.observation import Observation
from miniworld.rules.foresight.actions import actions_of
from miniworld.rules.wiring.needs import verbs_of
from miniworld.world.beliefs.recollection import beliefs_of
from miniworld.world.components.item import Item
from miniworld.world.components.thinker import Thinker
from miniworld.world.facts import Aspect, Fact
from miniworld.world.goods import named
from miniworld.world.keeping import is_kept_from
from miniworld.world.objects import WorldObject
from miniworld.world.text import fill
from miniworld.world.wishes import Wish

#: Only the things that were last seen come to mind, so a pick costs the same in a world of any size.
_MOST_THINGS, _MOST_WITH_VERBS = 200, 30


class Want(NamedTuple):
    #: The goal, as it goes under `## Goals`.
    words: str
    #: None if the words have yet to be understood.
    wish: Wish | None
    #: What suggests it: a few words for the file and the inspector, and a sentence for the model.
    motive: str
    thought: str
    #: From 1 up it is due. A whim is below that.
    weight: float
    #: The routine that is begun by taking it up.
    routine: str = ""

    @property
    def phrase(self) -> str:
        """It completes "I will"."""
        words = you_as_i(self.words).rstrip(".")
        return words[:1].lower() + words[1:] if is_base(words.partition(" ")[0].lower()) else words


def _is_ingredient(need: Fact) -> bool:
    return need.aspect == Aspect.HAS and not need.admits(0)


class Prospect:
    """What one character knows of that could be wanted."""

    def __init__(self, observed: Observation, registry: Registry) -> None:
        self.agent, self.world, self.mind = observed.agent, observed.world, observed.mind
        self._attended = observed.attended
        self.beliefs, self._registry = beliefs_of(observed.agent), registry

    def text(self, key: str, **values: object) -> str:
        return fill(self.world.text(f"text:want.{key}"), values)

    @cached_property
    def known(self) -> list[WorldObject]:
        """The rooms, people and things that it has perceived and may have to do with, the latest first."""
        beliefs = self.beliefs

        def recency(id: int) -> tuple[int, int]:
            belief = beliefs.last_place.get(id) or beliefs.visited.get(id)
            return -(belief.number if belief else 0), id

        found = map(self.world.get, sorted(beliefs.perceived, key=recency)[:_MOST_THINGS])
        return [obj for obj in found if obj and obj is not self.agent and self._is_open_to_it(obj)]

    def _is_open_to_it(self, obj: WorldObject) -> bool:
        is_unplayed = obj.has(Thinker) and Thinker(obj).is_person and not self._attended(obj.id)
        return not (is_unplayed or is_kept_from(self.agent, obj))

    def called(self, obj: WorldObject) -> str:
        """Name it as `the Kettle`, or as `a Cup of Tea` if it is one of a kind that gets made."""
        name = named(obj, 1)
        if name == obj.name or obj not in self.products:
            return name
        return f"{'an' if obj.name[:1].lower() in 'aeiou' else 'a'} {obj.name}"

    def is_placed(self, obj: WorldObject) -> bool:
        """Tell whether it has been in this room, or has an idea where this thing or person is."""
        return obj.id in self.beliefs.visited or self.beliefs.room_of(obj.id) is not None

    def is_here(self, obj: WorldObject) -> bool:
        room = self.agent.room
        return room is not None and room.id in (obj.id, self.beliefs.room_of(obj.id))

    @cached_property
    def verbs(self) -> list[tuple[WorldObject, str, Action]]:
        """Each markdown verb that it knows of: what has it, its word, and one way that it can go."""
        holders = [obj for obj in self.known if self.is_placed(obj) and verbs_of(obj)][:_MOST_WITH_VERBS]
        return [
            (holder, str(effect.detail), action)
            for holder in holders
            for action in actions_of(self._registry, self.agent, [holder])
            for effect in action.effects
            if effect.aspect == Aspect.USED and effect.subject == holder.id and not action.move.writes
        ]

    @cached_property
    def products(self) -> list[WorldObject]:
        """The kinds of thing that those verbs make."""
        made = (kind for _, _, action in self.verbs for kind in self.made_by(action))
        return [kind for kind in dict.fromkeys(made) if not is_kept_from(self.agent, kind)]

    @cached_property
    def refreshments(self) -> list[WorldObject]:
        """Those of the products that take no ingredients. A need prefers them to a day's baking."""
        simple = (way for _, _, way in self.verbs if not any(_is_ingredient(need) for need in way.needs))
        made = {kind for way in simple for kind in self.made_by(way)}
        return [kind for kind in self.products if kind in made]

    def made_by(self, action: Action) -> Iterator[WorldObject]:
        for aspect, _, kind, amount, _ in action.effects:
            made = self.world.get(kind) if aspect == Aspect.HAS and isinstance(kind, int) else None
            if made and isinstance(amount, int | float) and amount > 0 and not Item(made).fixed:
                yield made
