import asyncio
import subprocess

import pytest
from click.testing import CliRunner

import miniworld
from miniworld import Reply
from miniworld.authoring.playing import play_moves
from miniworld.authoring.walkthrough import read_walkthrough
from miniworld.cli import miniworld as command
from miniworld.gateways.admission.keys import Key, Keyring
from miniworld.gateways.admission.limits import Limits
from miniworld.gateways.playthroughs import Playthroughs
from tests.games import MANOR, OPENING, playing
from tests.gateways.support import Telnet, call, mcp_over_http, serve, until
from tests.support import copy_world, write_files


@pytest.fixture
def manor(tmp_path):
    return write_files(tmp_path / "manor", MANOR)


def key_for(vault, name, party=None, role="player"):
    return Keyring(vault).add(0, name, party or name.lower(), role)[0]


def open_now(served):
    return {name: each.runtime for name, each in served.venue.playthroughs._open.items()}


async def test_two_guests_each_win_the_adventure_from_its_start_and_git_sees_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("MINIWORLD_SEED", "1")
    game = copy_world("adventure", tmp_path / "game")
    git = ["git", "-C", game, "-c", "user.name=A", "-c", "user.email=a@example.org"]
    for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "The game"]):
        subprocess.run([*git, *step], check=True)
    way = read_walkthrough((game / "walkthroughs/Win.md").read_bytes()).moves
    async with serve(game) as served, miniworld.connect(served.url, key_for(game, "Ann")) as ann:
        ben = await Telnet.dial(served.served.telnet_port)
        ben.type(f"connect Ben {key_for(game, 'Ben')}")
        await ben.expect("Exits:")

        async def by_telnet(line, by):
            ben.type(f"{line}\r\n@colour off")
            return Reply(True, await ben.expect("Colour is off"), actor_id=served.world.player.id)

        doors = {"ann": lambda line, by: ann.send(line), "ben": by_telnet}
        games = (play_moves(way, send, open_now(served)[name].world) for name, send in doors.items())
        for result in await asyncio.gather(*games):
            assert result.failure is None and result.endings == {"won"}
        ben.writer.transport.abort()
        assert served.world.player.room.name == "The Salt Road"
    assert subprocess.run([*git, "status", "--porcelain"], capture_output=True, check=True).stdout == b""


async def test_every_door_gives_the_opening_and_gives_it_again_after_a_restart(manor):
    async with serve(manor) as served:
        async with miniworld.connect(served.url, key_for(manor, "Ann")) as ann:
            assert [OPENING in (await ann.send(line)).output for line in ("look", "look", "restart")] == [
                1,
                0,
                1,
            ]
            # The author gave the player no role, which would make the host a wizard.
            assert "Only a builder" in (await ann.send("@dig Cellar")).output
        async with mcp_over_http(served.url, key_for(manor, "Cy")) as client:
            for line in ("look", "restart"):
                assert OPENING in (await call(client, command=line))["output"]
        ben = await Telnet.dial(served.served.telnet_port)
        for line in (f"connect ben {key_for(manor, 'Ben')}", "restart"):
            ben.type(line)
            await ben.expect(OPENING)
        ben.writer.transport.abort()


async def test_a_party_shares_a_playthrough_that_follows_the_source(manor):
    async with (
        serve(manor) as served,
        miniworld.connect(served.url, key_for(manor, "Ann", "club")) as ann,
        miniworld.connect(served.url, key_for(manor, "Ben", "club", "builder")) as ben,
    ):
        assert (await ann.send("take fuse")).actor == "The Inspector"
        assert "The Inspector" in (seen := await ben.send("look")).output and "Fuse" not in seen.output
        assert seen.actor == "Ben" and "Purse" in (await ben.send("inventory")).output
        assert (await ben.send("@dig Cellar")).ok and list(open_now(served)) == ["club"]
        (manor / "rooms/Hall.md").write_text("A warm hall.\n")
        await until(lambda: open_now(served)["club"].world.start.description == "A warm hall.")


async def test_playthroughs_are_bounded_closed_when_idle_and_resumed(manor):
    keys = {name: key_for(manor, name) for name in ("Ann", "Ben")}
    async with serve(manor, limits={"playthroughs": 1}) as served:
        pool, limits = served.venue.playthroughs, Limits()
        async with miniworld.connect(served.url, keys["Ann"]) as ann:
            await ann.send("take fuse")
            ben = await Telnet.dial(served.served.telnet_port)
            ben.type(f"connect Ben {keys['Ben']}")
            await ben.expect("as many games going as it can")
        await until(lambda: open_now(served)["ann"].residents.paused and served.runtime.residents.paused)
        ben.type(f"connect Ben {keys['Ben']}")
        assert "Fuse" in await ben.expect("Exits:") and list(open_now(served)) == ["ben"]
        for visit in open_now(served)["ben"].doorkeeper.present:
            visit.presence.active_at -= limits.silent_seconds
        async with miniworld.connect(served.url, keys["Ann"]) as ann:
            assert "put by to make room" in await ben.hung_up()
            assert "Fuse" in (await ann.send("inventory")).output
            assert not open_now(served)["ann"].residents.paused
        await until(lambda: open_now(served)["ann"].residents.paused)
        pool._open["ann"].attended_at -= limits.idle_seconds
        await until(lambda: not open_now(served))
        ben.writer.transport.abort()


async def test_guests_use_the_hosts_model_and_index_worker_and_keep_their_own_memories(manor, server):
    async with playing(manor, llm="ollama", host=server.url) as host:
        pool, limits, guests = Playthroughs(host.runtime), Limits(), []
        for name in ("Ann", "Ben"):
            runtime, character = await pool.seat(Key("", 0, name, "", name.lower(), "player"), limits)
            guests.append(runtime)
            await runtime.seat(character).send(f"talk to Ada -> I am called {name}.")
            assert (await runtime.residents.step(runtime.character("Ada"))).attempts
        for runtime, own, other in zip(guests, ("Ann", "Ben"), ("Ben", "Ann"), strict=True):
            recalled = (await runtime.session().send("recall called")).output
            assert own in recalled and other not in recalled
            assert runtime.librarian.recall.index.pid == host.runtime.librarian.recall.index.pid is not None
        assert {owner.partition("/")[0] for owner in host.runtime.shoggoth._homes} == {"ann", "ben"}
        await pool.close()
        assert host.runtime.shoggoth.problem is None


def test_keys_to_a_game_name_a_playthrough(manor):
    def add(*words):
        return CliRunner().invoke(command, ["key", "add", *words, "--vault", str(manor)])

    for words in (["Ann", "--create"], ["Ben", "--party", "Ann"], ["ben", "--role", "builder"], ["Ada"]):
        assert add(*words).exit_code == 0
    assert [(key.character, key.playthrough, key.role) for key in Keyring(manor).all().values()] == [
        ("Ann", "ann", "player"),
        ("Ben", "ann", "builder"),
        ("Ben", "ann", "builder"),
        ("Ada", "", ""),
    ]
    for words, cause in (
        (["Cy"], "add --create"),
        (["Ada", "--party", "x"], "of its own"),
        (["Main", "--create"], "your own playthrough"),
        (["Cy", "--party", "../x"], "cannot name"),
    ):
        assert cause in str(add(*words).exception)
