"""A seeded session of building, speech, snapshots and outside edits, on the daemons that store a world."""

import os
import re
from dataclasses import dataclass, field
from functools import cache
from random import Random

from miniworld.config import Config
from miniworld.daemons.hub import Hub
from miniworld.daemons.markdown_vault.daemon import MarkdownVault
from miniworld.daemons.text_manager import TextManager
from miniworld.daemons.world_keeper.daemon import WorldKeeper, standard_registry
from miniworld.errors import UserError
from miniworld.storage.catalog import TRASH
from miniworld.storage.disk.files import Folder
from miniworld.world.world import World

FIRST_WORLD = {
    "world.md": b'---\nformat: 1\nstart: "[[Hall]]"\nplayer: "[[Ada]]"\n---\n',
    "rooms": None,
    "rooms/Hall.md": b'---\nid: 1\nexits:\n  north: "[[Yard]]"\n---\nA hall.\n',
    "rooms/Yard.md": b'---\nexits:\n  south: "[[Hall]]" # home\n---\nA yard, with no id.\n',
    "characters": None,
    "characters/Ada.md": b'---\nid: 2\nlocation: "[[Hall]]"\n---\nA builder.\n',
    "characters/Bo.md": b'---\nid: 3\nlocation: "[[Hall]]"\n---\nA witness.\n',
}
BREAKAGE = b"broken: [unclosed\n"
TYPED = "typed"


@cache
def parts():
    return TextManager(), standard_registry(), Config.load({"seed": 1})


class _Unhurried(MarkdownVault):
    """Runs no timers and no watcher. The session says when a second has passed or an edit is noticed."""

    def spawn(self, work):
        work.close()


def state_of(store):
    """What commands and noticed edits have made. Marks typed into files are looked for there instead."""
    world, objects = store.world, {}
    for id, obj in world.objects.items():
        props = {key: value for key, value in obj.fields.get("props", {}).items() if TYPED not in key}
        objects[id] = {**obj.fields, "props": props}
    # Nobody has witnessed an edit that is first read at the next start.
    memories = {
        owner: witnessed
        for owner, held in world.recent.items()
        if owner in objects and (witnessed := [(m.id, m.text) for m in held if m.source is not None])
    }
    # Whoever is back from the trash gets their memories at the next save, so those are not known yet.
    saved = {id for id, record in store.catalog.objects.items() if record.key}
    trashed = {int(entry.name) for entry in store.folder.entries(TRASH) if entry.name.isdigit()}
    return objects, memories | dict.fromkeys((trashed - saved | store.diary.returned) & objects.keys())


@dataclass
class Past:
    """What the sessions so far have left to be kept."""

    marks: list[str] = field(default_factory=list)
    snapshots: dict = field(default_factory=dict)

    def copy(self):
        return Past(list(self.marks), dict(self.snapshots))


class Host:
    def __init__(self, root):
        texts, registry, config = parts()
        self.world = World(texts.defaults)
        self.hub = Hub(root, config, self.world, registry, live=False)
        self.keeper = WorldKeeper(self.hub)
        self.vault = _Unhurried(self.hub, self.keeper, texts)
        self.store = self.vault.store

    async def start(self):
        try:
            await self.vault.start()
        except BaseException:
            self.store.release()
            raise
        await self.keeper.start()
        return self


