import asyncio
import errno
import os
import shutil

import pytest

from benchmarks.faults.trials import Trials
from benchmarks.vault_crashes import survive_kills
from miniworld.errors import UserError
from miniworld.storage.disk.files import Folder
from miniworld.storage.disk.lock import VaultInUse
from miniworld.storage.past import journal
from miniworld.storage.past import lines as journal_lines
from tests.storage.inn import (
    EFFORT,
    ELIZA,
    INN,
    YARD,
    as_after_a_crash,
    faults,
    loaded,
    objects,
    read,
    save_as_editor,
    until,
    vault_of,
)
from tests.support import open_world, write_files

BUSY = """
    > @dig Well
    > @exit down to Well
    Eliza> note Tea -> Green
    > @rename Yard -> Court
    > @rename Eliza -> Liza
    > @destroy Barn
    > @spawn Bo -> A man
    > say Hello
"""


def test_kills_lose_nothing(tmp_path):
    assert survive_kills(tmp_path, kills=4, seed=1).acknowledged > 0


@pytest.mark.parametrize("seed", [5, 15])
async def test_a_sample_of_faults_at_any_step_loses_nothing(tmp_path, seed):
    """The simulated disk does its own syncing, so these do meet power cuts."""
    trials = Trials(tmp_path, share=0.03 * EFFORT)
    await trials.run(seed, sessions=3)
    assert trials.failures == [] and trials.tried.total() > 15


async def test_the_sample_would_notice_a_missing_sync(tmp_path, monkeypatch):
    monkeypatch.setattr(Folder, "_sync", lambda self, folder: None)
    trials = Trials(tmp_path, share=0.1)
    await trials.run(3, sessions=1)
    assert trials.failures


async def test_files_edited_after_a_crash(folder, tmp_path):
    write_files(folder, {"rooms/Nook.md": "No id."})
    async with open_world(folder) as stage:
        await stage.play(
            "Eliza> south\n> @describe Yard -> Lost?\n> @describe Nook -> Cosy.\n> @describe Barn -> Hay."
        )
        await stage.play("> @tp Yard\n> @exit up to Nook")
        crashed = as_after_a_crash(folder, tmp_path / "crashed")
    edits = {
        ELIZA: INN[ELIZA].replace("dig", "sing"),
        YARD: INN[YARD].replace("A yard", "Mine").replace("south", "out"),
    }
    write_files(crashed, {**edits, "rooms/Alcove.md": "Sorts first."})
    (crashed / "rooms/Barn.md").unlink()
    async with open_world(crashed) as stage:
        assert (stage["Eliza"].room.name, stage["Eliza"].fields["profile"]) == ("Hall", "You sing.")
        assert (stage["Yard"].description, stage["Yard"].fields["exits"].keys()) == ("Mine.", {"out", "up"})
        assert (stage["Nook"].description, stage["Alcove"].description) == ("Cosy.", "Sorts first.")
        assert not stage.world.named("Barn")
    assert "Lost?" in read(crashed, "miniworld-conflicts.md") and "Hay." in read(
        crashed, "miniworld-conflicts.md"
    )


async def test_a_crash_after_a_stale_save_does_not_pull_her_back(inn, tmp_path):
    await inn.play("Eliza> south\n> @save")
    await save_as_editor(inn, ELIZA, INN[ELIZA].replace("dig", "sing"))
    assert loaded(as_after_a_crash(inn.path, tmp_path / "crashed")) == objects(inn.world)


async def test_a_note_whose_new_place_is_reported_first_is_still_that_note(inn):
    await inn.play("> note Tea -> Green\n> @save")
    os.renames(inn.path / "notes/Ada/Tea.md", inn.path / "notes/Ada/old/Tea.md")
    vault_of(inn).sync.absorb(["notes/Ada/old/Tea.md"])
    await vault_of(inn).refresh()
    assert objects(inn.world) == loaded(inn.path)


async def test_links_outlive_a_crash_in_a_rename_that_could_not_mend_them(inn, tmp_path):
    await save_as_editor(inn, YARD, INN[YARD].replace("exits", "mine: [\nexits"))
    await inn.do("@rename Hall -> Lobby")
    store = vault_of(inn).store
    list((save := store.plan_save()).planning)
    store.run_save(save)
    assert loaded(as_after_a_crash(inn.path, tmp_path / "crashed")) == objects(inn.world)


