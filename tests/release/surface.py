"""Uses all of Miniworld that is public, and lists what it found, one fact to a line.

`python -m tests.release.surface` prints the list. A release keeps its own in `surface-VERSION.txt`.
"""

import asyncio
import inspect
import json
import os
import re
import socket
import tempfile
from contextlib import ExitStack
from pathlib import Path

import httpx

import miniworld
from tests.fakes import FakeServer
from tests.release.shell import PATIENCE, announced, process, shell

ROLES = ("player", "builder", "wizard")
SETTINGS = """llm model host fallback_model embedded_model device seed temperature context_tokens think
timeout parallel calls_per_hour tokens_per_hour quiet_after embedder chroma_url memory_share"""
SCENARIO = """---
world: starter
clock: "11:50"
turns: 40
until: {property: ending, who: Eliza}
cast:
  Eliza: The Lobby
  Moss: {location: The Lobby, mind: agent, think_interval: 8}
variants:
  - {place: Garden}
aids: {dreaming: off}
settings: {temperature: 0.5}
events:
  - {who: The Traveler, do: "say Eliza, there is a concert in the {place} at noon.", times: 2}
  - {turn: 1, who: Moss, remember: "The door is {red|green}."}
  - {turn: 2, restart: true}
  - {at: 10m, wait: 1m}
measures:
  knows: {ask: {"Where is the concert?": "{place}"}, except: Moss}
  told: {heard: [concert], hops: 1}
  came: {present: The Lobby, from: "11:50", until: "13:00", among: told}
  points: {property: score, who: Eliza}
score: knows
---
"""
AIDS = ("menu", "novelty", "recall", "lore", "goals", "sharing", "dreaming")
KINDS = {bool: "boolean", int: "number", float: "number", str: "text", list: "list", dict: "object"}


def keys(where, value):
    """The path of every key in some JSON, and the kind of each value but null."""
    if isinstance(value, list):
        for inner in value:
            yield from keys(where, inner)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield f"{where} .{key}"
            if inner is not None:
                yield f"{where} .{key} is {KINDS[type(inner)]}"
            yield from keys(f"{where} .{key}", inner)


