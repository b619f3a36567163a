"""A small vault as a person might type it, and ways to look at one."""

import asyncio
import os
import shutil
import time

from miniworld.commands.engine.inputs import apply_input
from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.daemons.text_manager import TextManager
from miniworld.daemons.world_keeper.daemon import standard_registry
from miniworld.storage.disk.files import Folder
from miniworld.storage.past.playback import Replay
from miniworld.storage.reading.check import faults_of
from miniworld.world.world import World

# Raise it to make the randomised tests search for longer.
EFFORT = int(os.environ.get("MINIWORLD_TEST_EFFORT", 1))
INN = {
    "world.md": '---\nformat: 1\nname: Inn\nstart: "[[Hall]]"\nplayer: "[[Ada]]"\nnext_id: 6\n---\n',
    "rooms/Hall.md": '---\nid: 1\nexits:\n  north: "[[Yard]]"\n---\nA hall.\n',
    "rooms/Yard.md": '---\nid: 2\nexits:\n  south: "[[Hall]]" # home\n  east: "[[Barn]]"\n---\nA yard.\n',
    "rooms/Barn.md": '---\nid: 3\nexits:\n  west: "[[Yard]]"\n---\nA barn, off the [[Yard|court]].\n',
    "characters/Ada.md": '---\nid: 4\nlocation: "[[Hall]]"\n---\nA guest.\n',
    "characters/Eliza.md": (
        '---\nid: 5\n# my comment\nlocation: "[[Yard]]"\ntags: [npc]\nthink_interval: 8\n---\n'
        "A gardener. %%spy%%\n\n## Profile\nYou dig.\n\n## GM\nShe did it.\n"
    ),
}
YARD, ELIZA = "rooms/Yard.md", "characters/Eliza.md"


def vault_of(stage):
    return stage.runtime.vault


def read(folder, path):
    return (folder / path).read_bytes().decode()


def markdown(folder):
    paths = (
        path for path in folder.rglob("*") if path.suffix.lower() == ".md" and ".miniworld" not in path.parts
    )
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def objects(world):
    return {id: obj.fields for id, obj in world.objects.items()}


def loaded(folder):
    return objects(read_vault(folder).world)


def faults(folder, *, warnings=False):
    found = faults_of(read_vault(folder).catalog, standard_registry())
    return [fault for fault in found if warnings or not fault.warning]


def replayed(folder):
    texts, registry = TextManager().defaults, standard_registry()
    replay = Replay(
        Folder(folder), lambda: World(texts), lambda world, input: apply_input(world, registry, input).tx
    )
    list(replay.run())
    return replay


def as_after_a_crash(folder, copy):
    """What a kill leaves is what is on disk at that instant."""
    return shutil.copytree(
        folder, copy, symlinks=True, ignore=shutil.ignore_patterns("lock", "logs", "cache")
    )


async def save_as_editor(stage, path, text):
    (stage.path / path).parent.mkdir(parents=True, exist_ok=True)
    (stage.path / path).write_bytes(text.encode())
    await vault_of(stage).refresh()


async def retype(stage, path, old, new):
    text = read(stage.path, path)
    assert old in text
    await save_as_editor(stage, path, text.replace(old, new))


async def until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        await asyncio.sleep(0.01)
