"""Two branches of one world, merged by git itself."""

import shutil

import pytest

from miniworld.daemons.markdown_vault.closed import read_vault
from tests.storage.inn import (
    as_after_a_crash,
    faults,
    loaded,
    markdown,
    objects,
    read,
    replayed,
    retype,
    vault_of,
)
from tests.storage.sharing.branches import (
    WORLD,
    clones,
    commit,
    git,
    needs_git,
    play,
    pull,
    repository,
)
from tests.support import copy_world, open_world

pytestmark = needs_git


async def merged(tmp_path, our_lines, their_lines, files=WORLD):
    ours, theirs = clones(tmp_path, files)
    await play(ours, *our_lines)
    await play(theirs, *their_lines)
    pull(ours, theirs)
    assert faults(ours) == []
    return ours


async def test_two_rooms_and_two_exits_of_one_name_are_all_kept(tmp_path):
    sides = (
        ["@dig Cellar -> " + air, "@exit down to Cellar", "down", "say " + air] for air in ("Damp.", "Dry.")
    )
    async with open_world(await merged(tmp_path, *sides)) as stage:
        ways = stage["Hall"].fields["exits"]
        cellars = [stage.world.get(ways[name]["to"]) for name in ("down", "down 2")]
        assert {(room.name, room.description) for room in cellars} == {
            ("Cellar", "Damp."),
            ("Cellar", "Dry."),
        }
        assert stage["Ada"].room in cellars
        said = [memory.text for memory in stage.world.recent[4] if memory.kind == "said"]
        assert sorted(said) == ['You say, "Damp."', 'You say, "Dry."']


async def test_a_remark_stays_under_the_person_whom_it_is_about(tmp_path):
    sides = [("Moss", "@regard Eliza -> wary")], [("Moss", "@regard Ada -> fond")]
    for order in (1, -1):
        lines = loaded(await merged(tmp_path / str(order), *sides[::order]))[14]["relationships"].split("\n")
        assert [line.rpartition(": ")[2] for line in lines] == ["a guest", "fond", "wary"]


async def test_things_put_inside_each_other_come_apart_and_stay_so(tmp_path):
    ours = await merged(tmp_path, ["take bag", "put bag in box"], ["take box", "put box in bag"])
    await play(ours, "take box from bag")
    assert [loaded(ours)[id]["location"] for id in (11, 12)] == [1, 4]


async def test_rules_follow_a_rename_made_on_the_other_branch(tmp_path):
    async with open_world(await merged(tmp_path, ["@rename Yard -> Court"], ["say Hello."])) as stage:
        await stage.do("ring")
        assert stage["Bell"].room.name == "Court"


async def test_a_world_of_one_line_can_be_begun_twice(tmp_path):
    sides = ([f"@dig {name}", f"@exit {name} to {name}", name] for name in ("Loft", "Well"))
    world = read_vault(await merged(tmp_path, *sides, {"world.md": "---\nformat: 1\n---\n"})).world
    assert (world.start.name, sorted(world.start.fields["exits"])) == ("The Lobby", ["Loft", "Well"])


async def test_one_sentence_written_twice_is_an_ordinary_conflict(tmp_path):
    ours, theirs = clones(tmp_path)
    await play(ours, "@describe here -> Cold.")
    await play(theirs, "@describe here -> Warm.")
    assert "CONFLICT" in pull(ours, theirs, check=False)
    assert [(fault.path, fault.cause) for fault in faults(ours)] == [
        ("rooms/Hall.md", "Git conflict markers.")
    ]


async def test_a_lone_branch_writes_in_place_and_still_merges_with_a_clone(tmp_path):
    origin, clone = tmp_path / "origin", clones(tmp_path)[0]
    await play(origin, "@dig Cellar", "@exit down to Cellar", "take bell", "down")
    assert "id: 17\n" in read(origin, "rooms/Cellar.md") and "[[Cellar]]" in read(origin, "rooms/Hall.md")
    await play(clone, "@dig Loft", "@exit up to Loft", "@set bell tone -> low", "up")
    pull(origin, clone)
    await play(origin, "say Back again.")
    assert "[[Loft (" in read(origin, "rooms/Hall.md") and "tone: low" in read(origin, "items/Bell.md")
    await play(clone, "@set #4 mood -> calm")
    pull(origin, clone)
    assert loaded(origin)[4]["props"] == {"mood": "calm"} and faults(origin) == []