def lines_of(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def arguments(name, function):
    for at, each in enumerate(inspect.signature(function).parameters.values()):
        yield f"{name}({each.name})"
        if each.kind is not each.KEYWORD_ONLY:
            yield f"{name}({each.name}) is argument {at + 1}"
        if each.default is not each.empty:
            yield f"{name}({each.name}={each.default!r})"


def python_api(folder):
    vault = folder / "world"
    shell("init", vault)
    found = [f"miniworld.{name}" for name in miniworld.__all__ if getattr(miniworld, name)]
    found += [*arguments("open", miniworld.open), *arguments("connect", miniworld.connect)]

    async def use():
        async with miniworld.open(vault, llm="off", model=None, host=None, seed=1, live=False) as world:

            @world.command("ring", "<bell>", category="bells", aliases=("toll",), role="builder")
            def ring(call):
                """Ring a bell."""
                assert isinstance(call, miniworld.Call)
                if not call.args:
                    raise miniworld.Refusal("Ring what?")
                assert all(each.id and each.name and each.description for each in (call.actor, call.room))
                call.reply(text=f"Because {call.reason}.")
                call.announce(text=f"{call.actor.name} rings {call.args}.")

            me, eliza = world.session(), world.session(name="Eliza")
            assert isinstance(world, miniworld.Runtime) and isinstance(me, miniworld.Session)
            await me.send(line="north")
            reply = await me.send("toll the bell | I am hungry")
            assert isinstance(reply, miniworld.Reply) and reply.ok and "Because I am hungry." in reply.output
            refused = await me.send("ring")
            assert (refused.ok, refused.output) == (False, "Ring what?")
            assert not (await eliza.send("ring it")).ok
            assert "Ring a bell." in (await me.send("help bells")).output
            for name in ("ok", "output", "actor", "actor_id", "room", "room_id", "data"):
                found.append(f"Reply.{name} is {KINDS[type(getattr(reply, name))]}")
            async with asyncio.timeout(PATIENCE):
                async for event in eliza.events():
                    if "rings the bell" in event["text"]:
                        break
                del event["type"]
                found.extend(keys("event", event))
                await eliza.close()
                async for _ in eliza.events():
                    pass
            for method in (world.session, world.command, me.send):
                found.extend(arguments(method.__qualname__, method))
        try:
            async with miniworld.open(folder / "missing"):
                pass
        except miniworld.UserError:
            found.append("open raises UserError for a missing folder")

    asyncio.run(use())
    return found


def world_commands(folder):
    """Each command and alias, with every role that may use it."""
    vault = folder / "world"
    shell("init", vault, "--world", "empty")

    async def use():
        found = []
        async with miniworld.open(vault, llm="off", live=False) as world:
            host = world.session()
            for role in ROLES:
                await host.send(f"@newplayer A {role}")
                assert (await host.send(f"@role A {role} -> {role}")).ok
                session = world.session(f"A {role}")
                for row in (await session.send("commands")).output.splitlines():
                    for name in row.partition(": ")[2].split(", "):
                        page = (await session.send(f"help {name}")).output
                        found.append(f"{role} may {name}")
                        for aliases in re.findall(r"^Also: (.+?)\.(?: Needs|$)", page, re.M):
                            found += [f"{alias} means {name}" for alias in aliases.split(", ")]
            for name in {fact.removeprefix("wizard may ") for fact in found if fact.startswith("wizard may")}:
                least = next(role for role in ROLES if f"{role} may {name}" in found)
                found.append(f"{name} needs {least}")
            for line, shown in (("'Hi", "You say"), ('"Hi', "You say"), (":nods", "nods")):
                assert shown in (await host.send(line)).output
        return [fact for fact in found if " may " not in fact]

    return asyncio.run(use())


def flags(folder, *command):
    page, name = shell(*command, "--help").out, " ".join(("miniworld", *command))
    yield name
    options, _, subcommands = page.partition("\nOptions:\n")[2].partition("\nCommands:\n")
    for spellings, value in re.findall(r"^  (-[\w-]+(?:, -[\w-]+)*)( \S+)?", options, re.M):
        for flag in spellings.split(", "):
            yield f"{name} {flag}{' VALUE' if value else ''}"
            if value.startswith(" [") and "|" in value:
                yield from (f"{name} {flag} {choice}" for choice in value.strip(" []").split("|"))
    for subcommand in re.findall(r"^  (\w+)", subcommands, re.M):
        yield from flags(folder, *command, subcommand)


def shell_commands(folder):
    vault, out = folder / "world", folder / "results"
    here = ("--vault", vault)
    assert shell("--version").out.startswith("miniworld")
    for world in ("starter", "empty", "household", "town", "adventure"):
        shell("init", "--vault", folder / world, "--world", world)
    shell("init", vault)
    for name in SETTINGS.split():
        shell("config", name)
    shell("config", "timeout", "300")
    assert re.search(r"timeout +300", shell("config").out)
    shell("config", "timeout", "default")

    with FakeServer(models=["8B"]) as server:
        model = ("--llm", "ollama", "--host", server.url, "--model", "8B", "--seed", 1)
        lines = ("note Tea -> Moss likes tea.", "say Tea is ready.", "north", "south", "dream", "recall tea")
        lines += ("@interview Moss -> Tea?",)
        server.replies.append("Perhaps the tea is a sign of something to come.")
        yield from keys("exec", shell("exec", *here, *model, "--json", "--as", "The Traveler", *lines).json)
        server.replies.extend(["", ""])
        yield from keys("run", shell("run", *here, *model, "--json", "--turns", 6, "--duration", "5m").json)
        yield from keys("turn log", lines_of(vault / ".miniworld/logs/turns.jsonl"))
        assert re.search(r"^ok +World: ", shell("doctor", *here, *model, allow=(0, 1)).out, re.M)

        (folder / "concert.md").write_text(SCENARIO)
        trial = ("eval", folder / "concert.md", *model, "--seeds", 1, "--turns", 4)
        yield from keys("eval", shell(*trial, "--json", "--out", out).json)
        without = [word for aid in AIDS for word in ("--without", aid)]
        assert "8B" in shell("eval", "adventure", *model, "--turns", 1, *without).out
    (run,) = out.glob("*/seed-1")
    assert (out / "chart.svg").is_file() and (run / "vault/world.md").is_file()
    yield from (f"results.csv {name}" for name in (out / "results.csv").read_text().split("\n")[0].split(","))
    for path in (out / "results.json", run / "result.json", run / "manifest.json"):
        yield from keys(path.name, json.loads(path.read_text("utf-8")))
    for name in ("turns.jsonl", "events.jsonl", "interviews.jsonl"):
        yield from keys(name, lines_of(run / name))

    shell("exec", *here, "--scratch", "@dig Nowhere")
    shell("exec", *here, "--keep", folder / "kept", "@dig Somewhere")
    assert (folder / "kept/rooms/Somewhere.md").exists() and not list(vault.glob("rooms/*where.md"))
    assert shell("exec", *here, "frobnicate", allow=(1,)).out
    assert shell("exec", "--vault", folder, "look", allow=(2,)).err
    shell("snapshot", "calm", *here)
    assert "calm" in shell("snapshot", "--list", *here).out
    shell("restore", "calm", *here)
    shell("replay", "calm", "--quiet", *here)

    (exported,) = shell("export", *here).json
    yield from keys("export", exported)
    assert "Lobby" in shell("export", "--map", *here).out
    assert "Tea is ready." in shell("export", "--story", *here).out
    card = shell("export", "--card", "Eliza", *here)
    yield from keys("card", card.json)
    (folder / "card.json").write_text(card.out, encoding="utf-8")
    house = ("--vault", folder / "household")
    shell("import", folder / "card.json", "--dry-run", *house)
    assert not (folder / "household/characters/Eliza.md").exists()
    shell("import", folder / "card.json", "--room", "The Attic", *house)
    assert "The Attic" in (folder / "household/characters/Eliza.md").read_text("utf-8")
    (folder / "papers").mkdir()
    (folder / "papers/letter.txt").write_text("Dear all.")
    shell("import", folder / "papers", "--as-rooms", *house)

    shell("key", "add", "Ann", "--create", "--role", "builder", *here)
    yield from keys("key list", shell("key", "list", "--json", *here).json)
    shell("key", "revoke", "Ann", *here)
    (vault / "items/Lost.md").write_text('---\nlocation: "[[No Such Room]]"\n---\nLost.\n')
    yield from keys("check", shell("check", "--json", *here, allow=(1,)).json)


def rpc(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


HELLO = rpc(
    "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "t", "version": "1"}
)


def mcp_over_http(http, key, speak):
    headers = {"Authorization": f"Bearer {key}", "Accept": "application/json, text/event-stream"}

    def ask(method, **params):
        result = http.post("/mcp", json=rpc(method, **params), headers=headers).json()["result"]
        assert not result.get("isError"), result
        return result

    def call(tool, **arguments):
        return keys(f"mcp {tool}", ask("tools/call", name=tool, arguments=arguments)["structuredContent"])

    yield f"POST /mcp with no key {http.post('/mcp', json=HELLO).status_code}"
    for tool in ask("tools/list")["tools"]:
        for name in tool["inputSchema"]["properties"]:
            optional = name not in tool["inputSchema"].get("required", ())
            yield f"mcp {tool['name']}({name}){' is optional' * optional}"
    yield from call("command", command="look")
    speak()
    yield from call("wait_for_events", timeout=60)
    for resource in ask("resources/list")["resources"]:
        (content,) = ask("resources/read", uri=resource["uri"])["contents"]
        yield f"mcp {resource['uri']} {content['mimeType']}"
        if content["mimeType"] == "application/json":
            yield from keys(f"mcp {resource['uri']}", json.loads(content["text"]))
    yield from call("command", reset=True, seed=1)


def doors(folder):
    vault, origin = folder / "world", "https://world.example.org"
    here = ("--vault", vault)
    shell("init", vault)
    ann, ben = (shell("key", "add", name, "--create", *here).out.strip() for name in ("Ann", "Ben"))
    options = f"--bind 127.0.0.1 --port 0 --telnet-port 0 --spectators --origin {origin} --mcp-stateless"
    options += " --mcp-json --max-connections 50 --max-rate 100 --scratch"
    with ExitStack() as stack:
        # Started together, as each spends a while on imports.
        serving = stack.enter_context(process("serve", *here, *options.split()))
        stdio = stack.enter_context(process("mcp", "--as", "Moss", "--vault", folder / "second"))
        plain = stack.enter_context(process("--plain", "--vault", folder / "third"))
        url, port = announced(serving, r"browser +(\S+)"), announced(serving, r"telnet +\S+ (\d+)")
        guest = stack.enter_context(process("connect", url, "--key", ben, "--plain"))
        assert "You are in The Lobby" in guest.communicate("where\nquit\n")[0]
        assert "The Garden" in plain.communicate("north\nquit\n")[0]

        for message in (HELLO, rpc("tools/call", name="command", arguments={"command": "look"})):
            print(json.dumps(message), file=stdio.stdin, flush=True)
            result = json.loads(stdio.stdout.readline())["result"]
            if message is HELLO:
                print('{"jsonrpc": "2.0", "method": "notifications/initialized"}', file=stdio.stdin)
        assert result["structuredContent"]["ok"]
        stdio.communicate()

        for login in (f"connect Ben {ben}", "watch"):
            with socket.create_connection(("127.0.0.1", int(port)), PATIENCE) as telnet:
                telnet.sendall(b"\xff\xfc\x18" + f"{login}\r\n@colour off\r\n".encode())
                assert any(b"olour" in line and b"off" in line for line in telnet.makefile("rb"))

        async def speak():
            async with miniworld.connect(url=url, key=ben) as me, asyncio.timeout(PATIENCE):
                assert (await me.send("say Hello.")).actor == "Ben"
                async for event in me.events():
                    if event["own"]:
                        break

        http = stack.enter_context(httpx.Client(base_url=url, trust_env=False, timeout=PATIENCE))
        for path in ("/", "/page.css", "/page.js", "/line.js", "/icon.svg", "/about"):
            answer = http.get(path, headers={"Origin": origin})
            yield f"GET {path} {answer.status_code} {answer.headers['content-type'].partition(';')[0]}"
        yield from keys("GET /about", answer.json())
        upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
        with http.stream(
            "GET", "/socket", headers=upgrade | {"Sec-WebSocket-Key": "A" * 22 + "=="}
        ) as answer:
            yield f"GET /socket {answer.status_code}"
        yield from mcp_over_http(http, ann, lambda: asyncio.run(speak()))
        serving.terminate()
        serving.wait()


PARTS = (python_api, world_commands, flags, shell_commands, doors)
# Under these, keys are names from the world or from the run.
_NAMED = re.compile(r" \.(state \.exits|objects \.exits|prompt_hashes|world_settings|variant|extensions) \.")


def facts(part, folder):
    return {f"{part.__name__}: {fact}" for fact in part(folder) if not _NAMED.search(fact)}


if __name__ == "__main__":
    for part in PARTS:
        with tempfile.TemporaryDirectory() as name:
            os.environ.update(MINIWORLD_CONFIG_DIR=f"{name}/settings", MINIWORLD_VAULT=f"{name}/world")
            os.environ.update(MINIWORLD_LLM="off", MINIWORLD_EMBEDDER="off")
            print(*sorted(facts(part, Path(name))), sep="\n")
