"""The folder of an open world goes away, or its logs cannot be written."""

import errno
import logging
import os
import shutil

import pytest

from miniworld.errors import UserError
from miniworld.evaluation.records import Log
from miniworld.storage.disk.files import Folder
from miniworld.storage.disk.log import LogFile
from miniworld.storage.index.client import IndexClient, IndexUnavailable
from tests.storage.inn import INN, loaded, markdown, objects, read, vault_of
from tests.support import open_world, write_files

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows moves no folder that has open files")
GONE = "renamed, moved or deleted"


@pytest.mark.parametrize("how", ["renamed", "parent renamed", "deleted"])
async def test_nothing_makes_the_folder_again(tmp_path, how):
    folder = write_files(tmp_path / "home/inn", INN)
    old, new = (folder.parent, tmp_path / "moved") if "parent" in how else (folder, tmp_path / "moved")
    with pytest.raises(UserError, match=GONE):
        async with open_world(folder) as stage:
            await stage.play("> snapshot a\n> @dig Well")
            shutil.rmtree(old) if how == "deleted" else old.rename(new)
            for line in ("say Hello", "@dig Loft", "@save", "snapshot b"):
                await stage.play(f"> {line}\n! {GONE}")
            await stage.play("> restore a\n! snapshot\n> look\nA hall.")
            assert GONE in stage.hub.status["disk"]["text"]
            stage.hub.log.error("Something for the log")
    assert not old.exists()
    if how != "deleted":
        assert loaded(new / folder.relative_to(old)) == objects(stage.world)


async def test_another_folder_in_its_place_is_left_alone_and_the_first_can_come_back(inn, tmp_path):
    await inn.do("@dig Well")
    inn.path.rename(tmp_path / "moved")
    other = markdown(write_files(inn.path, {"world.md": "Another."}))
    with pytest.raises(UserError, match=GONE):
        await vault_of(inn).refresh()
    await inn.play(f"> @save\n! {GONE}")
    assert markdown(inn.path) == other and os.listdir(inn.path) == ["world.md"]
    shutil.rmtree(inn.path)
    (tmp_path / "moved").rename(inn.path)
    await inn.play("> @dig Loft\n> @save")
    assert loaded(inn.path) == objects(inn.world) and "disk" not in inn.hub.status


async def test_a_folder_that_has_been_emptied_takes_no_more_commands(folder):
    async with open_world(folder) as stage:
        shutil.rmtree(folder / ".miniworld")
        (folder / "world.md").unlink()
        await vault_of(stage).refresh()
        await stage.play("> @dig Well\n! are gone")
        assert not (folder / ".miniworld").exists()


async def test_the_index_and_the_logs_stop_too(folder, tmp_path):
    index, log = IndexClient(folder, None, logging.Logger("")), LogFile(Folder(folder), "a.log", 9, print)
    (folder / ".miniworld").mkdir()
    folder.rename(tmp_path / "moved")
    log.add("A line")
    with pytest.raises(IndexUnavailable, match=GONE):
        await index.call("warm_up")
    assert not folder.exists()


@pytest.fixture
def full_disk(monkeypatch):
    write = os.write

    def full(descriptor, data):
        write(descriptor, data[:5])
        raise OSError(errno.ENOSPC, "No space left on device")

    return lambda is_full: monkeypatch.setattr(os, "write", full if is_full else write)


async def test_a_log_on_a_full_disk_says_so_and_holds_no_half_line(inn, full_disk, capsys):
    full_disk(True)
    inn.hub.log.error("Lost")
    assert "miniworld.log cannot be written: No space left" in inn.hub.status["log"]["text"]
    full_disk(False)
    inn.hub.log.error("Kept")
    assert "log" not in inn.hub.status and capsys.readouterr().err == ""
    assert read(inn.path, ".miniworld/logs/miniworld.log").split()[2:] == ["ERROR", "Kept"]


def test_a_full_log_makes_way_for_a_new_one(folder):
    (folder / ".miniworld").mkdir()
    log = LogFile(Folder(folder), "a.log", 5, print)
    for text in ("one ", "two ", "three"):
        log.add(text)
    assert [read(folder, f".miniworld/logs/{name}") for name in ("a.1.log", "a.log")] == ["one two ", "three"]


def test_an_experiment_stops_rather_than_lose_a_row(tmp_path, full_disk):
    log = Log(tmp_path / "events.jsonl")
    full_disk(True)
    log.add({"number": 1})
    with pytest.raises(UserError, match="events.jsonl cannot be written: No space left"):
        log.flush()
    full_disk(False)
    log.add({"number": 2})
    assert Log(log.path).rows == [{"number": 1}, {"number": 2}]
