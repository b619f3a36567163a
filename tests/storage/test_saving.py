import pytest

from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.storage.past.scratch import scratch_copy
from tests.storage.inn import ELIZA, INN, YARD, faults, loaded, markdown, objects, read, until, vault_of
from tests.support import open_world, write_files


async def test_what_was_built_is_there_after_a_restart(folder):
    async with open_world(folder) as stage:
        for line in ("@dig A", "@dig B", "@dig C", "@exit up to A", "up", "note Tea -> Green", "say Hi"):
            await stage.do(line)
        before, memories, clock = objects(stage.world), list(stage.world.recent[4]), stage.world.clock
    for name in ("saved.json", "ids.jsonl"):
        (folder / ".miniworld" / name).unlink()
    async with open_world(folder) as stage:
        assert (objects(stage.world), list(stage.world.recent[4]), stage.world.clock) == (
            before,
            memories,
            clock,
        )


async def test_a_step_is_one_line_and_hidden_text_outlives_new_prose(inn):
    await inn.play("Eliza> south\n> @save")
    assert read(inn.path, ELIZA) == INN[ELIZA].replace("Yard", "Hall")
    await inn.play("Eliza> @set-description -> Muddy.\n> @save")
    assert read(inn.path, ELIZA) == INN[ELIZA].replace("Yard", "Hall").replace("A gardener.", "Muddy.")


async def test_it_saves_by_itself(folder):
    write_files(
        folder, {"world.md": INN["world.md"].replace("next_id", "settings: {autosave: 0.1}\nnext_id")}
    )
    async with open_world(folder) as stage:
        await stage.do("north")
        await until(lambda: "Yard" in read(folder, "characters/Ada.md"))


async def test_awkward_names_get_their_own_files_and_keep_their_names(inn):
    names = ["The Café", "a/b", "..", "CON", "What?", "What", "Loft", "LOFT", "x.md", "李" * 70, "Eliza"]
    await inn.do("@save")
    puts = [
        (10 + n, key, value)
        for n, name in enumerate(names)
        for key, value in (("type", "room"), ("name", name))
    ]
    puts.append((1, "exits", {f"way{n}": {"to": 10 + n} for n in range(len(names))}))
    assert inn.runtime.keeper.apply("edit", data={"puts": puts}).ok
    await inn.do("@save")
    assert len({path.name.lower() for path in (inn.path / "rooms").iterdir()}) == 3 + len(names)
    assert loaded(inn.path) == objects(inn.world) and faults(inn.path) == []
    assert '"[[rooms/Eliza]]"' in read(inn.path, "rooms/Hall.md")


async def test_a_link_gains_its_folder_when_its_name_becomes_ambiguous(folder):
    write_files(folder, {"items/Trowel.md": '---\nid: 9\nlocation: "[[Eliza]]"\n---\n'})
    async with open_world(folder) as stage:
        await stage.do("@dig Eliza")
    assert '"[[characters/Eliza]]"' in read(folder, "items/Trowel.md") and loaded(folder)[9]["location"] == 5


async def test_digging_a_room_that_a_link_awaited_completes_the_link(folder):
    write_files(folder, {YARD: INN[YARD].replace("Barn", "Well")})
    async with open_world(folder) as stage:
        await stage.play("> @describe Yard -> Swept.\n> @save\n> @dig Well\n> @save\n> north\n> east\nWell")


async def test_rename_updates_links_and_takes_folders_along(folder):
    extra = {
        "lore/Ghost.md": "In the [[yard]].",
        "Diary.md": "[[Yard]]",
        "notes/Eliza/Seeds.md": "By the [[Yard#Wall]].",
    }
    write_files(folder, {**extra, "memories/Eliza/Youth.md": "- I was born."})
    async with open_world(folder) as stage:
        await stage.play("> @rename Yard -> Bob's Court\n> @rename Eliza -> Liza")
        await stage.play("Liza> say Hello\n> @save")
        assert stage.world.root.fields["lore:Ghost"] == {"text": "In the Bob's Court."}
        assert loaded(folder) == objects(stage.world)
    assert "[[Bob's Court|court]]" in read(folder, "rooms/Barn.md") and read(folder, "Diary.md") == "[[Yard]]"
    assert read(folder, "notes/Liza/Seeds.md") == "By the [[Bob's Court#Wall]]."
    assert not [path for path in markdown(folder) if "Eliza" in path or "Yard" in path]
    assert read_vault(folder).world.recent[5][0].text == "I was born." and faults(folder) == []