async def test_what_is_typed_overrules_a_sheet_for_good(tmp_path):
    ours = clones(tmp_path)[0]
    await play(ours, "north")
    async with open_world(ours) as stage:
        for old, new in (("Hall", "Barn"), ("Barn", "Hall")):
            await retype(stage, "characters/Ada.md", old, new)
            await vault_of(stage).save()
            assert stage["Ada"].room.name == new


async def test_a_file_with_no_id_keeps_its_changes_when_it_is_renamed_by_hand(tmp_path):
    ours, theirs = clones(tmp_path)
    await play(ours, "@set bell tone -> low", "@tp Attic")
    (ours / "rooms/Attic.md").rename(ours / "rooms/Garret.md")
    await play(ours, "@set here smell -> dust")
    pull(theirs, ours)
    assert loaded(theirs) == loaded(ours) and read_vault(theirs).world.player.room.name == "Garret"


@pytest.mark.parametrize("name", ["starter", "adventure"])
async def test_looking_around_changes_no_file(tmp_path, name):
    git(folder := repository(copy_world(name, tmp_path / name), {}), "branch", "other")
    async with open_world(folder) as stage:
        for line in ("look", "rooms", "map", "who", "inventory", "time"):
            await stage.do(line)
            stage.runtime.keeper.pass_time(1)
    assert git(folder, "status", "--porcelain") == ""


async def test_a_crash_before_a_merge_loses_and_doubles_nothing(tmp_path):
    ours, theirs = clones(tmp_path)
    await play(theirs, "say Theirs.", "@exit up to Attic", seed=1)
    async with open_world(ours, seed=1) as stage:
        await stage.do("say Ours.")
        await stage.do("@exit down to Barn")
        crashed = as_after_a_crash(ours, tmp_path / "crashed")
    pull(crashed, theirs)
    async with open_world(crashed) as stage:
        assert sorted(m.text for m in stage.world.recent[4] if m.kind == "said") == [
            'You say, "Ours."',
            'You say, "Theirs."',
        ]
        assert sorted(stage["Hall"].fields["exits"]) == ["down", "north", "up"]


async def test_a_seeded_run_repeats_on_a_copy_and_replays(tmp_path):
    ours = clones(tmp_path)[0]
    twin = shutil.copytree(ours, tmp_path / "twin")
    for folder in (ours, twin):
        await play(folder, "@dig Cellar", "take 3 coins", "ring", seed=7)
    assert markdown(ours) == markdown(twin)
    assert objects(replayed(ours).world) == loaded(ours)


async def test_a_restore_takes_the_sheets_back_too(tmp_path):
    async with open_world(clones(tmp_path)[0]) as stage:
        for line in ("north", "snapshot then", "@destroy Eliza", "east", "@save"):
            await stage.do(line)
        commit(stage.path)
        await stage.do("restore then")
        assert [stage[name].room.name for name in ("Ada", "Eliza")] == ["Yard", "Yard"]


@pytest.mark.parametrize(
    "row",
    [
        "Not a change.",
        '- {"of": "[[rooms/Hall|#1]]", "key": ["exits", "up"], "now": 3}',
        '- {"of": "[[rooms/Hall|#1]]", "key": ["exits"], "now": {"to": "[[rooms/Yard|#2]]"}}',
        '- {"of": "[[characters/Ada|#4]]", "key": ["think_interval"], "now": NaN}',
        '- {"of": "[[characters/Ada|#4]]", "key": ["role"], "now": "king"}',
        '- {"of": "[[world|#0]]", "key": ["text:say.actor"], "now": "Hm."}',
        "- " + "[" * 5000,
    ],
    ids=range(7),
)
def test_a_line_of_a_sheet_that_makes_no_sense_is_named_and_skipped(folder, row):
    before, sheet = loaded(folder), folder / "miniworld-changes" / "0001 abc123.md"
    sheet.parent.mkdir()
    sheet.write_text(f"---\nclock: 2026-01-01T09:00:00\n---\n{row}\n")
    assert [(fault.path, fault.line) for fault in faults(folder)] == [("miniworld-changes/0001 abc123.md", 4)]
    assert loaded(folder) == before
