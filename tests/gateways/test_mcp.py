import asyncio
import json

import aiohttp
import pytest

from tests.gateways.support import call, hears, mcp_over_http, mcp_over_stdio, serve, until
from tests.support import write_files

DIE = {
    "items/Die.md": """
        ---
        location: Hall
        ---
        Many-sided.

        ## Rules
        - When someone types "roll"
            - Roll 9d100
            - Tell: You roll {roll}.
    """
}
HEADERS = {"Accept": "application/json, text/event-stream"}
LOOK = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "command", "arguments": {}}}


@pytest.mark.parametrize(
    ("stateless", "as_json", "mode"),
    [(False, False, "legacy"), (False, True, "legacy"), (True, False, "legacy"), (True, True, "auto")],
)
async def test_playing_over_http_in_every_mode(vault, stateless, as_json, mode):
    async with (
        serve(vault, mcp_stateless=stateless, mcp_json=as_json) as inn,
        mcp_over_http(inn.url, inn.key("Pat"), mode=mode) as pat,
    ):
        first = await call(pat, command="TAKE LAMP")
        assert first["ok"] and first["events"] == []
        assert first["state"] == {
            "room": "Hall",
            "room_name": "Hall",
            "room_id": inn["Hall"].id,
            "exits": {"north": "Yard", "up": "Study"},
            "here": ["Ada", "Bea", "Old Quin", "Wanda"],
            "things": [],
            "inventory": ["Lamp"],
            "score": 0,
            "turns": 1,
            "is_playing": True,
        }
        await inn.do("say Mind that lamp.")
        second = await call(pat, command="take moon")
        assert not second["ok"]
        assert [event["text"] for event in second["events"]] == ['Wanda says, "Mind that lamp."']
        assert (await call(pat, "wait_for_events", timeout=0))["events"] == []

        waiting = asyncio.create_task(call(pat, "wait_for_events", timeout=50))
        assert json.loads((await pat.read_resource("miniworld://room")).contents[0].text)["name"] == "Hall"
        await inn.do("say Pat, are you there?")
        assert [event["to_me"] for event in (await waiting)["events"]] == [True]
        commands = (await pat.read_resource("miniworld://help")).contents[0].text
        assert "say <text>: " in commands and "@dig" not in commands


async def test_a_bare_post_is_enough_when_stateless(vault):
    async with serve(vault, mcp_stateless=True, mcp_json=True) as inn, aiohttp.ClientSession() as http:
        headers = {**HEADERS, "Authorization": f"Bearer {inn.key('Pat')}"}
        answer = await (await http.post(f"{inn.url}/mcp", json=LOOK, headers=headers)).json()
        assert "A long hall." in answer["result"]["structuredContent"]["output"]


async def test_a_wait_that_was_given_up_takes_no_events_with_it(vault):
    async with serve(vault, mcp_stateless=True, mcp_json=True) as inn, aiohttp.ClientSession() as http:
        key, wait = inn.key("Pat"), {**LOOK, "params": {"name": "wait_for_events", "arguments": {}}}
        post = http.post(f"{inn.url}/mcp", json=wait, headers={**HEADERS, "Authorization": f"Bearer {key}"})
        waiting = asyncio.ensure_future(post)
        await until(lambda: inn.runtime.weaver.is_attended(inn["Pat"].id))
        waiting.cancel()
        async with mcp_over_http(inn.url, key) as pat:
            await inn.do("say Still here?")
            assert len((await call(pat))["events"]) == 1


async def test_one_key_cannot_use_anothers_session(inn):
    client = {"name": "test", "version": "1"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    async with aiohttp.ClientSession(headers=HEADERS) as http:
        opened = await http.post(
            f"{inn.url}/mcp",
            json={**LOOK, "method": "initialize", "params": hello},
            headers={"Authorization": f"Bearer {inn.key('Wanda')}"},
        )
        borrowed = {
            "Authorization": f"Bearer {inn.key('Pat')}",
            "Mcp-Session-Id": opened.headers["Mcp-Session-Id"],
        }
        assert (await http.post(f"{inn.url}/mcp", json=LOOK, headers=borrowed)).status == 404


async def test_stdio_joins_an_open_vault_as_a_guest_and_cannot_reset_it(inn, vault):
    listener = inn.session("Pat")
    async with mcp_over_stdio("--vault", vault, "--as", "Wanda") as wanda:
        await call(wanda, command="say Through the pipe.")
        await hears(listener, "Through the pipe.")
        assert "Only the host" in (await call(wanda, command="@llm-config model other"))["output"]
        refused = await wanda.call_tool("command", {"reset": True})
        assert refused.is_error and "--scratch" in refused.content[0].text


async def test_http_cannot_reset_a_real_world(inn):
    async with mcp_over_http(inn.url, inn.key("Wanda")) as wanda:
        await call(wanda, command="north")
        assert (await wanda.call_tool("command", {"reset": True, "seed": 1})).is_error
        assert (await call(wanda))["state"]["room"] == "Yard"


async def _check_resets(client):
    async def game(seed):
        start = (await call(client, reset=True, seed=seed))["state"]
        assert (start["room"], start["inventory"], start["turns"]) == ("Hall", [], 1)
        return [(await call(client, command=line)) for line in ("roll", "roll", "time", "take lamp", "north")]

    first = await game(7)
    assert all(step["ok"] for step in first)
    assert await game(8) != first
    assert await game(7) == first


async def test_a_scratch_copy_resets_by_seed_on_both_transports_and_the_vault_is_untouched(vault):
    def files():
        return {path: path.read_bytes() for path in vault.rglob("*") if path.is_file()}

    write_files(vault, DIE)
    before = files()
    async with mcp_over_stdio("--vault", vault, "--scratch") as client:
        await _check_resets(client)
    async with serve(vault, scratch=True) as inn, mcp_over_http(inn.url, inn.key("Pat")) as client:
        await _check_resets(client)
    assert files() == before


async def test_a_page_from_an_allowed_origin_passes_its_preflight_and_still_needs_a_key(vault):
    async with serve(vault, origins=["https://inn.example"]) as inn, aiohttp.ClientSession() as http:

        async def send(method, origin, **headers):
            headers |= HEADERS | {"Origin": origin, "Access-Control-Request-Headers": "authorization"}
            async with http.request(method, f"{inn.url}/mcp", headers=headers, json=LOOK) as answer:
                return answer.status, answer.headers.get("Access-Control-Allow-Origin"), answer.headers

        status, allowed, headers = await send("OPTIONS", "https://inn.example")
        assert (status, allowed) == (204, "https://inn.example")
        assert headers["Access-Control-Allow-Headers"] == "authorization"
        assert (await send("OPTIONS", "https://other.example"))[:2] == (403, None)
        assert (await send("POST", "https://inn.example"))[:2] == (401, "https://inn.example")
        status, allowed, headers = await send("POST", allowed, Authorization=f"Bearer {inn.key('Pat')}")
        assert status != 401 and allowed and "Mcp-Session-Id" in headers["Access-Control-Expose-Headers"]
