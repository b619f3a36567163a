import asyncio
import socket

import aiohttp
import pytest

from miniworld.errors import UserError
from miniworld.gateways.admission import limits
from tests.gateways.support import Telnet, hears, serve, until


@pytest.mark.parametrize("door", ["telnet", "socket"])
async def test_a_client_that_stops_reading_is_dropped_and_others_miss_nothing(vault, door):
    async with serve(vault, limits={"stall_seconds": 0.3}) as inn, aiohttp.ClientSession() as http:
        if door == "telnet":
            transport = (await inn.telnet("Pat")).writer.transport
        else:
            line = await http.ws_connect(f"{inn.url}/socket")
            await line.send_json({"type": "hello", "protocol": 1, "key": inn.key("Pat")})
            await line.receive()
            transport = line._conn.transport
        transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        transport.pause_reading()
        bea, sent = await inn.connect("Bea"), 0
        async with asyncio.timeout(120):
            while inn.runtime.weaver.is_attended(inn["Pat"].id):
                inn.runtime.weaver.tell(inn["Pat"].id, _speech("x" * 100_000))
                await inn.do(f"say {(sent := sent + 1)}")
                assert len(await hears(bea, f'"{sent}"')) == 1
        transport.abort()


def _speech(text):
    fields = {"kind": "say", "actor_id": 1, "room": "Hall", "room_id": 1, "to_me": False, "own": False}
    return {"type": "event", "text": text, **fields}


async def test_connections_are_capped_across_doors(vault):
    async with serve(vault, limits={"connections": 2}) as inn:
        pat, _ = await inn.connect("Pat"), await inn.telnet("Bea")
        assert "full" in await (await inn.telnet()).hung_up()
        with pytest.raises(UserError, match="full"):
            await inn.connect("Ada")
        await pat.close()
        await until(lambda: not inn.runtime.weaver.is_attended(inn["Pat"].id))
        await inn.telnet("Ada")


async def test_one_key_holds_only_so_many_sessions(vault):
    async with serve(vault, limits={"sessions_per_key": 1}) as inn:
        key, first, second = inn.key("Pat"), await inn.telnet(), await inn.telnet()
        first.type(f"connect Pat {key}")
        await first.expect("Exits")
        second.type(f"connect Pat {key}")
        await second.expect("already in use")


async def test_a_connection_that_never_logs_in_is_cut(vault):
    async with serve(vault, limits={"login_seconds": 0.1}) as inn:
        for silent in [await Telnet.dial(port) for port in (inn.served.port, inn.served.telnet_port)]:
            assert "hall" not in await silent.hung_up()
            silent.writer.close()


async def test_a_flood_is_slowed_and_loses_nothing(vault):
    async with serve(vault, limits={"lines_per_second": 50, "burst_seconds": 0.1}) as inn:
        pat, bea = await inn.telnet("Pat"), await inn.connect("Bea")
        began = asyncio.get_running_loop().time()
        pat.type("\r\n".join(f"say {number}" for number in range(25)))
        assert len(await hears(bea, '"24"')) == 25
        assert asyncio.get_running_loop().time() - began >= 24 / 50 - 0.1


def test_a_lockout_ends(monkeypatch):
    lockout, now = limits.Lockout(limits.Limits(failed_logins=2, lockout_seconds=60)), 0.0
    monkeypatch.setattr(limits, "time", type("Clock", (), {"monotonic": lambda: now}))
    lockout.fail("a")
    lockout.fail("a")
    assert (lockout.seconds_left("a"), lockout.seconds_left("b")) == (60, 0)
    now = 61.0
    assert lockout.seconds_left("a") == 0


async def test_only_allowed_origins_reach_the_world(vault):
    async with serve(vault, origins=["HTTPS://inn.example:443/"]) as inn, aiohttp.ClientSession() as http:

        async def allowed(origin, **headers):
            statuses = set()
            for path in ("/socket", "/mcp"):
                async with http.get(inn.url + path, headers={"Origin": origin, **headers}) as answer:
                    statuses.add(answer.status == 403)
            (refused,) = statuses
            return not refused

        for origin in (inn.url, "http://localhost", "https://inn.example"):
            assert await allowed(origin)
        for origin in (
            "https://other.example",
            "http://inn.example",
            "http://localhost.example",
            "null",
            "http://[",
        ):
            assert not await allowed(origin)
        assert not await allowed("http://rebound.example:80", Host="rebound.example:80")


async def test_a_taken_port_is_explained_and_leaves_the_vault_free(vault):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        with pytest.raises(UserError, match="Cannot listen.*--port"):
            async with serve(vault, port=taken.getsockname()[1]):
                pass
        async with serve(vault) as inn:
            assert inn.served.host == "127.0.0.1"
