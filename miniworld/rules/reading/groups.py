"""Whom the rules under `For anything with price`, `For everyone` or `For the world` are lent to."""

import re
from dataclasses import dataclass

from miniworld.rules.reading.spelling import folded
from miniworld.world.components.actor import Actor
from miniworld.world.components.identity import Identity
from miniworld.world.components.item import Item
from miniworld.world.components.location import Location
from miniworld.world.fields import WORLD, Component
from miniworld.world.objects import WorldObject
from miniworld.world.rights import is_wizard, may_change
from miniworld.world.world import World

#: Each is (kind, sentence), as in `grammar`.
GROUPS = [
    ("thing", "For anything with <marks>"),
    ("person", "For anyone with <marks>"),
    ("person", "For everyone[ with <marks>]"),
    ("item", "For any item with <marks>"),
    ("room", "For any room with <marks>"),
    (WORLD, "For the world"),
]
_COMPONENTS: dict[str, type[Component]] = {"person": Actor, "item": Item, "room": Location}


def marks_of(obj: WorldObject) -> set[str]:
    """Name its properties, but for those that are blank or `false`. A 0 counts."""
    if "props" not in obj.fields and "prototype" not in obj.fields:
        return set()
    return {folded(key) for key, value in obj.props.items() if value is not False and value not in (None, "")}


def marked(world: World, marks: tuple[str, ...]) -> list[WorldObject]:
    """List all that have one of these properties, their own or inherited, oldest first."""
    wanted, stating = set(marks), map(world.objects.__getitem__, world.having("props"))
    family = [
        obj for obj in stating if obj.type != WORLD and wanted.intersection(map(folded, obj.fields["props"]))
    ]
    seen = set(family)
    for member in family:
        heirs = [heir for heir in world.heirs_of(member.id) if heir not in seen]
        seen.update(heirs)
        family += heirs
    return sorted((obj for obj in family if wanted & marks_of(obj)), key=lambda obj: obj.id)


def examples_in(*prose: str) -> dict[str, str]:
    """Give the properties that prose explains, such as `price: 3`, each with its first example."""
    found: dict[str, str] = {}
    for text in prose:
        for name, example in re.findall(r"`(\w+)(?:: ([^`\n]+))?`", text):
            found[name.casefold()] = found.get(name.casefold()) or example
    return found


def is_the_authors(source: WorldObject) -> bool:
    """Tell whether it has no owner, or a wizard."""
    owner = Identity(source).owner
    return owner is None or bool((found := source.world.get(owner)) and is_wizard(found))


@dataclass(frozen=True)
class Group:
    kind: str
    #: Any one of these properties will do. With none, all of the kind belong.
    marks: tuple[str, ...] = ()

    def lends(self, source: WorldObject, holder: WorldObject, marks: set[str]) -> bool:
        """Tell whether the holder, with these marks, gets the rules. A builder's go only to their own."""
        if (holder.type == WORLD) != (self.kind == WORLD) or (self.marks and marks.isdisjoint(self.marks)):
            return False
        if self.kind in _COMPONENTS and not holder.has(_COMPONENTS[self.kind]):
            return False
        owner = source.world.get(Identity(source).owner)
        return is_the_authors(source) or bool(owner and may_change(owner, holder))

    def members(self, source: WorldObject) -> list[WorldObject]:
        world = source.world
        if self.marks:
            found = marked(world, self.marks)
        else:
            found = [world.root] if self.kind == WORLD else world.all_with(_COMPONENTS[self.kind])
        return [obj for obj in found if self.lends(source, obj, set(self.marks))]
