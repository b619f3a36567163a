"""Who and what a command is asked to declare its actions for."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from miniworld.commands.engine.item_matching import handle
from miniworld.world.components.actor import Actor
from miniworld.world.components.identity import Placed
from miniworld.world.components.item import Item
from miniworld.world.components.location import Location
from miniworld.world.objects import WorldObject
from miniworld.world.perception import in_reach, things_in


class Cast:
    """A character, and the objects for which actions are wanted, wherever they may be."""

    def __init__(self, actor: WorldObject, objects: Iterable[WorldObject]) -> None:
        self.actor = actor
        self.objects = [obj for obj in dict.fromkeys(objects) if obj is not actor]
        self.rooms = [obj for obj in self.objects if obj.has(Location)]
        self.people = [obj for obj in self.objects if obj.has(Actor)]
        self.things = [obj for obj in self.objects if obj.has(Item)]
        self.tangible = [obj for obj in self.objects if obj.has(Placed)]
        # What the actor might be holding when the time comes to drop, give or stow it.
        self.holdable = [thing for thing in self.things if not Item(thing).fixed]
        self.handle = cache(lambda obj: handle(obj, self.tangible))

    @classmethod
    def at_hand(cls, actor: WorldObject) -> Cast:
        """All that this very turn's actions can involve."""
        cast = cls(actor, filter(None, [*in_reach(actor), actor.room]))
        cast.holdable = [thing for thing in things_in(actor) if not Item(thing).fixed]
        return cast
