"""The copies that sync tools leave."""

import json

import pytest

from miniworld.daemons.markdown_vault.closed import read_vault
from tests.storage.inn import ELIZA, INN, faults, loaded, markdown, read, retype, save_as_editor, vault_of
from tests.support import open_world, write_files

SUFFIXES = [
    " (conflicted copy)",
    " (Bo's conflicted copy 2026-03-01)",
    " (Conflicted copy Pixel 202603011200)",
    " (conflicted copy 2026-03-01 120000)",
    " (In Konflikt stehende Kopie von Bo 2026-03-01)",
    "_conflict-20260301-120000",
    ".sync-conflict-20260301-120000-ABCDEFG",
    " 2",
    " (1)",
    "-LAPTOP",
    "-DESKTOP-4F2K9-2",
    "-Bo’s MacBook Air",
]
FILES = INN | {
    "notes/Eliza/Weeds.md": "Dock and thistle grow by the north wall.\n",
    "lore/The Gate.md": "The gate has been shut since the flood.\n",
    "memories/Eliza/2026-03-01.md": "- 09:00:00 It rained. (kind:: saw) ^m1\n",
}
COPIED = [ELIZA, "world.md", *list(FILES)[-3:]]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_copy_of_any_file_is_named_and_left_out(tmp_path, suffix):
    folder = write_files(tmp_path, FILES)
    before = loaded(folder)
    copies = {f"{path[:-3]}{suffix}.md": FILES[path] + "- And more.\n" for path in COPIED}
    write_files(folder, copies)
    assert loaded(folder) == before and len(read_vault(folder).world.recent[5]) == 1
    assert sorted(fault.path for fault in faults(folder)) == sorted(copies)


async def test_a_copy_that_arrives_in_play_is_on_the_status_line_until_it_is_given_its_way_in(inn):
    await save_as_editor(inn, copy := "characters/Eliza 2.md", INN[ELIZA])
    await inn.do("@tp Eliza -> Barn")
    await vault_of(inn).save()
    assert copy in str(inn.hub.status["vault"]) and read(inn.path, copy) == INN[ELIZA]
    assert len(inn.world.of_type("character")) == 2
    await retype(inn, copy, "id: 5\n", "")
    assert (inn["Eliza"].id, inn["Eliza 2"].id) == (5, 6) and "vault" not in inn.hub.status


async def test_a_copy_of_a_file_with_no_id_is_known_by_its_text(folder):
    write_files(folder, {"rooms/Cell.md": "Straw on a cold stone floor.\n"})
    async with open_world(folder):
        pass
    write_files(
        folder, {"rooms/Cell 2.md": "Straw on a cold, wet stone floor.\n", "rooms/Cell 3.md": "A cot.\n"}
    )
    assert [fault.path for fault in faults(folder)] == ["rooms/Cell 2.md"]
    assert read_vault(folder).world.named("Cell 3")


def test_a_copied_folder_is_left_out(folder):
    write_files(
        folder, {"rooms/Wing/Den.md": "---\nid: 9\n---\n", "rooms/Wing 2/Den.md": "---\nid: 9\n---\n"}
    )
    assert [fault.path for fault in faults(folder)] == ["rooms/Wing 2/Den.md"] and len(loaded(folder)) == 7


async def test_files_that_only_have_such_names_are_read(folder):
    namesakes = {
        "notes/Eliza/Weeds 2.md": "Bindweed in the beans.\n",
        "lore/The Gate-Keeper.md": "He sleeps.\n",
    }
    write_files(
        folder, FILES | namesakes | {"memories/Eliza/2026-03-01 2.md": "- 10:00:00 It cleared. ^m2\n"}
    )
    async with open_world(folder) as stage:
        for title in ("Plan", "Plan 2", "Plan (conflicted copy)"):
            await stage.do(f"note {title} -> Buy seed.")
    assert faults(folder) == [] and len(read_vault(folder).world.recent[5]) == 2
    assert [sum(key.startswith("note:") for key in loaded(folder)[id]) for id in (4, 5)] == [3, 2]


@pytest.mark.parametrize("id_line", ["id: 5", "id: 6"])
async def test_a_copy_that_was_already_an_object_stays_one(folder, id_line):
    copy = "characters/Eliza (conflicted copy).md"
    write_files(folder, {copy: INN[ELIZA].replace("id: 5", id_line)})
    if id_line == "id: 5":
        write_files(folder, {".miniworld/ids.jsonl": json.dumps([[5, ELIZA, 0, "Eliza"], [6, copy, 0, ""]])})
    before = markdown(folder)
    async with open_world(folder) as stage:
        assert (stage["Eliza"].id, stage["Eliza (conflicted copy)"].id) == (5, 6)
    assert markdown(folder) == before
