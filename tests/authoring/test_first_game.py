"""What an author meets in trying out a first game."""

import pytest
from click.testing import CliRunner

from miniworld.authoring.packs.format import read_pack
from miniworld.authoring.winning.sandbox import Sandbox
from miniworld.authoring.winning.verdict import _shortened
from miniworld.cli import miniworld
from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.world.clock import to_datetime
from tests.authoring.games import game, page
from tests.games import playing


@pytest.mark.parametrize(
    ("rules", "banner"),
    [("", "*** You have lost. ***"), ('- When someone types "pray": Score 5', "Your score is 0. ***")],
)
async def test_a_wait_stops_where_the_game_ends(tmp_path, rules, banner):
    player = page("- At 12:30: Lose: Too late.\n- At 12:40: Tell: Later still.", location="Hall")
    async with playing(game(tmp_path, rules, {"characters/Pat.md": player})) as stage:
        await stage.play(f"> wait until 13:00\n{banner}\n`undo`\n~ It is now\n~ Later still")
        assert f"{to_datetime(stage.world.clock):%H:%M}" == "12:30"


async def test_a_player_who_would_build_is_told_of_the_source(tmp_path):
    async with playing(
        game(tmp_path, "", {"characters/Pat.md": page(location="Hall", role="player")})
    ) as stage:
        await stage.play("> @debug on\n! miniworld --source\n> take moon\n!\n~ --source")


async def test_a_way_loses_what_it_takes_only_to_drop_and_the_walk_around_a_wait(tmp_path):
    rules = '- At 13:00: Set late to true\n- When someone types "pray"\n'
    rules += "  - Require late and actor has no [[Cup]]\n  - Win"
    files = {"items/Cup.md": page(location="Hall"), "rooms/Yard.md": page(exits="{south: Hall}")}
    world = read_vault(game(tmp_path, rules, files, exits="{north: Yard}")).world
    sandbox = Sandbox(world, world.player, 1)
    await sandbox.start()
    sandbox.deadline, state = float("inf"), sandbox.beginning
    for line in ("take Cup", "go north", "wait until 13:00", "go south", "drop Cup", "pray"):
        state = sandbox.after(state, line)
    assert [each.line for each in _shortened(sandbox, state).history()] == ["wait until 13:00", "pray"]


def test_a_pack_goes_beside_its_world_and_holds_no_earlier_pack(tmp_path, monkeypatch):
    monkeypatch.chdir(source := game(tmp_path))
    assert ".gitignore" in CliRunner().invoke(miniworld, ["pack", ".", "--to", "old"]).output
    assert ".gitignore" not in CliRunner().invoke(miniworld, ["pack", "."]).output
    assert [path.name for path in source.glob("*?.miniworld")] == ["old.miniworld"]
    assert all(name.endswith(".md") for name in read_pack(tmp_path / "Trial.miniworld").files)


async def test_a_ladder_in_the_prose_leads_where_it_can(tmp_path):
    files = {
        "rooms/Hall.md": page(text="A ladder leans by an oak.", exits="{up: Loft}"),
        "rooms/Loft.md": page(text="A ladder goes past.", exits="{up: Roof, down: Hall}"),
        "rooms/Roof.md": page(text="Stairs lead up to nothing.", exits="{down: Loft}"),
    }
    async with playing(game(tmp_path, "", files)) as stage:
        await stage.play("> climb oak\n!\n> go to the ladder\n~ Loft\n> climb ladder\nLoft")
        await stage.play("> climb the ladder\n! up or down?\n> up\nRoof\n> climb stairs\n!")


async def test_a_player_goes_to_a_room_that_an_exit_named_and_waits_for_no_event(tmp_path):
    files = {
        "characters/Pat.md": page(location="Hall", role="player"),
        "rooms/Yard.md": page(exits="{south: Hall}"),
        "rooms/Stall.md": page(exits="{west: Hall, east: Lane}"),
        "rooms/Lane.md": page(),
        "rooms/Snug.md": page(),
    }
    exits = "{north: Yard, east: Stall, west: {to: Snug, hidden: true}}"
    async with playing(game(tmp_path, "", files, exits=exits)) as stage:
        await stage.play("> north\n> go to the snug\n!\n~ Snug\n> go to the lane\n!\n~ Lane")
        await stage.play("> go to the stall\nYou walk to Stall")
        await stage.play("> wait for the moon\n`wait until\n> wait for a bit\n~ `wait until")


def test_a_failed_walkthrough_names_a_kit_that_was_never_added(tmp_path):
    world = page(format=1, start="Hall", player="Pat", kits="[quests]")
    files = {"world.md": world, "walkthroughs/Win.md": "```play\n> journal\nis empty\n```"}
    said = CliRunner().invoke(miniworld, ["test", str(game(tmp_path, "", files))]).output
    assert "miniworld kit add quests" in said
