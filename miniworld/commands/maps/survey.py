"""Which rooms a viewer may see on a map, as plain data."""

from itertools import islice

from miniworld.commands.engine.inputs import LINE
from miniworld.commands.engine.matching import company
from miniworld.commands.engine.registry import Registry, reaction
from miniworld.commands.looking.shapes import MappedRoom, Occupant, Way
from miniworld.world.components.explorer import Explorer
from miniworld.world.components.location import Location
from miniworld.world.components.thinker import Thinker
from miniworld.world.fields import ROOM
from miniworld.world.graph import breadth_first
from miniworld.world.objects import WorldObject
from miniworld.world.perception import exits_of, ways_from
from miniworld.world.rights import is_wizard
from miniworld.world.transaction import Transaction
from miniworld.world.world import World


@reaction(order=20)
def note_found_rooms(tx: Transaction, registry: Registry) -> None:
    """Wizards see every room and agents read no map, so neither's file is burdened with a list."""
    if not tx.changes or tx.input.kind != LINE:
        return
    for change in list(tx.changes):
        walker = tx.world.get(change.id) if change.key == "location" else None
        if walker and walker.has(Explorer) and Thinker(walker).is_person and not is_wizard(walker):
            found = Explorer(walker).found
            places = (tx.world.get(change.before), tx.world.get(change.after))
            new = [room.id for room in places if room and room.type == ROOM and room.id not in found]
            if new:
                tx.set(walker, Explorer.found, [*found, *new])


class Survey:
    """Wizards know everything, spectators all but private rooms, and others what they have found."""

    def __init__(self, world: World, viewer: WorldObject | None, *, wizard: bool) -> None:
        self._world = world
        self._viewer = viewer
        self._wizard = wizard
        self._found = set(Explorer(viewer).found) if viewer else set()

    def knows(self, room: WorldObject) -> bool:
        if self._wizard:
            return True
        if self._viewer is None:
            return not Location(room).private
        # A boat is on the map only while it is in sight, or the map would tell where it has gone.
        return room.id in self._found or self._viewer.room in (room, room.location or room)

    def rooms(self) -> list[WorldObject]:
        return [room for room in self._world.all_with(Location) if room.room and self.knows(room)]

    def around(self, centre: WorldObject, most: int) -> list[MappedRoom]:
        """The nearest known rooms, the centre first. An exit to an unknown room leads to None."""
        nearest = breadth_first([centre], self._known_ways)
        return [self.describe(room) for room, _, _ in islice(nearest, most)]

    def _ways(self, room: WorldObject) -> list[tuple[str, WorldObject]]:
        exits = ways_from(room) if self._wizard else exits_of(room)
        return [(name, beyond) for name, way in exits.items() if (beyond := self._world.get(way.get("to")))]

    def _known_ways(self, room: WorldObject) -> list[tuple[str, WorldObject]]:
        return [(name, beyond) for name, beyond in self._ways(room) if self.knows(beyond)]

    def describe(self, room: WorldObject) -> MappedRoom:
        exits: list[Way] = []
        for name, beyond in self._ways(room):
            to, to_id = (beyond.name, beyond.id) if self.knows(beyond) else (None, None)
            exits.append({"name": name, "to": to, "to_id": to_id})
        people = [
            Occupant(id=other.id, name=other.name, you=other is self._viewer) for other in self._people(room)
        ]
        return {"id": room.id, "name": room.name, "exits": exits, "people": people}

    def _people(self, room: WorldObject) -> list[WorldObject]:
        viewer = self._viewer
        if self._wizard or viewer is None:
            return sorted(room.occupants, key=lambda other: other is not viewer)
        return [viewer, *company(viewer)] if room is viewer.room else []
