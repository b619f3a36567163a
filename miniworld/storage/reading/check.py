"""Finds what is wrong with a world as a whole, beyond the faults of its single files."""

from collections.abc import Iterator
from itertools import groupby

from miniworld.commands.engine.registry import Registry
from miniworld.rules.checking.mistakes import find_mistakes
from miniworld.storage.catalog import Catalog, Record
from miniworld.storage.disk.faults import Fault
from miniworld.storage.markdown.codec import typed_key
from miniworld.storage.markdown.layout import MEMORIES, is_mapped
from miniworld.storage.markdown.memories import read_memories
from miniworld.storage.reading.goal_faults import goal_faults
from miniworld.storage.reading.mark_faults import mark_faults
from miniworld.storage.reading.misfiled import misfiled_in
from miniworld.storage.reading.secret_faults import secret_faults
from miniworld.storage.reading.unmet import unmet_in
from miniworld.storage.sharing.copies import original_of_memories
from miniworld.storage.sharing.sheets import CHANGES
from miniworld.world.components import GIVEN, components_of
from miniworld.world.components.location import Location
from miniworld.world.fields import ROOM
from miniworld.world.graph import breadth_first
from miniworld.world.link_forms import WIKILINK
from miniworld.world.lore import LORE, names_anyone, read_lore
from miniworld.world.objects import WorldObject


def line_of(record: Record, key: str) -> int:
    return record.document.line_of(key) if record.document else 1


def _loops(catalog: Catalog, key: str, verb: str, remedy: str) -> Iterator[Fault]:
    world = catalog.world
    cleared: set[int] = set()
    for first in world.objects.values():
        chain: dict[int, WorldObject] = {}
        obj: WorldObject | None = first
        while obj and obj.id not in cleared and obj.id not in chain:
            chain[obj.id] = obj
            obj = world.get(obj.fields.get(key))
        if obj and obj.id in chain and (record := catalog.objects.get(obj.id)):
            loop = list(chain.values())[list(chain).index(obj.id) :]
            names = f" {verb} ".join(each.name for each in [*loop[:10], obj])
            kind = "Containment" if key == "location" else "Prototype"
            yield Fault(record.path, line_of(record, key), f"{kind} cycle: {names}.", remedy)
        cleared.update(chain)


def _unreachable(catalog: Catalog) -> Iterator[Fault]:
    world = catalog.world
    # A room that some rule names may be reached by that rule, and a prototype is not for visiting.
    entrances = {world.root.fields.get("start")}
    for obj in world.objects.values():
        entrances.add(obj.fields.get("prototype"))
        for link in WIKILINK.finditer(obj.fields.get("rules", "")):
            entrances.update(catalog.links.candidates(link[0], (ROOM,)))
    # A boat's exits can be reached from wherever it is moored.
    entrances.update(obj.id for obj in world.all_with(Location) if obj.location)

    def ways_from(id: int | None) -> list[tuple[str, int]]:
        room = world.get(id)
        return [(name, way["to"]) for name, way in Location(room).exits.items()] if room else []

    reached = {id for id, _, _ in breadth_first(entrances, ways_from)}
    start = world.start.name if world.start else "the start"
    for room in world.of_type(ROOM):
        if room.id not in reached and (record := catalog.objects.get(room.id)):
            cause = f"Unreachable room: no exits lead from {start} to {room.name}."
            yield Fault(record.path, 1, cause, "Add an exit to it in another room.", True)


def _uninherited(catalog: Catalog) -> Iterator[Fault]:
    world = catalog.world
    for prototype in map(world.objects.__getitem__, world.having(GIVEN)):
        for heir in world.heirs_of(prototype.id):
            given = components_of(heir.type, *prototype.fields[GIVEN])
            if not given <= heir.components and (record := catalog.objects.get(heir.id)):
                cause = f"{heir.name} does not inherit the components of {prototype.name}."
                remedy = f"To have them, add `components: [{', '.join(prototype.fields[GIVEN])}]`."
                yield Fault(record.path, line_of(record, "prototype"), cause, remedy, True)


def _in_memories(catalog: Catalog) -> Iterator[Fault]:
    for path in catalog.folder.walk(catalog.spelt(MEMORIES)):
        if catalog.owner_of(path) is not None and not original_of_memories(catalog.folder, path):
            yield from read_memories(catalog.folder, path).faults[:20]


def _lore_for_nobody(catalog: Catalog) -> Iterator[Fault]:
    for record in catalog.files.values():
        for lore in (read_lore(key, value) for key, value in record.fields.items() if key.startswith(LORE)):
            for key, names in (
                ("characters", lore.characters),
                ("except_characters", lore.except_characters),
            ):
                for name in (name for name in names if not names_anyone(name, catalog.world)):
                    line = line_of(record, typed_key(record.document.data, key) if record.document else key)
                    cause = f"There is no character called {name[:80]}."
                    yield Fault(
                        record.path, line, cause, "Give their whole name, or link to their file.", True
                    )


def _destroyed(catalog: Catalog) -> Iterator[Fault]:
    for id in catalog.changes.gone:
        cause = f"This has been destroyed, as {CHANGES}/ records, so its file has no effect."
        yield Fault(catalog.objects[id].path, 1, cause, "It goes when those changes are folded in.", True)


def _in_rules(catalog: Catalog, registry: Registry) -> Iterator[Fault]:
    for id, mistakes in groupby(find_mistakes(catalog.world, registry), lambda mistake: mistake.id):
        if record := catalog.objects.get(id):
            lines = record.document.source_lines("Rules") if record.document else [1]
            for mistake in mistakes:
                line = lines[min(mistake.line, len(lines) - 1)]
                yield Fault(record.path, line, mistake.cause, mistake.remedy, mistake.warning)


def faults_across_files(catalog: Catalog, registry: Registry) -> list[Fault]:
    """Find what is written and does not take effect, where no one file shows it."""
    found = set(misfiled_in(catalog))
    found.update(_loops(catalog, "location", "is in", "Give one of them a room as its `location`."))
    found.update(_loops(catalog, "prototype", "inherits from", "Remove one `prototype`."))
    found.update(_uninherited(catalog))
    found.update(_lore_for_nobody(catalog))
    found.update(unmet_in(catalog))
    found.update(goal_faults(catalog))
    found.update(_in_rules(catalog, registry))
    found.update(secret_faults(catalog))
    found.update(mark_faults(catalog))
    return sorted(found)


def faults_of(catalog: Catalog, registry: Registry) -> list[Fault]:
    found = {fault for faults in catalog.faults.values() for fault in faults}
    found.update(_destroyed(catalog))
    return sorted(
        found.union(faults_across_files(catalog, registry), _unreachable(catalog), _in_memories(catalog))
    )


def brought_alive(catalog: Catalog) -> list[Record]:
    """The person's own notes that `types` in world.md has made into objects."""
    records = (
        record
        for record in catalog.objects.values()
        if record.is_object and record.fields and is_mapped(record.path)
    )
    return sorted(records, key=lambda record: record.path)