class Session:
    """After `step`: `did` says what it was, `ok` whether it was acknowledged, `synced` if all is safe."""

    def __init__(self, root, disk, past, seed):
        self.root, self.disk, self.past, self._seed = root, disk, past, seed
        self.host = None
        self.did, self.ok, self.synced = "", True, False
        # The step is an edit that is in the files before the world does anything.
        self.edited = False

    async def step(self, number, *, last=False):
        self._chance, self._word = Random(f"{self._seed} {number}"), f"{self._seed}x{number}"
        self.ok, self.synced, self.edited = True, False, False
        others = {self._type: 12, self._edit: 3, self._mark: 2, self._break: 1, self._wait: 1, self.open: 1}
        act = self._chance.choices(list(others), list(others.values()))[0]
        await self.attempt(self.open if self.host is None else self.close if last else act)

    async def attempt(self, act):
        self.did = act.__name__.strip("_")
        try:
            await act()
        except UserError as error:
            self.ok, self.synced, self.did = False, False, f"{self.did}: {error}"

    async def open(self):
        """With the world open already, this is a kill and a new start."""
        self.kill()
        self.host = await Host(self.root).start()

    async def close(self):
        host, self.host = self.host, None
        await host.vault.stop()
        self.synced = True

    def kill(self):
        if self.host:
            self.host.store.release()
            self.host = None

    async def save(self):
        await self.host.vault.refresh()
        await self.send("@save")

    async def _wait(self):
        with self.host.store.writing("Not synced"):
            self.host.store.journal.sync()
        self.synced = True

    async def _type(self):
        chance, world, word = self._chance, self.host.world, self._word
        other = f"#{chance.choice(sorted(world.objects)[1:])}"
        room = f"#{chance.choice(world.of_type('room')).id}"
        past = chance.choice(sorted(self.past.snapshots) or ["none"])
        lines = {
            f"say Hello {word}": 3, f"note Log {chance.randrange(2)} -> {word}": 1, f"@dig Room {word}": 2,
            f"@exit way{word} to {room}": 2, f"@describe {other} -> Text {word}": 3, f"@tp {room}": 1,
            f"@rename {other} -> Name {word}": 3, f"@spawn Guest {word} -> A guest": 1,
            f"@create Cup {word}": 1, f"@destroy {other}": 2, "@undo": 3, "@save": 4,
            f"snapshot s{word}": 2, f"restore {past}": 2 if self.past.snapshots else 0,
        }  # fmt: skip
        line = chance.choices(list(lines), list(lines.values()))[0]
        if line.startswith(("@destroy", "@undo")):
            # Or a mark noticed afterwards would call the destroyed thing back, as it is meant to.
            await self.host.vault.refresh()
        await self.send(line)

    async def send(self, line):
        world, (verb, _, rest) = self.host.world, line.partition(" ")
        self.did = line
        reply = await self.host.keeper.perform(world.player.id, line)
        assert "Miniworld itself failed" not in reply.output, reply.output
        self.ok, self.did = reply.ok, f"{line}: {reply.output[:200]}"
        self.synced = reply.ok and verb in ("@save", "snapshot", "restore")
        if reply.ok and verb == "snapshot":
            self.past.snapshots[rest] = state_of(self.host.store)
        if reply.ok and verb == "restore":
            now, then = _by_name(state_of(self.host.store)), _by_name(self.past.snapshots[rest])
            assert_same(now, [then], f"{line} gave another world")

    def _some_file(self, *, memories=False):
        folder = Folder(self.root)
        trees = ("rooms", "characters", "items", *(["memories"] * memories))
        path = self._chance.choice(sorted(path for tree in trees for path in folder.walk(tree)))
        return path, folder.content(path)

    def _save_as_editor(self, path, raw):
        with self.disk.faultless():
            Folder(self.root).write(path, raw)
        self.did += f" {path}"

    async def _edit(self):
        """An edit that the watcher notices at once, and that must show in the world."""
        await self._wait()
        path, raw = self._some_file()
        what = self._chance.choice(["retype", "create", "rename"])
        # An edit that the world has overtaken is decided by the merge, which is not what is tried here.
        record = self.host.store.catalog.files.get(path)
        is_level = record and not self.host.store.unfinished and record.id in self.host.world.objects
        if what == "create" or BREAKAGE in raw or not is_level:
            self._save_as_editor(f"rooms/New {self._word}.md", b"Typed by hand.\n")
        elif what == "retype":
            front = raw[: raw.index(b"\n---\n") + 5] if raw.startswith(b"---") else b""
            self._save_as_editor(path, front + f"Retyped {self._word}.\n".encode())
        else:
            with self.disk.faultless():
                os.rename(self.root / path, (self.root / path).with_stem(f"Moved {self._word}"))
                Folder(self.root).sync_names(path.rpartition("/")[0])
            self.did += f" renames {path}"
        self.edited = True
        await self.host.vault.refresh()

    async def _mark(self):
        """An edit that the watcher has not noticed by the next step, which may be a save of that file."""
        (path, raw), mark = self._some_file(memories=True), f"{TYPED}{self._word}z"
        if (record := self.host.store.catalog.files.get(path)) and record.id not in self.host.world.objects:
            return
        if path.startswith("memories"):
            self._save_as_editor(path, raw + f"- {mark}\n".encode())
        else:
            self._save_as_editor(path, _with_front_line(raw, f"{mark}: by hand\n".encode()))
        self.past.marks.append(mark)

    async def _break(self):
        if not self.mend():
            path, raw = self._some_file()
            self._save_as_editor(path, _with_front_line(raw, BREAKAGE))
        await self.host.vault.refresh()

    def mend(self):
        broken = broken_files(Folder(self.root))
        for path, raw in broken.items():
            self._save_as_editor(path, raw)
        return bool(broken)


def broken_files(folder):
    """Each with its text as it is once mended."""
    texts = {path: folder.content(path) for path in folder.walk() if "/" in path}
    return {path: raw.replace(BREAKAGE, b"") for path, raw in texts.items() if BREAKAGE in raw}


def _with_front_line(raw, line):
    if not raw.startswith(b"---\n"):
        return b"---\n%s---\n%s" % (line, raw)
    return re.sub(rb"(?<=\n)---\n", lambda fence: line + fence[0], raw, count=1)


def _by_name(state):
    """A file that states no id may come back from a snapshot with a new one."""
    objects, memories = state
    names = {id: fields.get("name") for id, fields in objects.items()}

    def named(fields):
        exits = {way: names[to["to"]] for way, to in fields.get("exits", {}).items()}
        links = {key: names.get(fields.get(key)) for key in ("location", "owner", "start", "player")}
        return fields | links | {"exits": exits}

    return {names[id]: named(fields) for id, fields in objects.items()}, memories


def _agree(mine, theirs):
    pairs = ((mine.get(owner, []), theirs.get(owner, [])) for owner in mine.keys() | theirs.keys())
    return all(one == other or None in (one, other) for one, other in pairs)


def assert_same(state, allowed, what):
    objects, memories = state
    if not any(objects == theirs and _agree(memories, held) for theirs, held in allowed):
        differences = [
            f"#{id} has {mine.get(id)}, not {theirs.get(id)}"
            for mine, theirs in zip(state, allowed[-1], strict=True)
            for id in mine.keys() | theirs.keys()
            if mine.get(id) != theirs.get(id)
        ]
        raise AssertionError(f"{what}: {'; '.join(differences)}")
