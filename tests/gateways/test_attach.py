import asyncio
import json
import os
import signal
import stat
import sys
from contextlib import AsyncExitStack

import pytest

from miniworld.config import Config
from miniworld.errors import UserError
from miniworld.gateways import attach
from miniworld.gateways.attach import join
from miniworld.gateways.venue import Venue
from miniworld.gateways.wire import local_socket
from miniworld.gateways.wire.remote import RemoteSession
from tests.gateways.support import INN, hears, printed, program
from tests.support import open_world, write_files

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix sockets and signals")


def joined(vault, **options):
    return join(vault, Config.load(), live=False, **options)


@pytest.fixture(params=["native", "loopback"])
def either_door(request, monkeypatch, tmp_path):
    if request.param == "loopback":
        monkeypatch.setattr(local_socket.platformdirs, "user_state_path", lambda *_: tmp_path / "state")
        monkeypatch.setattr(attach, "door_of", local_socket.LoopbackDoor)


async def test_a_second_front_end_joins_the_first(vault, either_door):
    async with joined(vault) as first, joined(vault, character="pat") as second:
        assert isinstance(second, RemoteSession)
        assert (await second.send("say Anyone in?")).actor == "Pat"
        await hears(first, 'Pat says, "Anyone in?"')
        assert (await second.view("room"))["name"] == "Hall"
        with pytest.raises(UserError, match='no character called "Nobody"'):
            async with joined(vault, character="Nobody"):
                pass


async def test_when_the_holder_quits_another_takes_over_and_no_line_is_lost_or_doubled(vault, either_door):
    async with AsyncExitStack() as first:
        await first.enter_async_context(joined(vault))
        async with joined(vault, character="Pat") as pat, joined(vault, character="Bea") as bea:

            async def count():
                for number in range(40):
                    assert (await pat.send(f"say {number}")).ok

            counting = asyncio.create_task(count())
            heard = await hears(bea, '"5"')
            await first.aclose()
            await counting
            await pat.send("say done")
            heard += await hears(bea, "done")
            said = [message["text"] for message in heard if message["type"] == "event"]
            assert said[:-1] == [f'Pat says, "{number}"' for number in range(40)]


async def test_a_deep_folder_is_joined_by_any_of_its_names(tmp_path):
    deep = write_files(tmp_path / ("long name " * 9).strip() / ("é" * 50), INN)
    async with joined(deep), joined(deep / "rooms" / "..") as second:
        assert (await second.send("look")).room == "Hall"


@posix
async def test_the_socket_is_the_owners_alone_and_outside_the_vault(vault):
    path = local_socket.door_of(vault).path
    async with joined(vault):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700
        assert path.parent.stat().st_uid == os.getuid()
        assert not path.is_relative_to(vault)
    assert not path.exists()


@posix
async def test_a_folder_that_others_can_enter_is_not_used(vault, tmp_path):
    door = local_socket.UnixDoor(vault)
    door.path = tmp_path / "shared" / "s"
    door.path.parent.mkdir()
    door.path.parent.chmod(0o777)
    with pytest.raises(PermissionError, match="yours alone"):
        await door.dial()


async def test_the_loopback_door_opens_only_to_its_secret(vault, tmp_path):
    door, accepted = local_socket.LoopbackDoor(vault), []
    door.path = tmp_path / "card.json"
    async with door.listening(accepted.append):
        reader, writer = await asyncio.open_connection("127.0.0.1", json.loads(door.path.read_text())[0])
        writer.write(b"0" * 40)
        assert await reader.read() == b""
        writer.close()
    assert not accepted


async def test_a_holder_with_no_socket_is_explained(vault, monkeypatch):
    monkeypatch.setattr(attach, "_WAIT_SECONDS", 0)
    async with open_world(vault):
        with pytest.raises(UserError, match="does not answer.*--scratch"):
            async with joined(vault):
                pass


@posix
async def test_serve_is_joined_by_exec_and_export_and_saves_on_sigterm(vault):
    async with program("serve", "--vault", vault, "--port", 0, "--telnet-port", 0) as server:
        assert "http://127.0.0.1:" in await printed(server.stdout, "browser")
        assert "127.0.0.1" in await printed(server.stdout, "telnet")
        async with program("exec", "--vault", vault, "@dig Cellar") as digger:
            assert await digger.wait() == 0
        async with program("export", "--vault", vault) as exporter:
            assert "Cellar" in [obj["name"] for obj in json.loads(await exporter.stdout.read())["objects"]]
        server.send_signal(signal.SIGTERM)
        assert await server.wait() == 0
        assert b"Traceback" not in await server.stderr.read()
    assert (vault / "rooms" / "Cellar.md").exists()


async def test_wizards_at_every_door_are_told_of_a_broken_file(vault):
    async with joined(vault) as first, joined(vault, character="Pat") as player:
        (vault / "rooms" / "Cellar.md").write_text("---\nexits: [\n---\n")
        await first.runtime.vault.refresh()
        assert any(each["type"] == "notice" and "Cellar.md" in each["text"] for each in first.drain())
        await player.send("look")
        assert "Cellar.md" not in str(player.drain())


async def test_a_server_can_be_restarted_under_one_who_has_joined(vault, monkeypatch):
    monkeypatch.setattr(attach, "_RESTART_SECONDS", 2.0)
    async with AsyncExitStack() as exits:
        async with Venue(vault, Config.load()):
            pat = await exits.enter_async_context(joined(vault, character="Pat"))
        await asyncio.sleep(0.3)
        async with Venue(vault, Config.load()) as restarted:
            assert (await pat.send("north")).ok and restarted.runtime.character("Pat").room.name == "Yard"