async def test_folders_follow_a_file_renamed_while_closed(folder):
    async with open_world(folder) as stage:
        await stage.do("note Tea -> Green", "Eliza")
    (folder / ELIZA).rename(folder / "characters/Liza.md")
    async with open_world(folder) as stage:
        assert stage["Liza"].fields["note:Tea"] == {"text": "Green"} and stage.world.recent[5]
    assert read(folder, "notes/Liza/Tea.md") == "Green\n"


async def test_namesakes_do_not_share_memories(folder):
    write_files(folder, {"characters/twin/Eliza.md": "---\nid: 9\nlocation: Barn\n---\n"})
    async with open_world(folder) as stage:
        await stage.do("think one", "#5")
        await stage.do("think two", "#9")
    recent = read_vault(folder).world.recent
    assert [[memory.text[-4:-1] for memory in recent[id]] for id in (5, 9)] == [["one"], ["two"]]


async def test_the_destroyed_go_to_the_trash_and_their_id_is_not_reused(inn):
    await inn.play(
        "Eliza> note Tea -> Green\n> @set Eliza mood -> glad\n> @destroy Eliza\n> @save\n> @dig Well\n#6"
    )
    trashed = {
        path.relative_to(inn.path).as_posix() for path in inn.path.rglob("*.md") if "Eliza" in str(path)
    }
    assert {path.split("/")[3] for path in trashed} == {"characters", "notes", "memories"}
    assert "mood: glad" in read(inn.path, f".miniworld/trash/5/{ELIZA}")


async def test_a_dream_links_to_its_sources(inn):
    await inn.do("say Bees")
    memory = inn.world.recent[4][-1]
    dream = {"text": "Honey.", "kind": "dream", "sources": [memory.id]}
    inn.runtime.keeper.apply("edit", data={"puts": [(4, "note:Dream", dream)]})
    await inn.play("> @save\n> @rename me -> Ida\n> @save")
    (day,) = (inn.path / "memories/Ida").iterdir()
    assert f"[[memories/Ida/{day.stem}#^m{memory.id}]]" in read(inn.path, "notes/Ida/Dream.md")
    assert loaded(inn.path)[4]["note:Dream"] == dream


@pytest.mark.parametrize(
    "typed", [b"- Caf\xe9", "- Café".encode("utf-16"), "- Café".encode(), "- Café\n%% open".encode()]
)
async def test_memories_are_added_to_a_day_however_it_was_saved(inn, typed):
    await inn.play("> say One\n> @save")
    (day,) = (inn.path / "memories/Ada").iterdir()
    day.write_bytes(typed)
    await vault_of(inn).refresh()
    await inn.play("> say 李\n> @save")
    assert [memory.text for memory in read_vault(inn.path).world.recent[4]] == ["Café", 'You say, "李"']


async def test_a_scratch_copy_of_an_open_world_has_what_is_unsaved(inn, tmp_path):
    await inn.do("@dig Well")
    async with open_world(scratch_copy(inn.path, tmp_path / "copy")) as copy:
        await copy.do("@destroy Well")
    assert inn["Well"]


async def test_links_follow_a_room_renamed_while_closed_but_opening_rewrites_nothing(folder):
    async with open_world(folder):
        pass
    (folder / YARD).rename(folder / "rooms/Court.md")
    files = markdown(folder)
    async with open_world(folder) as stage:
        assert stage["Eliza"].room.name == "Court"
    assert markdown(folder) == files and "[[Court]]" in faults(folder)[0].remedy
    async with open_world(folder) as stage:
        await stage.play("> north\nCourt")
    assert faults(folder) == []


async def test_a_character_put_back_from_the_trash_by_hand_brings_her_notes(folder):
    async with open_world(folder) as stage:
        await stage.play("Eliza> note Tea -> Green\n> @destroy Eliza")
    (folder / ".miniworld/trash/5" / ELIZA).rename(folder / ELIZA)
    async with open_world(folder) as stage:
        assert "note:Tea" in stage["Eliza"].fields and "Tea" in stage.world.recent[5][0].text
