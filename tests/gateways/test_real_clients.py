"""Programs that we did not write, and `miniworld connect`, against the real `miniworld serve`."""

import asyncio
import os
import re
import shutil
import sys
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import pytest

from miniworld.gateways.admission.keys import Keyring
from tests import real_ollama
from tests.fakes import FakeServer
from tests.gateways.support import (
    PATIENCE,
    call,
    environment,
    mcp_over_http,
    mcp_over_stdio,
    person,
    printed,
    program,
    running,
    until,
)
from tests.support import open_world, write_files

TINTIN = shutil.which("tt++") or shutil.which("tt++", path="/usr/games")
needs_tintin = pytest.mark.skipif(not TINTIN or sys.platform == "win32", reason="TinTin++ is not installed")
GUESTS = ("Tin", "Chrome", "Web", "Pipe", "Remote")


class Terminal:
    def __init__(self, master):
        self._master, self.raw = master, b""

    def read(self):
        with suppress(OSError):
            self.raw += os.read(self._master, 65536)

    def type(self, line):
        os.write(self._master, line.encode() + b"\r")

    async def shows(self, text):
        escapes = r"\x1b\[[0-?]*[ -/]*[@-~]"
        await until(lambda: text in re.sub(escapes, "", self.raw.decode(errors="replace")))


@asynccontextmanager
async def in_terminal(*command, **settings):
    import fcntl
    import struct
    import termios

    master, slave = os.openpty()
    fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 45, 140, 0, 0))
    terminal, loop = Terminal(master), asyncio.get_running_loop()
    loop.add_reader(master, terminal.read)
    env = environment(TERM="xterm-256color", LANG="C.UTF-8", **settings)
    try:
        async with running(*command, stdin=slave, stdout=slave, stderr=slave, env=env):
            yield terminal
    finally:
        loop.remove_reader(master)
        os.close(master)
        os.close(slave)


class Assistant:
    def __init__(self, client):
        self._client, self._heard = client, ""

    async def type(self, line):
        self._note(await call(self._client, command=line))

    async def shows(self, text):
        async with asyncio.timeout(PATIENCE):
            while text not in self._heard:
                self._note(await call(self._client, "wait_for_events", timeout=5))

    def _note(self, result):
        self._heard += "".join(event["text"] for event in result["events"])


@pytest.fixture
def model_flags():
    """A real model wherever there is an Ollama to run one."""
    if real_ollama.program():
        with real_ollama.RealOllama() as server:
            yield "--llm", "ollama", "--host", server.url, "--model", real_ollama.SMALLEST
    else:
        with FakeServer() as server:
            yield "--llm", "ollama", "--host", server.url


@needs_tintin
@pytest.mark.real_model
async def test_five_clients_in_one_room_hear_each_other_and_an_agent(vault, tmp_path, chromium, model_flags):
    write_files(vault, {f"characters/{name}.md": person("player") for name in GUESTS})
    async with open_world(vault) as stage:
        keys = {name: Keyring(vault).add(stage[name].id, name)[0] for name in GUESTS}

    async with AsyncExitStack() as exits:
        start = exits.enter_async_context
        server = await start(
            program("serve", "--vault", vault, "--port", 0, "--telnet-port", 0, *model_flags)
        )
        url = (await printed(server.stdout, "browser")).split()[-1]
        telnet_port = (await printed(server.stdout, "telnet")).split()[-1]

        script = tmp_path / "inn.tin"
        script.write_text(f"#config charset utf-8\n#session inn 127.0.0.1 {telnet_port}\n")
        tintin = await start(in_terminal(TINTIN, "-G", script, HOME=str(tmp_path)))
        remote = await start(
            in_terminal(sys.executable, "-m", "miniworld", "connect", url, MINIWORLD_KEY=keys["Remote"])
        )
        tab = await chromium.open(url)
        web = Assistant(await start(mcp_over_http(url, keys["Web"])))
        pipe = Assistant(await start(mcp_over_stdio("--vault", vault, "--as", "Pipe")))
        await web.type("look")
        await tintin.shows("connect <name> <key>")
        tintin.type(f"connect Tin {keys['Tin']}")
        await tab.shows("The Inn")
        await tab.type(keys["Chrome"])
        clients = dict(zip(GUESTS, (tintin, tab, web, pipe, remote), strict=True))
        for client in (tintin, tab, remote):
            await client.shows("A long hall.")

        for name, client in clients.items():
            if typing := client.type(f"say Grüße from {name}"):
                await typing
            for other in clients.values():
                if other is not client:
                    await other.shows(f'{name} says, "Grüße from {name}"')
        tintin.type("say Ada, what do you keep?")
        for client in clients.values():
            await client.shows("Ada says")
        assert re.search(rb"\x1b\[[\d;]+mAda says", tintin.raw)
