"""Editing the files of a running world."""

import os
import shutil
import subprocess

import pytest

from miniworld.errors import UserError
from miniworld.storage.disk import batch
from miniworld.storage.disk.files import Folder
from miniworld.storage.reading import reader
from tests.storage.inn import (
    ELIZA,
    INN,
    YARD,
    faults,
    loaded,
    markdown,
    objects,
    read,
    retype,
    save_as_editor,
    until,
    vault_of,
)
from tests.support import open_world, write_files


async def test_the_watcher_brings_every_kind_of_file(inn):
    async def arrives(files, condition):
        write_files(inn.path, files)
        await until(condition)

    inn.heard()
    await arrives(
        {"rooms/Hall.md": INN["rooms/Hall.md"].replace("A hall", "Gilt")},
        lambda: "Gilt" in inn["Hall"].description,
    )
    assert inn.heard() == ["The air shivers, and Hall is different. Gilt."]
    files = {
        "items/new/Lamp.md": "---\nlocation: Hall\n---\n",
        "notes/Eliza/Tea.md": "Green",
        "memories/Eliza/Youth.md": "- I was born.",
        "lore/Ghost.md": "---\nkeys: [ghost]\n---\nBoo",
        "prompts/dream.md": "Dream on.",
        "text/mine.md": "- say.actor: Thou sayest {text}",
    }
    root = inn.world.root.fields
    await arrives(files, lambda: {"lore:Ghost", "prompt:dream", "text:say.actor"} <= root.keys())
    await until(lambda: inn.world.named("Lamp") and "note:Tea" in inn["Eliza"].fields and inn.world.recent[5])
    await inn.play("> say hi\nThou sayest hi")
    await arrives(
        {"world.md": INN["world.md"].replace("name:", "settings: {quota: 3}\nname:")},
        lambda: "settings" in root,
    )
    shutil.rmtree(inn.path / "items")
    await until(lambda: not inn.world.named("Lamp"))


@pytest.mark.parametrize("how", ["rename", "truncate", "remove"])
async def test_an_editors_way_of_saving_is_one_edit(inn, how, monkeypatch):
    vault, file = vault_of(inn), inn.path / YARD
    changes = []
    inn.hub.listeners.append(lambda outcome: changes.extend(outcome.tx.changes))
    finish = [lambda: file.write_text(INN[YARD].replace("A yard.", "Swept."))]

    def editor_finishes_once_noticed(path):
        unfinished = vault.store.looks_unfinished(path)
        if unfinished and path == YARD and finish:
            finish.pop()()
        return unfinished

    monkeypatch.setattr(vault._watcher, "_looks_unfinished", editor_finishes_once_noticed)
    {
        "rename": lambda: file.rename(f"{file}~"),
        "truncate": lambda: file.write_text(""),
        "remove": file.unlink,
    }[how]()
    await until(lambda: changes)
    assert changes == [(2, "description", "A yard.", "Swept.")]


async def test_our_own_writes_are_not_edits(inn):
    await inn.play("> north\n> say Hi\n> note A -> b\n> @dig Well\n> @save")
    position, files = vault_of(inn).store.journal.position, markdown(inn.path)
    await vault_of(inn).refresh()
    assert await vault_of(inn).save() == 0
    assert (vault_of(inn).store.journal.position, markdown(inn.path)) == (position, files)


async def test_a_stale_buffer_keeps_the_typed_change_and_pulls_nobody_back(inn):
    for way in ("east", "west", "south"):
        await inn.play(f"Eliza> {way}\n> @save")
    for profile in ("You sing.", "You hum."):
        await save_as_editor(inn, ELIZA, INN[ELIZA].replace("You dig.", profile))
        assert (inn["Eliza"].room.name, inn["Eliza"].fields["profile"]) == ("Hall", profile)
        await inn.do("@save")
        assert read(inn.path, ELIZA) == INN[ELIZA].replace("You dig.", profile).replace("Yard", "Hall")
    assert not (inn.path / "miniworld-conflicts.md").exists()


async def test_typing_an_earlier_value_back_is_a_change(inn):
    await inn.play("Eliza> south\n> @save")
    await retype(inn, ELIZA, "Hall", "Yard")
    assert inn["Eliza"].room.name == "Yard"