async def test_a_second_writer_is_refused(inn):
    with pytest.raises(VaultInUse, match="already open"):
        async with open_world(inn.path):
            pass
    await inn.play("> north\n> @save")


async def test_a_full_disk_refuses_the_command_and_leaves_no_half_of_it(inn, tmp_path, monkeypatch):
    write = os.write

    def full(descriptor, data):
        write(descriptor, data[:20])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "write", full)
        await inn.play("> @dig Well\n! No space left\n> look\nA hall.")
        assert not inn.world.named("Well") and "disk" in inn.hub.status
        with pytest.raises(UserError, match="waiting"):
            await save_as_editor(inn, YARD, INN[YARD].replace("A yard", "Typed"))
    await inn.play("> @dig Loft\n> @save")
    assert inn["Yard"].description == "Typed." and "disk" not in inn.hub.status
    assert loaded(as_after_a_crash(inn.path, tmp_path / "crashed")) == objects(inn.world)


async def test_an_edit_that_waited_for_the_disk_keeps_what_it_replaces(inn, monkeypatch):
    def full(descriptor, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(UserError, match="waiting"):
        patch.setattr(os, "write", full)
        await save_as_editor(inn, YARD, INN[YARD].replace("A yard", "Typed"))
    await inn.play("> @describe Yard -> Said.\n> @save")
    assert inn["Yard"].description == "Typed." and "Said." in read(inn.path, "miniworld-conflicts.md")


async def test_what_cannot_be_saved_waits_in_the_journal(folder, monkeypatch):
    real = os.replace

    def read_only(source, target):
        if ".miniworld" not in os.path.dirname(target):
            raise OSError(errno.EROFS, "Read-only file system")
        real(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", read_only)
        with pytest.raises(UserError, match="safe in the journal"):
            async with open_world(folder) as stage:
                await stage.play(BUSY + "> @save\n! Read-only\n> say Still here")
        expected = objects(stage.world)
    async with open_world(folder) as stage:
        assert objects(stage.world) == expected
    assert faults(folder) == []


async def test_the_journal_is_synced_without_being_asked(inn):
    await inn.do("say Hello")
    log = vault_of(inn).store.journal
    await until(lambda: log.synced == log.position)


async def test_the_journal_is_bounded(inn, monkeypatch):
    monkeypatch.setattr(journal, "FILE_BYTES", 1000)
    monkeypatch.setattr(journal, "TOTAL_BYTES", 20_000)
    for number in range(25):
        await inn.play(f"> @describe here -> {str(number) * 200}\n> @save")
    sizes = [path.stat().st_size for path in (inn.path / journal_lines.JOURNAL).iterdir()]
    assert len(sizes) > 1 and sum(sizes) <= 20_000


@pytest.mark.skipif(os.name == "nt", reason="Windows does not delete open files")
async def test_deleting_the_private_folder_of_an_open_world(inn, tmp_path):
    await inn.do("@dig Well")
    shutil.rmtree(inn.path / ".miniworld")
    await inn.play("> @save\n> @dig Loft")
    assert loaded(as_after_a_crash(inn.path, tmp_path / "crashed")) == objects(inn.world)


async def test_commands_during_the_planning_of_a_save_are_left_whole_to_the_next(
    folder, tmp_path, monkeypatch
):
    monkeypatch.setattr("miniworld.daemons.markdown_vault.sync._SLICE_SECONDS", -1)
    async with open_world(folder) as stage:
        for line in ("@dig Well", "@dig Pit", "@describe Well -> Early.", "say Early."):
            await stage.do(line)
        saving = asyncio.create_task(vault_of(stage).save())
        while not vault_of(stage).store.unfinished:
            await asyncio.sleep(0)
        assert not vault_of(stage).store.unfinished.steps
        for line in ("@describe Well -> Late.", "@destroy Pit", "say Late."):
            assert stage.runtime.keeper.apply("line", actor=stage.world.player.id, line=line).ok
        await saving
        assert "Early." in read(folder, "rooms/Well.md") and (folder / "rooms/Pit.md").exists()
        async with open_world(as_after_a_crash(folder, tmp_path / "crashed")) as recovered:
            assert objects(recovered.world) == objects(stage.world)
            assert recovered.world.recent == stage.world.recent
    assert "Late." in read(folder, "rooms/Well.md") and not (folder / "rooms/Pit.md").exists()
