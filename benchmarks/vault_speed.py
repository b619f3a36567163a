"""Speed of the vault, as ratios measured in one run with the arms interleaved.

python -m benchmarks.vault_speed commands --evennia PYTHON   (an interpreter with Evennia 5.0.1)
python -m benchmarks.vault_speed opening
python -m benchmarks.vault_speed growth
python -m benchmarks.vault_speed editing
"""

import argparse
import asyncio
import gc
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import AsyncExitStack
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import frontmatter

from miniworld.config import Config
from miniworld.latency import start_up
from miniworld.runtime import Runtime
from miniworld.storage.markdown.memories import day_of, format_memory
from miniworld.world.events import Memory

MIX = ["say Hello there, everyone.", "look", "north", "south", "pose waves."]
PROSE = "Thyme has taken over the path, and a bench leans against the wall where the sun stays longest."


def build(folder: Path, rooms: int = 2, memories: int = 0) -> Path:
    """A corridor of rooms with ten characters in the first, who share the memories between them."""
    files = {
        "world.md": '---\nformat: 1\nstart: "[[Room 1]]"\nplayer: "[[Guest0]]"\n'
        "clock: 2026-06-01T12:00:00\n---\n"
    }
    for n in range(1, rooms + 1):
        exits = f'  north: "[[Room {n % rooms + 1}]]"\n  south: "[[Room {(n - 2) % rooms + 1}]]"\n'
        files[f"rooms/Room {n}.md"] = f"---\nid: {n}\naliases: [r{n}]\nexits:\n{exits}---\n{PROSE}\n"
    for n in range(10):
        files[f"characters/Guest{n}.md"] = (
            f'---\nid: {rooms + n + 1}\nlocation: "[[Room 1]]"\n---\nA guest.\n'
        )
        # All on the day that is still being added to, which is the hardest case.
        held = [
            Memory(k + 1, 1780272000.0 + k, f'Guest says, "{k}: {PROSE}"', "heard", 1)
            for k in range(memories // 10)
        ]
        if held:
            files[f"memories/Guest{n}/{day_of(held[0])}.md"] = "".join(map(format_memory, held))
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


def runtime(folder: Path) -> Runtime:
    return Runtime(folder, Config.load({"llm": "off", "embedder": "off"}), live=False)


async def play(session, count: int) -> None:
    for line in islice(cycle(MIX), count):
        assert (await session.send(line)).ok
        session.drain()
        await asyncio.sleep(0)  # As a front end does, so that syncing and autosaves take their share.


async def commands(scratch: Path, evennia: str, rounds: int) -> None:
    path = f"{Path(evennia).parent}{os.pathsep}{os.environ['PATH']}"
    launcher = shutil.which("evennia", path=path)
    subprocess.run([launcher, "--init", "game"], cwd=scratch, check=True, capture_output=True)
    peer_command = [evennia, str(Path(__file__).with_name("vault_evennia.py")), str(scratch / "game"), *MIX]
    with subprocess.Popen(peer_command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:
        while (line := peer.stdout.readline()) != "ready\n":
            assert line, "Evennia did not start"
        count, rates = 2000, []
        for round in range(rounds + 1):
            print(count, file=peer.stdin, flush=True)
            theirs = count / float(peer.stdout.readline())
            async with runtime(build(scratch / str(round))) as world:
                session = world.session()
                began = time.perf_counter()
                await play(session, count)
                await world.vault.save()
                ours = count / (time.perf_counter() - began)
            rates.append((ours, theirs, ours / theirs))
    ours, theirs, ratios = zip(*rates[1:], strict=True)
    print(f"commands a second: Miniworld {median(ours):.0f}, Evennia {median(theirs):.0f}")
    print(f"ratio {median(ratios):.1f} ({min(ratios):.1f} to {max(ratios):.1f}); the target is at least 5")


async def opening(scratch: Path, rounds: int) -> None:
    folder = build(scratch / "world", rooms=10_000)
    paths = list(folder.glob("rooms/*.md"))
    arms = ("python-frontmatter", "first opening", "later opening", "later, in somebody else's program")
    times: dict[str, list[float]] = {arm: [] for arm in arms}
    for _ in range(rounds):
        shutil.rmtree(folder / ".miniworld", ignore_errors=True)
        for arm, taken in times.items():
            gc.collect()
            gc.enable()
            if arm.endswith("opening"):
                start_up()
            began = time.perf_counter()
            if arm == "python-frontmatter":
                for path in paths:
                    frontmatter.load(path)
                taken.append(time.perf_counter() - began)
                continue
            async with runtime(folder) as world:
                assert (await world.session().send("look")).ok and len(world.world.objects) == 10_011
                taken.append(time.perf_counter() - began)
            del world
    for arm, taken in times.items():
        ratio = median(ours / theirs for ours, theirs in zip(taken, times["python-frontmatter"], strict=True))
        print(f"{arm}: {median(taken):.2f} s, ratio {ratio:.2f}")
    print("the target is at most 2")


async def growth(scratch: Path, rounds: int) -> None:
    for what, sizes in (("rooms", (1_000, 10_000)), ("memories", (10_000, 100_000))):
        async with AsyncExitStack() as stack:
            folders = [build(scratch / f"{what}{size}", **{what: size}) for size in sizes]
            worlds = [await stack.enter_async_context(runtime(folder)) for folder in folders]
            sessions = [world.session() for world in worlds]
            costs = {"one command": ([], []), "one save": ([], [])}
            for _ in range(rounds * 10):
                for arm, (world, session) in enumerate(zip(worlds, sessions, strict=True)):
                    began = time.perf_counter()
                    await play(session, 48)
                    played = time.perf_counter()
                    assert await world.vault.save() >= 0
                    costs["one command"][arm].append((played - began) / 48)
                    costs["one save"][arm].append(time.perf_counter() - played)
                    await session.send("south")
        for name, (small, large) in costs.items():
            small, large = median(small) * 1000, median(large) * 1000
            print(
                f"{name}, {sizes[0]:,} to {sizes[1]:,} {what}: "
                f"{small:.3f} to {large:.3f} ms, ratio {large / small:.2f}"
            )
    print("the target is at most 1.5")


async def editing(scratch: Path, rounds: int) -> None:
    folder = build(scratch / "world", rooms=10_000)
    async with runtime(folder) as world:
        await asyncio.sleep(3)
        delays: dict[str, list[float]] = {"create": [], "change": [], "rename": [], "delete": []}
        for n in range(rounds * 4):
            old, new = folder / f"rooms/Old {n}.md", folder / f"rooms/New {n}.md"
            for kind, act, name, description in (
                ("create", lambda old=old: old.write_text("One."), old.stem, ["One."]),
                ("change", lambda old=old: old.write_text("Two."), old.stem, ["Two."]),
                ("rename", lambda old=old, new=new: old.rename(new), new.stem, ["Two."]),
                ("delete", new.unlink, new.stem, []),
            ):
                began = time.perf_counter()
                act()
                while [room.description for room in world.world.named(name)] != description:
                    await asyncio.sleep(0.005)
                delays[kind].append(time.perf_counter() - began)
    for kind, taken in delays.items():
        print(f"{kind}: live after {median(taken):.2f} s, at worst {max(taken):.2f} s; the target is 1 s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("measure", choices=["commands", "opening", "growth", "editing"])
    parser.add_argument("--evennia", metavar="PYTHON")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    if arguments.measure == "commands" and not arguments.evennia:
        parser.error("commands needs --evennia")
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["MINIWORLD_CONFIG_DIR"] = str(Path(temporary) / "config")
        peer = [os.path.abspath(arguments.evennia)] if arguments.measure == "commands" else []
        asyncio.run(globals()[arguments.measure](Path(temporary), *peer, arguments.rounds))
