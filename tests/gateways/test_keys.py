import json
import sys

import aiohttp
import pytest
from click.testing import CliRunner

import miniworld
from miniworld.cli import miniworld as command_line
from miniworld.errors import UserError
from miniworld.gateways.admission.keys import Keyring, digest
from tests.gateways.support import call, hears, mcp_over_http, serve, until
from tests.gateways.test_mcp import HEADERS, LOOK


async def by_telnet(inn, key):
    client = await inn.telnet()
    client.type(f"connect Pat {key or ''}")
    client.type("say I am in")
    client.type("quit")
    return await client.hung_up()


async def by_socket(inn, key):
    try:
        async with miniworld.connect(inn.url, key) as session:
            return (await session.send("say I am in")).output
    except UserError as refusal:
        return str(refusal)


async def by_browser(inn, key):
    async with (
        aiohttp.ClientSession() as http,
        http.ws_connect(f"{inn.url}/socket", origin=inn.url) as socket,
    ):
        await socket.send_json({"type": "hello", "protocol": 1, "key": key})
        await socket.send_json({"type": "line", "id": 1, "line": "say I am in"})
        (greeting,) = await socket.receive_json()
        return str(greeting if greeting["type"] == "bye" else await socket.receive_json())


async def by_mcp(inn, key):
    headers = {**HEADERS, **({} if key is None else {"Authorization": f"Bearer {key}"})}
    speak = {**LOOK, "params": {"name": "command", "arguments": {"command": "say I am in"}}}
    async with (
        aiohttp.ClientSession() as http,
        http.post(f"{inn.url}/mcp", json=speak, headers=headers) as answer,
    ):
        assert answer.status in (200, 401, 429)
        return await answer.text()


DOORS = [by_telnet, by_socket, by_browser, by_mcp]


@pytest.mark.parametrize("door", DOORS)
async def test_every_door_refuses_every_bad_key(vault, tmp_path, door):
    async with serve(vault, mcp_stateless=True, limits={"failed_logins": 99}) as inn:
        good, revoked = inn.key("Pat"), inn.key("Pat")
        assert "You say" in await door(inn, revoked)
        inn.keyring.revoke(revoked)
        bad = {
            "missing": None,
            "empty": "",
            "wrong": "mw_" + "0" * 40,
            "cut short": good[:-1],
            "not text of ours": "ключ",
            "its hash": digest(good),
            "revoked": revoked,
            "another world's": Keyring(tmp_path).add(inn["Pat"].id, "Pat")[0],
            "an earlier world's at this path": inn.keyring.add(inn["Pat"].id, "Somebody Else")[0],
        }
        events = inn.world.next_event
        for kind, key in bad.items():
            answer = await door(inn, key)
            assert "key" in answer and "hall" not in answer.lower(), kind
            assert inn.world.next_event == events, kind
        assert "You say" in await door(inn, good)


@pytest.mark.parametrize("door", DOORS)
async def test_failed_logins_lock_out_newcomers_but_not_those_already_known(vault, door):
    async with serve(vault, mcp_stateless=True, limits={"failed_logins": 2}) as inn:
        known = inn.key("Pat")
        await door(inn, known)
        for _ in range(2):
            assert "not open this world" in await door(inn, "mw_wrong")
        assert "Too many failed logins" in await door(inn, "mw_wrong")
        assert "Too many failed logins" in await door(inn, inn.key("Pat"))
        assert "You say" in await door(inn, known)


async def test_a_key_opens_only_its_own_character(inn):
    client = await inn.telnet()
    client.type(f"connect Wanda {inn.key('Pat')}")
    await client.expect("do not open this world")


async def test_revoking_ends_the_visits_in_progress(inn):
    remote, telnet, other = await inn.connect("Pat"), await inn.telnet("Pat"), await inn.connect("Bea")
    async with mcp_over_http(inn.url, inn.key("Pat")) as assistant:
        await call(assistant)
        assert len(inn.keyring.revoke("pat")) == 3
        await hears(remote, "revoked")
        assert "revoked" in await telnet.hung_up()
        await until(lambda: not inn.runtime.weaver.is_attended(inn["Pat"].id))
    with pytest.raises(UserError, match="revoked"):
        await remote.send("look")
    assert (await other.send("look")).ok


async def test_a_key_follows_a_rename_and_ends_with_its_character(inn):
    key = inn.key("Pat")
    await inn.do("@rename Pat -> Patricia")
    async with miniworld.connect(inn.url, key) as session:
        assert (await session.send("look")).actor == "Patricia"
        await inn.do("@destroy Patricia")
        await hears(session, "no longer in this world")
    await inn.do("@newplayer Patricia")
    assert "not in this world" in await by_socket(inn, key)


@pytest.mark.parametrize("damage", [b"", b"[]", b"\xff", b'{"format": 1, "keys": [{"sha256": 3}]}'])
async def test_a_damaged_key_file_opens_nothing_and_is_not_overwritten(inn, damage):
    key = inn.key("Pat")
    inn.keyring.path.write_bytes(damage)
    assert "cannot check keys" in await by_socket(inn, key)
    assert "damaged" in inn.hub.status["keys"]["text"]
    with pytest.raises(UserError, match="damaged"):
        inn.key("Bea")
    assert inn.keyring.path.read_bytes() == damage


def test_the_key_subcommand(vault):
    def key(*args):
        return CliRunner().invoke(command_line, ["key", *args, "--vault", str(vault)], standalone_mode=False)

    assert "--create" in str(key("add", "Ann").exception)
    secret = key("add", "Ann", "--create", "--role", "builder").stdout.strip()
    key("add", "quin")
    assert (
        "mind: player" in (text := (vault / "characters" / "Ann.md").read_text()) and "role: builder" in text
    )
    listed = [json.loads(line) for line in key("list", "--json").stdout.splitlines()]
    assert [entry["character"] for entry in listed] == ["Ann", "Old Quin"]

    keyring = Keyring(vault)
    assert keyring.all()[digest(secret)].character == "Ann"
    assert not keyring.path.is_relative_to(vault)
    assert sys.platform == "win32" or keyring.path.stat().st_mode & 0o077 == 0
    stored = b"".join(path.read_bytes() for path in [keyring.path, *vault.rglob("*")] if path.is_file())
    assert secret[3:].encode() not in stored

    assert key("revoke", listed[0]["id"]).return_value == 0
    assert key("revoke", listed[0]["id"]).return_value == 1
    assert digest(secret) not in keyring.all() and "Old Quin" in key("list").stdout


async def test_a_key_still_opens_a_copy_in_which_its_character_was_renamed(vault):
    async with serve(vault, scratch=True) as inn:
        key = inn.key("Pat")
        await inn.do("@rename Pat -> Patricia")
        async with miniworld.connect(inn.url, key) as pat:
            assert (await pat.send("look")).actor == "Patricia"
