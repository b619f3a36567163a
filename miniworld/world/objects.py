"""WorldObject: an id and a flat mapping of plain data, which components give meaning to."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

from miniworld.world.components import GIVEN, fields_of
from miniworld.world.components.actor import Actor
from miniworld.world.components.identity import Identity
from miniworld.world.components.item import Carrier, Item
from miniworld.world.components.location import Location
from miniworld.world.fields import ROOM, WIZARD, Component, Field

if TYPE_CHECKING:
    from miniworld.world.world import World

T = TypeVar("T")
Capability = type[Component]
NO_ID = -2  # No object has this id.
_ALIASES, _DESCRIPTION = Identity.aliases, Identity.description


class WorldObject:
    """It can do what its components can. Its type only says which it has to begin with.

    Object 0 is the world itself.
    """

    __slots__ = ("components", "fields", "id", "name", "world")

    def __init__(self, world: World, id: int) -> None:
        self.world = world
        self.id = id
        # A missing key means "not set"; None is never stored.
        self.fields: dict[str, Any] = {}
        # These two follow from the fields, and `World.put` keeps them up.
        self.name = ""
        self.components: frozenset[Capability] = frozenset()

    def __repr__(self) -> str:
        return f"<{self.type} {self.label}>"

    def has(self, component: Capability) -> bool:
        return component in self.components

    @property
    def declared(self) -> Mapping[str, Field[Any]]:
        """The fields of its components, by key."""
        return fields_of(self.type, *self.get(Identity.components))

    def get(self, field: Field[T]) -> T:
        if "prototype" in self.fields and field.inherited and field.key not in self.fields:
            for ancestor in self.lineage():
                if field.key in ancestor.fields:
                    return ancestor.get(field)
        value: T = self.fields.get(field.key, field.default)
        return value

    def lineage(self) -> Iterator[WorldObject]:
        """This object, then its prototype, and so on."""
        return self._follow("prototype")

    def surroundings(self) -> Iterator[WorldObject]:
        """This object, then whatever holds it, out to the room."""
        return self._follow("location")

    def _follow(self, key: str) -> Iterator[WorldObject]:
        # Files can describe a cycle; `check` reports it, and here it merely ends the walk.
        seen: set[int] = set()
        current: WorldObject | None = self
        while current is not None and current.id not in seen:
            yield current
            seen.add(current.id)
            current = self.world.get(current.fields.get(key))

    @property
    def type(self) -> str:
        return str(self.fields.get("type", ""))

    @property
    def label(self) -> str:
        return f"{self.name} (#{self.id})"

    @property
    def description(self) -> str:
        return self.get(_DESCRIPTION)

    @property
    def aliases(self) -> list[str]:
        return self.get(_ALIASES)

    @property
    def props(self) -> dict[str, Any]:
        """Its own properties laid over those of its prototypes."""
        merged: dict[str, Any] = {}
        for ancestor in reversed(list(self.lineage())):
            merged.update(ancestor.fields.get("props", {}))
        return merged

    @property
    def location(self) -> WorldObject | None:
        return self.world.objects.get(self.fields.get("location", NO_ID))

    @property
    def room(self) -> WorldObject | None:
        """The nearest place around it. A boat's room is where it is moored, and a room's is itself."""
        location = self.world.objects.get(self.fields.get("location", NO_ID))
        if location is None:
            return self if self.type == ROOM else None
        if Location in location.components:
            return location
        return next((place for place in location.surroundings() if place.has(Location)), None)

    @property
    def place(self) -> WorldObject | None:
        """Itself if it can be entered, else its room."""
        return self if self.has(Location) else self.room

    @property
    def contents(self) -> list[WorldObject]:
        return self.world.contents_of(self.id)

    @property
    def occupants(self) -> list[WorldObject]:
        """Those who perceive what happens in this place, and can be spoken to there."""
        if not self.world.having(GIVEN):
            return [obj for obj in self.world.contents_of(self.id) if Actor in obj.components]
        about = [self] if self.room is self else []
        about += [obj for obj in self.contents if not obj.fields.get("hidden")]
        for holder in about:
            if Location not in holder.components and (Carrier in holder.components or Item(holder).is_open):
                about += [obj for obj in holder.contents if obj is not self and not obj.fields.get("hidden")]
        return [obj for obj in about if Actor in obj.components and self._lets_listen(obj)]

    def _lets_listen(self, obj: WorldObject) -> bool:
        """Anyone can carry a thing into a private room, so it listens there only if its owner may enter."""
        if Item not in obj.components:
            return obj is self or obj.fields.get("location") == self.id
        owner = self.world.get(Identity(obj).owner)
        return owner is None or self.admits(owner)

    def admits(self, visitor: WorldObject) -> bool:
        place = Location(self)
        invited = not place.private or visitor.id in (Identity(self).owner, *place.guests)
        return invited or Actor(visitor).has_role(WIZARD)

    @property
    def is_shut_away(self) -> bool:
        """Whether this is a thing that can neither hear nor be heard where it is, as in a closed box."""
        return self.has(Item) and ((room := self.room) is None or self not in room.occupants)

    @property
    def exists(self) -> bool:
        return self.world.objects.get(self.id) is self
