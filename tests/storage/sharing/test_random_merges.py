"""Two people play and build at random on two branches, and git merges them."""

import os
from collections import Counter
from random import Random

import pytest

from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.storage.markdown.memories import read_memories
from miniworld.world.components.location import Location
from tests.storage.inn import EFFORT, faults, loaded, objects, vault_of
from tests.storage.sharing.branches import clones, commit, git, needs_git, pull, repository
from tests.support import open_world, write_files

pytestmark = needs_git
FIRST_SEED = int(os.environ.get("MINIWORLD_TEST_SEED", 0))


def random_line(stage, chance, side):
    """Both sides draw on the same few names. Only prose is divided, so that no sentence is written twice."""
    world, pick = stage.world, chance.choice
    things = [obj for obj in world.objects.values() if obj.id]
    room, person = (pick(world.of_type(type)) for type in ("room", "character"))
    actor = pick([world.player, person])
    near = [obj for obj in (*actor.room.contents, *actor.contents) if obj.type == "item"] or things
    item, other, anything = (f"#{obj.id}" for obj in (pick(near), pick(near), pick(things)))
    mine = f"#{pick([obj for obj in things if obj.id % 2 == side] or [world.root]).id}"
    way = pick([*Location(actor.room).exits, "up"])
    word, name = pick(["rain", "soup", "owls"]), pick(["Cellar", "Loft", "Well", "Pell"])
    words = f"{word} {chance.randrange(1000)}"
    playing = [
        f"go {way}", f"go {way}", f"say {words}", f"think {words}", f"take {item}", f"take 3 {item}",
        f"drop {item}", f"put {item} in {other}", f"give {item} to #{person.id}", f"close {item}",
        f"open {item}", "ring", "look", f"note {pick(['Weeds', 'Ideas'])} -> {words}", f"plan Find {words}",
        "@drop-goal 1", f"@regard #{person.id} -> fond of {words}", f"whisper #{person.id} {words}",
    ]  # fmt: skip
    building = [
        f"@dig {name}", f"@dig {name} -> {words}", f"@tp #{room.id}", f"@tp {item} -> #{room.id}",
        f"@exit {pick(['up', 'west', 'door'])} to #{room.id}", f"@exit down to #{room.id}", f"@unlink {way}",
        f"@create {word}", f"@spawn {name} -> You like {words}.", f"@set {anything} {word} -> {words}",
        f"@set {anything} aliases -> {word}, {name}", f"@set #{room.id} dark -> {pick(['yes', 'no'])}",
        f"@set world {word} -> {words}", f"@set world start -> #{room.id}", f"@rename {anything} -> {name}",
        f"@describe {mine} -> All {words}.", f"@edit-profile {mine} -> You like {words}.",
        f"@destroy {anything}", "@undo", f"@overwrite-note Ideas -> {words}", "@save",
    ]  # fmt: skip
    return (actor.id, pick(playing)) if chance.random() < 0.5 else (world.player.id, pick(building))


async def play_at_random(stage, chance, side):
    for _ in range(40):
        await stage.runtime.keeper.perform(*random_line(stage, chance, side))
        stage.runtime.keeper.pass_time(chance.choice([1, 7]))
    if chance.random() < 0.3:
        write_files(stage.path, {f"rooms/Shed {side} {chance.randrange(10**6)}.md": "Written by hand.\n"})
    await vault_of(stage).refresh()
    await vault_of(stage).save()
    assert loaded(stage.path) == objects(stage.world)


class Census:
    """What one commit holds."""

    def __init__(self, folder):
        vault = read_vault(folder)
        self.world = world = vault.world
        self.counters = vault.catalog.stated_counters(vault.catalog.root.document)
        self.ids = set(world.objects)
        self.exits = {
            (room.id, way["to"]) for room in world.of_type("room") for way in Location(room).exits.values()
        }
        self.memories = Counter(
            (vault.catalog.owner_of(path), memory)
            for path in vault.folder.walk("memories")
            for memory in read_memories(vault.folder, path).memories
        )
        self.lines = {
            (obj.id, line)
            for obj in world.objects.values()
            for key, value in obj.fields.items()
            if key.startswith("note:") or key in ("goals", "relationships")
            for line in (value["text"] if ":" in key else value).split("\n")
            if line
        }
        self.found = {(obj.id, id) for obj in world.objects.values() for id in obj.fields.get("found", ())}


def assert_whole(base, sides, merged, folder):
    """All that either side made is there, unless the other destroyed what it hangs on."""
    destroyed = set().union(*(base.ids - side.ids for side in sides))
    assert not (sides[0].ids & sides[1].ids) - base.ids
    assert merged.ids == (sides[0].ids | sides[1].ids) - destroyed
    for side in sides:
        assert not side.memories - merged.memories
        assert merged.world.clock >= side.counters.clock
        assert merged.counters.next_event > max(memory.id or 0 for _, memory in side.memories)
        for kind in ("exits", "found", "lines"):
            made = getattr(side, kind) - getattr(base, kind)
            assert {each for each in made if destroyed.isdisjoint(each)} <= getattr(merged, kind), kind
    assert stray_faults(folder) == []


def stray_faults(folder):
    """The bell's rule names the yard, and is at fault once that is destroyed, with or without a merge."""
    lost_yard = 2 not in loaded(folder)
    return [
        fault
        for fault in faults(folder)
        if not (lost_yard and "Dangling link: there is nothing" in fault.cause)
    ]


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + 4 * EFFORT))
async def test_random_play_and_building_merge_whole(tmp_path, monkeypatch, seed):
    """Two clones, or two branches of one checkout, diverge and merge. The world may be open meanwhile."""
    chance = Random(seed)
    monkeypatch.setattr("secrets.randbits", Random(-seed).getrandbits)
    as_clones, running = seed % 2, seed // 2 % 2
    ours, theirs = clones(tmp_path) if as_clones else [repository(tmp_path / "ours")] * 2
    for _ in range(2):
        if not as_clones:
            git(ours, "checkout", "-q", "-B", "side")
        base = Census(ours)
        async with open_world(theirs) as stage:
            await play_at_random(stage, chance, 1)
        commit(theirs)
        sides = [Census(theirs)]
        if not as_clones:
            git(ours, "checkout", "-q", "main")
        async with open_world(ours) as stage:
            await play_at_random(stage, chance, 0)
            commit(ours)
            sides.append(Census(ours))
            if running:
                pull(ours, theirs) if as_clones else git(ours, "merge", "--no-edit", "side")
                await vault_of(stage).refresh()
                assert loaded(ours) == objects(stage.world)
        if not running:
            pull(ours, theirs) if as_clones else git(ours, "merge", "--no-edit", "side")
        assert git(ours, "status", "--porcelain") == ""
        assert_whole(base, sides, merged := Census(ours), ours)
        if as_clones:
            pull(theirs, ours)
            assert loaded(theirs) == objects(merged.world)
    git(ours, "config", "miniworld.inplace", "main")
    async with open_world(ours) as stage:
        await stage.do("say That is all.")
    assert not list(ours.glob("miniworld-changes/*")) and loaded(ours) == objects(stage.world)
    folded = Census(ours)
    assert (folded.ids, folded.exits, folded.lines) == (merged.ids, merged.exits, merged.lines)
    assert not [key for key in merged.memories - folded.memories if key[0] in merged.ids]
    assert stray_faults(ours) == []