@pytest.mark.parametrize("saved", [True, False])
async def test_the_person_wins_and_the_other_value_is_kept(inn, saved):
    notices = []
    vault_of(inn).notice_listeners.append(notices.append)
    await inn.play(
        "> @describe Yard -> The engine's.\n> @dig Well\n> @tp Yard\n> @exit down to Well"
        + "\n> @save" * saved
    )
    await save_as_editor(inn, YARD, INN[YARD].replace("A yard.", "Mine.").replace("east", "west"))
    assert inn["Yard"].description == "Mine." and inn["Yard"].fields["exits"].keys() == {
        "south",
        "west",
        "down",
    }
    assert (
        "The engine's." in read(inn.path, "miniworld-conflicts.md") and "miniworld-conflicts.md" in notices[0]
    )


async def test_an_edit_that_lands_during_a_save_is_not_overwritten(inn, monkeypatch):
    run = batch.run

    def person_gets_there_first(*arguments):
        monkeypatch.setattr(batch, "run", run)
        write_files(inn.path, {ELIZA: INN[ELIZA].replace("You dig.", "You sing.")})
        run(*arguments)

    monkeypatch.setattr(batch, "run", person_gets_there_first)
    await inn.play("Eliza> south\n> @save")
    assert read(inn.path, ELIZA) == INN[ELIZA].replace("You dig.", "You sing.").replace("Yard", "Hall")


async def test_a_stale_memory_file_loses_neither_side_but_a_deletion_holds(inn):
    await inn.play("> say One\n> @save")
    path = next(path for path in markdown(inn.path) if path.startswith("memories/Ada"))
    buffer = read(inn.path, path)
    await inn.play("> say Two\n> @save")
    await save_as_editor(inn, path, buffer + "- Typed\n")
    await inn.do("@save")
    assert [memory.text[-4:].strip('"') for memory in inn.world.recent[4]] == ["One", "yped", "Two"]
    buffer = read(inn.path, path)
    await inn.play("> say Forget this\n> @save")
    await save_as_editor(inn, path, buffer)
    await inn.do("@save")
    assert read(inn.path, path) == buffer and len(inn.world.recent[4]) == 3


async def test_a_memory_folder_is_news_only_if_a_file_in_it_came_changed_or_went(inn):
    await inn.play("> say One\n> @save")
    store, memories = vault_of(inn).store, "memories/Ada"

    def is_news():
        return bool(reader.not_as_seen(store.catalog, store.diary, {memories}))

    assert not is_news()
    older = inn.path / memories / "2001-01-01.md"
    for change in (
        lambda: older.write_text("- Born\n"),
        lambda: older.write_text("- Raised\n"),
        older.unlink,
    ):
        change()
        assert is_news()
        await vault_of(inn).refresh()
        assert not is_news()


async def test_the_last_good_version_stays_live_even_over_a_restart(folder):
    broken = INN[YARD].replace("  east", "\teast: [")
    async with open_world(folder) as stage:
        await save_as_editor(stage, YARD, broken)
        await stage.play("> north\n> @describe here -> Swept.\n> east\nBarn")
    async with open_world(folder) as stage:
        await stage.play("> west\nSwept.\n> east")
        assert read(folder, YARD) == broken
        await save_as_editor(stage, YARD, INN[YARD].replace("east", "up"))
        await stage.play("> @save\n> west\nSwept.\n> up")
        assert "vault" not in stage.hub.status


async def test_a_deleted_room_empties_into_the_start_and_can_come_back(inn):
    inn.heard("Eliza")
    (inn.path / YARD).unlink()
    await vault_of(inn).refresh()
    assert inn["Eliza"].room.name == "Hall" and inn.heard("Eliza")
    await inn.play("> @save\n> north\n! can't go")
    assert read(inn.path, f".miniworld/trash/2/{YARD}") == INN[YARD]
    await save_as_editor(inn, YARD, INN[YARD])
    await inn.play("> north\nA yard.")


async def test_a_deleted_character_takes_her_memories_to_the_trash_and_back(inn):
    await inn.play("Eliza> note Tea -> Green\n> @save")
    (inn.path / ELIZA).unlink()
    await vault_of(inn).refresh()
    assert not [path for path in markdown(inn.path) if "Eliza" in path]
    await save_as_editor(inn, ELIZA, INN[ELIZA])
    assert "note:Tea" in inn["Eliza"].fields and "Tea" in inn.world.recent[5][0].text


