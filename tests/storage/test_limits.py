"""The engine's own files, past their limits or forged."""

import json
import os
from dataclasses import replace

import pytest

from miniworld.errors import UserError
from miniworld.storage.disk import records
from miniworld.storage.disk.files import Folder
from miniworld.storage.ledger import LEDGER
from miniworld.storage.past import lines
from miniworld.storage.past.checkpoint import CHECKPOINT, Checkpoint
from miniworld.storage.past.playback import chronicle, last_undoable
from tests.storage.inn import as_after_a_crash, loaded, objects
from tests.support import open_world

JOURNAL = lines.path_of(1)


def add(file, record):
    """As the file's next line, or as all of the checkpoint, which has only one."""
    with file.open("wb" if file.suffix == ".json" else "ab") as opened:
        opened.write(b"\n" + lines.sealed(record, 0)[0])


def nested(depth):
    return lambda file: add(file, b'{"n":1,"a":%s}' % (b"[" * depth + b"]" * depth))


EXCESSES = {
    "MB": lambda file: os.truncate(file, 600 * 2**20),
    "lines": lambda file: add(file, b"\n" * 3000),
    "values": lambda file: add(file, b"," * 3000),
    "levels": nested(70),
    "levels deep": nested(100_000),
}


@pytest.mark.parametrize("path", [JOURNAL, CHECKPOINT, LEDGER])
@pytest.mark.parametrize("excess", EXCESSES)
async def test_a_file_past_a_limit_is_refused_before_anything_is_written(
    inn, tmp_path, monkeypatch, path, excess
):
    killed = as_after_a_crash(inn.path, tmp_path / "killed")
    for name, value in (("MAX_LINES", 2000), ("MAX_VALUES", 2000), ("_CHUNK", 500)):
        monkeypatch.setattr(records, name, value)
    EXCESSES[excess](killed / path)

    def stamps():
        return {file: file.stat().st_mtime_ns for file in killed.rglob("*.*") if file.is_file()}

    before = stamps()
    with pytest.raises(records.PastLimit, match=excess):
        async with open_world(killed):
            pass
    assert stamps() == before


async def test_nothing_is_journalled_that_could_not_be_read_back(inn, tmp_path, monkeypatch):
    monkeypatch.setattr(records, "MAX_RECORD_BYTES", 5000)
    await inn.play(f"> @describe here -> {'long ' * 2000}\n! limit\n> @dig Well")
    assert loaded(as_after_a_crash(inn.path, tmp_path / "killed")) == objects(inn.world)


@pytest.mark.parametrize(
    "change",
    [
        '1,"name","Hall",5',
        '1,"exits",null,"x"',
        '1,"exits",null,{"up":{}}',
        '0,"type","world",null',
        '9,"type",null,"ghost"',
    ],
)
async def test_a_forged_entry_is_refused_plainly(inn, tmp_path, change):
    killed = as_after_a_crash(inn.path, tmp_path / "killed")
    add(
        killed / JOURNAL,
        b'{"n":1,"input":["line",0,0,4,"x",null],"counters":[0,9,9],"changes":[[%s]]}' % change.encode(),
    )
    with pytest.raises(UserError, match="makes no sense"):
        loaded(killed)


@pytest.mark.parametrize(
    "part",
    [
        '"story":[7]',
        '"story":[[1,["a list"]]]',
        '"undo":"emperor","changes":[[1,"description","a","b"]]',
        '"undo":"builder","changes":[[1,"description",["a"],"A hall."]]',
    ],
)
async def test_undo_and_the_story_refuse_a_forged_entry_plainly(inn, part):
    store = inn.runtime.vault.store
    store.journal.append(json.loads(f'{{"input":["line",0,0,4,"x",null],"counters":[0,9,9],{part}}}'))
    with pytest.raises(UserError, match="makes no sense"):
        chronicle(store.folder, "Inn", None) if "story" in part else last_undoable(store.folder, 4)


async def test_a_memory_of_the_wrong_shape_is_a_damaged_entry(inn, tmp_path):
    memory = [[9, 0, "Text", "saw", {}, None], [4]]
    inn.runtime.vault.store.journal.append(
        {"input": ["line", 0, 0, 4, "x"], "counters": [0, 9, 9], "memories": [memory]}
    )
    async with open_world(as_after_a_crash(inn.path, tmp_path / "killed")) as stage:
        assert "Lost: 1 command" in stage.hub.status["vault"]["text"]


async def test_names_that_no_file_can_have_are_passed_over(inn, tmp_path):
    killed = as_after_a_crash(inn.path, tmp_path / "killed")
    (killed / LEDGER).write_text(json.dumps([[4, "characters/Ada.md", 0, "\ud800"], [5, "\0", 0, "\0"]]))
    steps = [["write", "rooms/\ud800.md", "", "Text"]]
    (killed / CHECKPOINT).write_bytes(replace(Checkpoint.read(Folder(killed)), steps=steps).encoded())
    async with open_world(killed) as stage:
        assert objects(stage.world) == objects(inn.world)
