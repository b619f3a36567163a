"""WorldObject: an id and a flat mapping of plain data, which components give meaning to."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeVar

from miniworld.world.components.identity import Identity
from miniworld.world.fields import CHARACTER, ROOM, Field

if TYPE_CHECKING:
    from miniworld.world.world import World

T = TypeVar("T")


class WorldObject:
    """A room, character or item. Object 0 is the world itself."""

    __slots__ = ("fields", "id", "world")

    def __init__(self, world: World, id: int) -> None:
        self.world = world
        self.id = id
        # A missing key means "not set"; None is never stored.
        self.fields: dict[str, Any] = {}

    def __repr__(self) -> str:
        return f"<{self.type} {self.label}>"

    def get(self, field: Field[T]) -> T:
        if field.inherited and field.key not in self.fields:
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
    def name(self) -> str:
        return str(self.fields.get("name", ""))

    @property
    def label(self) -> str:
        return f"{self.name} (#{self.id})"

    @property
    def description(self) -> str:
        return self.get(Identity.description)

    @property
    def aliases(self) -> list[str]:
        return self.get(Identity.aliases)

    @property
    def props(self) -> dict[str, Any]:
        """Its own properties laid over those of its prototypes."""
        merged: dict[str, Any] = {}
        for ancestor in reversed(list(self.lineage())):
            merged.update(ancestor.fields.get("props", {}))
        return merged

    @property
    def location(self) -> WorldObject | None:
        return self.world.get(self.fields.get("location"))

    @property
    def room(self) -> WorldObject | None:
        location = self.location
        if location is not None and location.type == ROOM:
            return location
        return next((place for place in self.surroundings() if place.type == ROOM), None)

    @property
    def contents(self) -> list[WorldObject]:
        return self.world.contents_of(self.id)

    @property
    def occupants(self) -> list[WorldObject]:
        return [obj for obj in self.contents if obj.fields["type"] == CHARACTER]

    @property
    def exists(self) -> bool:
        return self.world.get(self.id) is self
