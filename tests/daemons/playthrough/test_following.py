import asyncio
import shutil

import pytest

import miniworld
from miniworld.daemons.markdown_vault.sync import Sync
from miniworld.errors import UserError
from miniworld.storage.playthroughs.places import folder_to_play
from tests.games import OPENING, playing
from tests.support import open_world


def retype(path, old, new):
    assert old in (text := path.read_text())
    path.write_text(text.replace(old, new))


async def test_an_edit_shows_in_the_running_game_and_play_is_kept(manor):
    async with playing(manor) as stage:
        await stage.play("> take fuse\n> light fuse")
        applied = asyncio.Event()
        stage.hub.listeners.append(lambda outcome: applied.set())
        retype(manor / "items/Fuse.md", "length: 3\n---\nTarred.", "length: 9\n---\nWaxed.")
        async with asyncio.timeout(60):
            while stage["Fuse"].description != "Waxed.":
                await applied.wait()
                applied.clear()
        assert stage["Fuse"].location is stage.world.player
        assert stage["Fuse"].props == {"length": 9, "burning": True}
        await stage.do("undo")
        assert stage["Fuse"].props == {"length": 9}


async def test_edits_reach_a_resumed_playthrough_an_older_save_and_a_restart(manor):
    async with playing(manor) as stage:
        await stage.play(
            "> take fuse\n> @rename Fuse -> Wick\n> talk to Ada -> Psst.\n> @create Vase\n> save"
        )
        vase, clock = stage["Vase"].id, stage.world.clock
    retype(manor / "items/Fuse.md", "Tarred.", "Waxed.")
    retype(manor / "world.md", "19:50", "21:00")
    retype(manor / "memories/Ada/Childhood.md", "scullery", "attic")
    (manor / "rooms/Study.md").rename(manor / "rooms/Library.md")
    retype(manor / "rooms/Hall.md", "Study", "Library")
    (manor / "memories/Ada/1926-12-25.md").write_bytes("- 08:00 I burnt the toast.\r\n".encode("utf-16"))
    (manor / "items/Coin.md").unlink()
    (manor / "items/Bell.md").write_text(f"---\nid: {vase}\nlocation: Hall\n---\nBrass.\n")
    async with playing(manor) as stage:
        assert stage.world.clock == clock
        for line in ("look", "load", "restart"):
            assert (
                "north (Library)" in (seen := await stage.do(line) + await stage.do("look"))
                or line == "restart"
            )
            assert stage["Bell"].location is stage["Hall"] and not stage.world.named("Coin"), seen
            remembered = str(stage.world.recent[stage["Ada"].id])
            assert "attic" in remembered and "toast" in remembered
            assert ("Psst" in remembered) == (line != "restart")
            fuse = stage["Fuse" if line == "restart" else "Wick"]
            assert fuse.description == "Waxed." and (fuse.location is stage["Hall"]) == (line == "restart")
            assert bool(stage.world.named("Vase")) == (line != "restart")
        await stage.play("> time\n21:00")


async def test_what_is_built_in_the_source_comes_in_whatever_ids_it_is_given(manor):
    (manor / "items/Zither.md").write_text("Dusty.\n")
    async with playing(manor) as stage:
        await stage.play("> north\n> drop purse")
        (manor / "items/Abacus.md").write_text("Beads.\n")
        async with open_world(manor) as source:
            await source.play("> @describe Purse -> Velvet.\n> @describe me -> Dry.\n> @create Vase\n> @save")
            assert source["Purse"].id != stage["Purse"].id
        await stage.runtime.playthrough.follow()
        await stage.play("> look\nBooks.\n> examine purse\nVelvet.\n> restart\n> inventory\nVase\nPurse")
        assert not stage.runtime.vault.faults


@pytest.mark.parametrize("path", ["items/Fuse.md", "world.md"])
async def test_a_broken_file_in_the_source_is_reported_and_changes_nothing(manor, path):
    good = (manor / path).read_text()
    async with playing(manor) as stage:
        await stage.do("take fuse")
    for broken in ("---\nlocation: [\n---\n", ""):
        (manor / path).write_text(broken or "---\n<<<<<<< ours\n")
        async with playing(manor) as stage:
            assert stage.hub.status["source"]["public"].startswith(path)
            await stage.play("> examine fuse\nTarred.")
            (manor / path).write_text(good)
            await stage.runtime.playthrough.follow()
            assert "source" not in stage.hub.status and stage["Fuse"].location is stage.world.player


async def test_a_crash_while_an_edit_comes_in_loses_no_play(manor, tmp_path, monkeypatch):
    async with playing(manor) as stage:
        await stage.play("> take fuse\n> @save")
        retype(manor / "items/Fuse.md", "Tarred.", "Waxed.")
        with monkeypatch.context() as patch:
            patch.setattr(Sync, "absorb", lambda *args, **keys: shutil.copytree(manor, tmp_path / "crashed"))
            await stage.runtime.playthrough.follow()
    async with playing(tmp_path / "crashed") as stage:
        assert stage["Fuse"].description == "Waxed." and stage["Fuse"].location is stage.world.player


async def test_a_newcomer_starts_as_the_author_left_the_player(manor):
    async with playing(manor) as stage:
        await stage.play("> save\n> drop coins\n> north\n> @set me nerve -> 1\n> @newplayer Ben -> Tall.")
        assert stage["Ben"].description == "Tall."
        for line in ("look", "load", "restart"):
            await stage.do(line)
            ben = stage["Ben"]
            (purse,) = ben.contents
            assert (ben.room.name, ben.props, ben.fields["role"]) == ("Hall", {"nerve": 7}, "player")
            assert purse.description == "Leather." and [each.fields["count"] for each in purse.contents] == [
                5
            ]
        assert not stage.runtime.vault.faults


async def test_building_the_source_neither_begins_the_game_nor_moves_its_clock(manor):
    retype(manor / "characters/The Inspector.md", "props:", "has_begun: true\nprops:")
    async with playing(manor) as stage:
        assert OPENING in await stage.do("look")
        assert "this playthrough alone" in await stage.do("@create Vase")
    retype(manor / "characters/The Inspector.md", "has_begun: true", "role: player")
    async with miniworld.open(manor, source=True, live=False) as runtime:
        assert OPENING not in (await runtime.session().send("@dig Cellar")).output
    assert (manor / "rooms/Cellar.md").exists() and "19:50:00" in (manor / "world.md").read_text()
    assert [path.name for path in (manor / "memories").rglob("*.md")] == ["Childhood.md"]


def test_a_playthrough_stays_inside_its_game(manor, starter, tmp_path):
    for name in ("../out", "", "a/b", ".", "x" * 61):
        with pytest.raises(UserError, match="cannot name a playthrough"):
            folder_to_play(manor, name)
    with pytest.raises(UserError, match="game: on"):
        folder_to_play(starter, "Ann")
    (elsewhere := tmp_path / "elsewhere").mkdir()
    (manor / ".miniworld").symlink_to(elsewhere)
    with pytest.raises(UserError, match="symbolic link"):
        folder_to_play(manor)
    assert not any(elsewhere.iterdir()) and folder_to_play(starter) == starter
