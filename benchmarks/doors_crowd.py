"""500 clients in 50 rooms of a real `miniworld serve`, each sending one command a second.

    python benchmarks/doors_crowd.py [--door socket|telnet] [--clients 500] [--rooms 50] [--seconds 60]

The journal is on and the limits are the defaults. Times run from when a command was due, not from when it
was sent, so a stall counts against every command that it holds up. Each client checks that it heard every
line spoken in its room, once, and in the same order as everybody else there.
"""

import argparse
import asyncio
import gc
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from contextlib import AsyncExitStack
from pathlib import Path

import psutil

sys.path.insert(0, str(ROOT := Path(__file__).resolve().parent.parent))

import miniworld
from miniworld.gateways.admission.keys import Keyring
from miniworld.latency import run_quickly

# Four in five commands are heard by the whole room, which is the costly kind.
MIX = ("say", "say", "emote", "say", "look")
TOKEN = re.compile(r"<(\d+)\.(\d+)>")


class Client:
    def __init__(self, number, run):
        self.number, self.run, self.heard = number, run, []

    def hear(self, text):
        if found := TOKEN.search(text):
            token = int(found[1]), int(found[2])
            self.heard.append(token)
            if token[0] != self.number:
                self.run.deliveries.append(time.perf_counter() - self.run.due[token])


class SocketClient(Client):
    async def open(self, exits, ports, key):
        self.session = await exits.enter_async_context(miniworld.connect(f"127.0.0.1:{ports[0]}", key))

    async def listen(self):
        async for message in self.session.messages():
            assert message["type"] != "notice", message
            self.hear(message.get("text", ""))

    async def send(self, line):
        assert (await self.session.send(line)).ok


class TelnetClient(Client):
    async def open(self, exits, ports, key):
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", ports[1])
        exits.callback(self.writer.close)
        self.writer.write(f"connect Guest {self.number} {key}\r\n".encode())
        await self.reader.readuntil(b"Exits: ")
        await self.reader.readline()
        self.answered = asyncio.Event()

    async def listen(self):
        while line := (await self.reader.readline()).decode():
            self.hear(line)
            if line.startswith("Exits: ") or f"<{self.number}." in line:
                self.answered.set()

    async def send(self, line):
        self.answered.clear()
        self.writer.write(line.encode() + b"\r\n")
        await self.answered.wait()


class Run:
    def __init__(self):
        self.due, self.replies, self.deliveries = {}, [], []

    async def play(self, client, first, seconds):
        for turn in range(seconds):
            due = first + turn
            await asyncio.sleep(due - time.perf_counter())
            line = MIX[(client.number + turn) % len(MIX)]
            if line != "look":
                self.due[client.number, turn] = due
                line += f" remarks on the weather, which is mild for the season <{client.number}.{turn}>"
            await client.send(line)
            self.replies.append(time.perf_counter() - due)


async def build(vault, clients, rooms):
    files = {"world.md": "---\nformat: 1\nstart: Room 0\nplayer: Guest 0\n---\n"}
    for room in range(rooms):
        files[f"rooms/Room {room}.md"] = (
            f"---\nexits: {{east: Room {(room + 1) % rooms}}}\n---\nA plain room.\n"
        )
    for guest in range(clients):
        files[f"characters/Guest {guest}.md"] = f"---\nlocation: Room {guest % rooms}\nmind: player\n---\n"
    for name, text in files.items():
        (vault / name).parent.mkdir(parents=True, exist_ok=True)
        (vault / name).write_text(text)
    async with miniworld.open(vault, llm="off", live=False) as world:
        guests = [world.character(f"Guest {guest}") for guest in range(clients)]
        return [Keyring(vault).add(guest.id, guest.name)[0] for guest in guests]


def spread(seconds):
    ordered = sorted(seconds)
    marks = {"p50": 0.5, "p99": 0.99, "max": 1}
    return ", ".join(
        f"{name} {ordered[int(at * (len(ordered) - 1))] * 1000:.1f} ms" for name, at in marks.items()
    )


async def measure(options, keys, ports, server):
    run, dice = Run(), random.Random(1)
    kind = {"socket": SocketClient, "telnet": TelnetClient}[options.door]
    clients = [kind(number, run) for number in range(options.clients)]
    async with AsyncExitStack() as exits:
        await asyncio.gather(*(client.open(exits, ports, keys[client.number]) for client in clients))
        listeners = [asyncio.create_task(client.listen()) for client in clients]
        # The pauses of this process, which stands for 500 machines, are not the server's.
        gc.disable()
        start, used = time.perf_counter() + 1, sum(server.cpu_times()[:2])
        await asyncio.gather(
            *(run.play(client, start + dice.random(), options.seconds) for client in clients)
        )
        load = (sum(server.cpu_times()[:2]) - used) / options.seconds
        await asyncio.sleep(1)
        for listener in listeners:
            listener.cancel()

    lost = disordered = 0
    for room in range(options.rooms):
        spoken = sorted(token for token in run.due if token[0] % options.rooms == room)
        for client in clients[room :: options.rooms]:
            lost += len(set(spoken) - set(client.heard))
            in_turn = sorted(client.heard, key=lambda token: token[0]) == spoken
            disordered += not in_turn or client.heard != clients[room].heard
    print(f"{options.door}: {options.clients} clients in {options.rooms} rooms for {options.seconds} s")
    print(f"{len(run.replies):,} replies: {spread(run.replies)}")
    print(f"{len(run.deliveries):,} events to others: {spread(run.deliveries)}")
    print(f"events lost: {lost}; clients with events doubled or out of order: {disordered}")
    print(f"server: {load:.0%} of a core, {server.memory_info().rss / 2**20:.0f} MiB")
    return bool(lost or disordered)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--door", choices=("socket", "telnet"), default="socket")
    for name, default in (("clients", 500), ("rooms", 50), ("seconds", 60)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MINIWORLD_CONFIG_DIR"] = f"{folder}/config"
        vault = Path(folder, "crowd")
        keys = asyncio.run(build(vault, options.clients, options.rooms))
        flags = ["--vault", vault, "--llm", "off", "--port", "0", "--telnet-port", "0"]
        with subprocess.Popen(
            [sys.executable, "-m", "miniworld", "serve", *flags], cwd=ROOT, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                banner = [server.stdout.readline() for _ in range(5)]
                ports = [re.search(r"\d+$", banner[row])[0] for row in (1, 4)]
                return run_quickly(measure(options, keys, ports, psutil.Process(server.pid)))
            finally:
                server.terminate()


if __name__ == "__main__":
    sys.exit(main())