async def test_deleting_the_start_and_the_player_supplies_others(inn):
    for folder in ("rooms", "characters"):
        shutil.rmtree(inn.path / folder)
    await vault_of(inn).refresh()
    await inn.play("> say Hello\n> @save\n> look\nThe Lobby")


@pytest.mark.parametrize("with_id", [True, False])
async def test_renaming_and_moving_files(folder, with_id):
    if not with_id:
        write_files(
            folder, {YARD: INN[YARD].replace("id: 2\n", ""), ELIZA: INN[ELIZA].replace("id: 5\n", "")}
        )
    async with open_world(folder) as stage:
        yard, eliza = stage["Yard"], stage["Eliza"]
        await stage.play("Eliza> note Tea -> Green\n> @save")
        os.renames(folder / YARD, folder / "rooms/out/Court.md")
        os.renames(folder / ELIZA, folder / "characters/Liza.md")
        await vault_of(stage).refresh()
        assert (yard.name, eliza.name, eliza.room) == ("Court", "Liza", yard)
        await stage.play("> north\nCourt\n> @save")
        assert loaded(folder) == objects(stage.world) and "notes/Liza/Tea.md" in markdown(folder)
    assert faults(folder) == []


async def test_mapping_a_folder_brings_it_alive_at_once(inn):
    write_files(inn.path, {"NPCs/Tom.md": "A drunk."})
    await retype(inn, "world.md", "name:", "types: {NPCs: characters}\nname:")
    assert inn["Tom"].room.name == "Hall"


async def test_with_world_md_gone_nothing_is_destroyed(inn):
    files = markdown(inn.path)
    for path in files:
        (inn.path / path).unlink()
    await vault_of(inn).refresh()
    await inn.play("> north\nEliza\n> @save\n! world.md")
    assert markdown(inn.path) == {}
    write_files(inn.path, files)
    await inn.do("@save")
    assert loaded(inn.path) == objects(inn.world)


@pytest.mark.skipif(not shutil.which("git"), reason="there is no git program")
async def test_a_checkout_ends_in_the_world_of_that_branch(inn):
    def git(*arguments):
        identity = [
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.invalid",
            "-c",
            "core.autocrlf=false",
        ]
        done = subprocess.run(["git", *identity, *arguments], cwd=inn.path, check=True, capture_output=True)
        return done.stdout

    git("init")
    worlds = []
    lines = "Eliza> south\n> @rename Yard -> Court\n> @rename Eliza -> Liza\n"
    lines += "> @destroy Barn\n> @spawn Bo -> A man"
    for tag, transcript in (("a", "Eliza> note Tea -> Green"), ("b", lines)):
        await inn.play(transcript + "\n> @save")
        git("add", "-A")
        git("commit", "-m", tag)
        git("tag", tag)
        worlds.append((tag, loaded(inn.path)))
    for tag, world in worlds:
        git("checkout", tag)
        await until(lambda world=world: objects(inn.world) == world)
        await vault_of(inn).refresh()
        await inn.do("@save")
        assert git("status", "--porcelain") == b""


async def test_editing_in_the_app_merges_and_refuses_broken_text(inn):
    vault = vault_of(inn)
    path, text = await vault.source_of(inn["Eliza"])
    await inn.do("south", "Eliza")
    with pytest.raises(UserError, match=f"{path}:3"):
        await vault.write_source(inn["Eliza"], text.replace("# my", "a: b: c"), text)
    await vault.write_source(inn["Eliza"], text.replace("You dig.", "You sing."), text)
    assert read(inn.path, path) == text.replace("You dig.", "You sing.").replace("Yard", "Hall")


async def test_a_rename_in_case_alone_where_the_file_system_ignores_case(inn, monkeypatch):
    real_read = Folder.read

    def read_in_any_case(folder, path, *arguments, **options):
        path = next((known for known in folder.walk() if known.lower() == path.lower()), path)
        return real_read(folder, path, *arguments, **options)

    monkeypatch.setattr(Folder, "read", read_in_any_case)
    (inn.path / YARD).rename(inn.path / "rooms/YARD.md")
    await vault_of(inn).refresh()
    assert [(room.id, room.name) for room in inn.world.named("yard")] == [(2, "YARD")]
