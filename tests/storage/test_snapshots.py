"""A snapshot holds all that was acknowledged or is refused, and an oversize one is refused unread."""

import errno
import os
import struct
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest

from miniworld.storage.past import archive
from miniworld.storage.past.snapshots import SNAPSHOTS
from tests.storage.inn import INN, YARD, faults, loaded, markdown, objects, read, save_as_editor, vault_of
from tests.support import open_world, write_files

HALL = "rooms/Hall.md"
BROKEN = INN[HALL].replace("exits:", "mine: [unclosed\nexits:")
NOTE = "notes/Ada/Tea.md"


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        (HALL, BROKEN, "@describe here -> Gilt."),
        (HALL, BROKEN, "@rename here -> Lobby"),
        (HALL, "", "@describe here -> Gilt."),
        (HALL, "", "say Nothing waits"),
        ("world.md", INN["world.md"].replace("name: Inn", "name: [Inn"), "@set world start -> Yard"),
        (NOTE, "---\nkind: [\n---\nGreen", "note Tea -> Black"),
    ],
)
async def test_a_snapshot_holds_what_waits_for_a_broken_file(inn, path, text, line):
    await inn.play("> note Tea -> Green\n> @save")
    sound = read(inn.path, path)
    await save_as_editor(inn, path, text)
    await inn.play(f"> {line}\n> snapshot a\n{path} is broken")
    expected = {id: dict(fields) for id, fields in objects(inn.world).items()}
    await save_as_editor(inn, path, sound)
    await inn.play("> @describe #1 -> Later.\n> note Tea -> Later\n> restore a")
    assert objects(inn.world) == loaded(inn.path) == expected and faults(inn.path) == []
    assert text in read(inn.path, "miniworld-conflicts.md")


async def test_a_file_that_was_broken_before_the_world_opened(folder):
    async with open_world(write_files(folder, {HALL: BROKEN})) as stage:
        await stage.play("> @describe here -> Gilt.\n> snapshot a")
        await save_as_editor(stage, HALL, INN[HALL])
        await stage.play("> restore a\n> look\nGilt.\nnorth")


async def test_a_broken_file_that_nothing_waits_for_comes_back_as_typed_and_plays_as_it_did(inn):
    await save_as_editor(inn, HALL, BROKEN)
    await inn.play("> snapshot a\n> @rename here -> Lobby\n> restore a\n> look\nHall")
    await save_as_editor(inn, HALL, INN[HALL].replace("A hall", "Later"))
    await inn.play("> restore a\n> look\nA hall.")
    assert read(inn.path, HALL) == BROKEN and loaded(inn.path) == objects(inn.world)


async def test_restoring_over_a_broken_file_keeps_what_waited_for_it(inn):
    await inn.do("snapshot calm")
    await save_as_editor(inn, HALL, BROKEN)
    await inn.play("> @describe here -> Gilt.\n> restore calm\n> look\nA hall.")
    await inn.play("> restore before-restore\n> look\nGilt.")


async def test_a_snapshot_that_would_lack_something_is_refused(inn, monkeypatch):
    def failing(call, path):
        real = getattr(os, call)

        def fail(*arguments, **more):
            if any(str(argument).endswith(path) for argument in arguments):
                raise OSError(errno.EIO, "Input/output error")
            return real(*arguments, **more)

        return fail

    await inn.play("> say Hello\n> @save\n> @describe Yard -> Swept.")
    (memories,) = (inn.path / "memories/Ada").iterdir()
    for call, path in (("replace", YARD), ("open", f"Ada/{memories.name}")):
        with monkeypatch.context() as patch:
            patch.setattr(os, call, failing(call, path))
            await inn.play(f"> snapshot a\n! No snapshot was taken\n{path}")
    (inn.path / "world.md").unlink()
    await vault_of(inn).refresh()
    await inn.play("> snapshot a\n! No snapshot\n> snapshot --list\nno snapshots")


def claim_size(path, size):
    raw = bytearray(path.read_bytes())
    at = -1
    while (at := raw.find(b"PK\1\2", at + 1)) >= 0:
        struct.pack_into("<I", raw, at + 24, size)
    path.write_bytes(raw)


@pytest.mark.parametrize(
    ("members", "method", "size", "cause"),
    [
        ({"rooms/A.md": "x"}, ZIP_DEFLATED, 300 * 2**20, "600 MB, and the limit is 512 MB"),
        ({"rooms/A.md": "x"}, ZIP_DEFLATED, 20 * 2**20, "100 times its size"),
        ({"rooms/A.md": "x" * 10**6}, ZIP_DEFLATED, 5, "CRC"),
        ({"rooms/A.md": "x"}, ZIP_BZIP2, None, "unusual"),
        ({f"{n}.md": "" for n in range(30)}, ZIP_DEFLATED, None, "limit of 20 files"),
        ({"a/" * 70 + "b.md": ""}, ZIP_DEFLATED, None, "limit of 64"),
        ({"a.md": "", "a.md/b.md": ""}, ZIP_DEFLATED, None, "a.md/b.md"),
        ({"x" * 300 + ".md": ""}, ZIP_DEFLATED, None, "it holds xxx"),
    ],
)
async def test_an_unfit_snapshot_is_refused_before_anything_is_written(
    inn, monkeypatch, members, method, size, cause
):
    monkeypatch.setattr(archive, "MAX_FILES", 20)
    (inn.path / SNAPSHOTS).mkdir()
    with ZipFile(file := inn.path / SNAPSHOTS / "bad.zip", "w", method) as zipped:
        for name, text in {"world.md": INN["world.md"], **members}.items():
            zipped.writestr(name, text)
    if size:
        claim_size(file, size)
    before = markdown(inn.path), sorted(inn.path.rglob("*"))
    await inn.play(f"> restore bad\n! nothing was changed\n{cause}")
    assert (markdown(inn.path), sorted(inn.path.rglob("*"))) == before


async def test_every_snapshot_that_is_taken_can_be_restored(inn, monkeypatch):
    monkeypatch.setattr(archive, "ANY_RATIO_BYTES", 1000)
    await save_as_editor(inn, "lore/Echo.md", "echo echo echo\n" * 50_000)
    await inn.play("> snapshot repetitive\n> restore repetitive")
    monkeypatch.setattr(archive, "MAX_BYTES", 1000)
    await inn.play("> snapshot large\n! the limit")
