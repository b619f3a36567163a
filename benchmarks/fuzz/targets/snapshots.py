"""Snapshots: any bytes are restored whole, with the present kept, or refused with nothing changed."""

import asyncio
import io
from contextlib import suppress
from functools import cache
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from benchmarks.faults.disk import photograph
from benchmarks.faults.samples import killed, laid_out, play
from miniworld.storage.disk.files import Folder, is_markdown
from miniworld.storage.past import archive, snapshots

PLACE = f"{snapshots.SNAPSHOTS}/calm.zip"
WORDS = [
    b"PK\1\2",
    b"PK\3\4",
    b"PK\5\6",
    b"PK\6\6",
    b"PK\6\7",
    b"\1\0\x10\0",
    b"\xff\xff\xff\xff",
    b"../",
    b".md",
]
NAMES = [
    "",
    ".",
    "..",
    "rooms",
    "Rooms",
    "notes",
    "memories",
    "Ada",
    "Hall.md",
    "world.md",
    "a\\b.md",
    "é.MD",
]
NAMES += [
    "Hall.md.as-typed",
    "characters",
    ".miniworld",
    "x" * 250 + ".md",
    "miniworld-conflicts.md",
    "a\n.md",
]


def unzipped(data):
    with ZipFile(io.BytesIO(data)) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}, zipped.comment


SEEDS = [archive.pack(*unzipped(killed()[PLACE]), method) for method in (ZIP_DEFLATED, ZIP_STORED)]


def mutate(data, chance):
    """Copy or move one file of a sound zip to another name."""
    with suppress(Exception):
        files, comment = unzipped(data)
        source = chance.choice(sorted(files))
        name = "/".join(chance.choices(NAMES, k=chance.randint(1, 3)))
        files[name] = files.pop(source) if chance.random() < 0.3 else files[source]
        return archive.pack(files, comment, ZIP_STORED)
    return data


def markdown(root):
    folder = Folder(root)
    return {path: folder.content(path) for path in folder.walk()}


@cache
def closed():
    with laid_out(killed()) as root:
        asyncio.run(play(root, []))
        return photograph(root)


def check(data):
    with laid_out(closed() | {PLACE: data}) as root:
        before, (snapshot,) = markdown(root), snapshots.listed(Folder(root))
        _, (answer,) = asyncio.run(play(root, [f"restore {snapshot.name[:80]}"]))
        after = markdown(root)
        if "restore before-restore" not in answer.output:
            assert after == before, answer.output
            return
        kept, _ = unzipped((root / snapshots.SNAPSHOTS / "before-restore.zip").read_bytes())
        assert kept == before
        if answer.ok:
            names = ZipFile(io.BytesIO(data)).namelist()
            # The notes and memories of someone who is not in the snapshot go to the trash with them.
            found = [path.as_posix() for path in root.rglob("*")]
            for name in filter(is_markdown, names):
                assert any(path.endswith(f"/{name}") for path in found), name
