import asyncio
import sys

import aiohttp
import pytest

import miniworld
from miniworld.errors import UserError
from miniworld.gateways.wire.websocket import socket_url
from tests.fakes import FakeServer
from tests.gateways.support import environment, hears, running, serve, until
from tests.support import ROOT


class Cable:
    """A relay to a port of ours, which can be pulled out."""

    def __init__(self, port):
        self.port, self.plugged, self.ends = port, True, []

    async def __aenter__(self):
        self.server = await asyncio.start_server(self.carry, "127.0.0.1", 0)
        self.url = f"127.0.0.1:{self.server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_):
        self.pull()
        self.server.close()

    def pull(self):
        self.plugged = False
        for end in self.ends:
            end.transport.abort()

    async def carry(self, reader, writer):
        async def pump(source, sink):
            while data := await source.read(65536):
                sink.write(data)
            sink.close()

        if not self.plugged:
            return writer.close()
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.port)
        self.ends += [writer, far_writer]
        await asyncio.gather(pump(reader, far_writer), pump(far_reader, writer), return_exceptions=True)


async def test_a_remote_session_answers_as_a_local_one_does(inn):
    remote, local = await inn.connect("Pat"), inn.session("Pat")
    for line in ("look", "say 李白 \\| [bold] | why", "dance", "@dig Cellar", "", "say " + "x" * 3_000_000):
        assert (await remote.send(line)).output == (await local.send(line)).output
    assert await remote.send("look") == await local.send("look")
    assert await remote.view("room") == await local.view("room")
    with pytest.raises(UserError, match="no view called"):
        await remote.view("nothing")


async def test_lines_sent_together_apply_in_order(inn):
    pat, bea = await inn.connect("Pat"), await inn.connect("Bea")
    await asyncio.gather(*(pat.send(f"say {number}") for number in range(60)))
    said = [message["text"] for message in await hears(bea, '"59"')]
    assert said == [f'Pat says, "{number}"' for number in range(60)]


async def test_after_a_cut_it_reconnects_and_hears_what_it_missed_once(inn):
    await inn.do("say too early")
    async with Cable(inn.served.port) as cable, miniworld.connect(cable.url, inn.key("Pat")) as pat:
        await inn.do("say one")
        heard = await hears(pat, "one")
        cable.pull()
        heard += await hears(pat, "Reconnecting")
        await inn.play("> say two\n> whisper Bea not for Pat\n> north\n> say out of earshot")
        waiting = asyncio.create_task(pat.send("say back"))
        cable.plugged = True
        assert (await waiting).ok
        heard += await hears(pat, "back")
    events = [message for message in heard if message["type"] == "event"]
    assert [event["kind"] for event in events] == ["say", "say", "whisper", "leave", "say"]
    assert "not for Pat" not in str(heard)


async def test_it_outlasts_a_restart_of_the_server(vault):
    async with serve(vault) as first:
        connection = miniworld.connect(first.url, first.key("Pat"))
        pat = await connection.__aenter__()
        await pat.send("say before")
    await hears(pat, "The world is closing. Reconnecting")
    async with serve(vault, port=first.served.port) as second:
        await second.do("say while you were out")
        await hears(pat, "while you were out")
        assert (await pat.send("north")).room == "Yard"
        await connection.__aexit__(None, None, None)


async def test_an_agents_mind_rests_while_a_guest_plays_her(inn):
    suspended = inn.runtime.residents.suspended
    first, second = await inn.connect("Ada"), await inn.connect("Ada")
    assert "Ada (connect)" in await inn.do("@online")
    await first.close()
    await second.send("look")
    assert inn["Ada"].id in suspended
    await second.close()
    await until(lambda: not suspended)


async def test_the_example_agent_answers_from_another_process(inn):
    with FakeServer(answer="Tea | at five.") as models:
        settings = environment(MINIWORLD_KEY=inn.key("Pat"), OLLAMA_HOST=models.url, NO_PROXY="127.0.0.1")
        example = ROOT / "examples" / "remote_agent.py"
        async with running(sys.executable, example, inn.url, "scripted:latest", env=settings):
            await until(lambda: inn.runtime.weaver.is_attended(inn["Pat"].id))
            await inn.do("say Pat, when is tea?")
            await hears(inn.session(), 'Pat says to you, "Tea | at five."')


@pytest.mark.parametrize(
    ("given", "dialled"),
    [
        ("box", "ws://box:4280/socket"),
        ("box:99", "ws://box:99/socket"),
        (" http://[::1]:4280/ ", "ws://[::1]:4280/socket"),
        ("https://example.org/inn/", "wss://example.org/inn/socket"),
        ("wss://example.org/socket", "wss://example.org/socket"),
    ],
)
def test_addresses_as_people_give_them(given, dialled):
    assert socket_url(given) == dialled


@pytest.mark.parametrize("given", ["", "telnet://box", "box:port", "http://", "http://[::1"])
def test_what_is_no_address_is_refused(given):
    with pytest.raises(UserError, match="not the address of a world"):
        socket_url(given)


async def test_malformed_frames_end_only_their_own_connection(inn):
    hello = {"type": "hello", "protocol": 1, "key": inn.key("Pat")}
    async with aiohttp.ClientSession() as http:
        for frame in ("", "[]", "{", '{"id": "x"}', "[" * 100_000, "x" * 3_000_000):
            async with http.ws_connect(f"{inn.url}/socket") as socket:
                await socket.send_json(hello)
                await socket.receive()
                await asyncio.gather(socket.send_str(frame), return_exceptions=True)
                assert (await socket.receive()).type is not aiohttp.WSMsgType.TEXT
        async with http.ws_connect(f"{inn.url}/socket") as socket:
            await socket.send_json({**hello, "protocol": 99})
            assert "another version" in (await socket.receive_json())[0]["text"]
        async with http.ws_connect(f"{inn.url}/socket") as socket:
            # What the owner's socket would obey means nothing here.
            await socket.send_json({**hello, "character": "Wanda", "bodiless": True, "guest": False})
            await socket.receive()
            await socket.send_json({"type": "line", "id": 1, "line": "@dig Cellar"})
            assert (await socket.receive_json())[0]["result"]["actor"] == "Pat"
    assert "fault" not in inn.hub.status


async def test_a_wizard_comes_back_watching_and_steering_as_before(inn):
    async with Cable(inn.served.port) as cable, miniworld.connect(cable.url, inn.key("Wanda")) as wanda:

        async def after_a_cut(line, meanwhile):
            cable.pull()
            await hears(wanda, "Reconnecting")
            await inn.play(meanwhile)
            waiting = asyncio.create_task(wanda.send(line))
            cable.plugged = True
            return await waiting

        await wanda.send("@watch all")
        await after_a_cut("look", "Pat> north\nPat> say out of earshot")
        await hears(wanda, "out of earshot")
        await wanda.send("select Ada")
        assert (await after_a_cut("say still me", "Pat> south")).actor == "Ada"
        with pytest.raises(miniworld.UserError, match="wrong character"):
            await after_a_cut("say too late", "> @destroy Ada")
