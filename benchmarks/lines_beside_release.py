"""Plays thousands of lines here and on the release, and lists each accepted one that now does otherwise.

python -m benchmarks.lines_beside_release RELEASE   (a checkout of it, whose bundled worlds are used)
"""

import argparse
import asyncio
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

from miniworld.config import Config
from miniworld.runtime import Runtime

# A world, a room, what the player holds there, and nouns to try.
PLACES = [
    ("vault", "The Lobby", [], "book, guest, register, stairs, garden, desk, keys, hall, Eliza"),
    ("vault", "The Garden", ["Watering Can"], "can, tree, pear, a pear, gate, eli, Eliza, bench, wat"),
    ("vault", "The Kitchen", ["Pear", "Cup of Tea"], "tea, kettle, cup, pears, 1 pear, cup of tea, lobby"),
    ("worlds/adventure", "The Chandlery", ["Pearl"], "widow, Widow Tarn, woman, lantern, oil, pearl, out"),
    ("worlds/adventure", "The Mole", ["Iron Key"], "door, key, iron key, lighthouse, in, letter, water"),
    ("worlds/adventure", "The Harbour Floor", ["Conch"], "boy, Sprat, shell, crust, steps, wreck, flask"),
    ("worlds/adventure", "The Lamp Room", ["Prism", "Can of Oil", "Storm Lantern"], "lamp, oil, glass, lens"),
]
ANYWHERE = "it, her, him, them, that, all, everything, me, here, north, n, up, back, around"
VERBS = """look, look at, look in, x, read, take, get, pick up, drop, put down, open, close, lock, unlock, go,
go to, walk, talk to, ask, tell, say, who, where, where is, help, search, use, show, wait, light, fill, shake,
water, eat, drink, drink from, make, pour, sign, buy, listen to, fit, fix, dig, pick, think, emote"""
PAIRS = """give {} to {}; give {} {}; put {} in {}; take {} from {}; unlock {} with {}; fill {} with {};
ask {} about {}; tell {} to get {}; talk to {} -> about {}; whisper {} {} and go north. look; say {} to {};
say {} and then {}. n; ask {}, for {}?; take {} and {}; note {} -> {}. go north; say hello to {} and {}"""
PAIRS_TRIED = 40


def lines_for(nouns: list[str]) -> list[str]:
    verbs, dice = [verb.strip() for verb in VERBS.split(",")], random.Random(1)
    lines = [*verbs, *nouns, *(f"{verb} {noun}" for verb, noun in product(verbs, nouns))]
    lines += [f"{verb.capitalize()} the {dice.choice(nouns[:7])}. | why not" for verb in verbs]
    for form in PAIRS.split(";"):
        pools = (nouns, nouns[: -ANYWHERE.count(",")])
        lines += [form.strip().format(*dice.sample(dice.choice(pools), 2)) for _ in range(PAIRS_TRIED)]
    for path in sorted(Path(__file__).with_name("first_lines").glob("*.txt")):
        rows = (row for row in path.read_text("utf-8").splitlines() if " => " in row)
        lines += [row.partition(" => ")[0].split(" >> ")[-1] for row in rows]
    return list(dict.fromkeys(lines))


async def play(release: Path, wanted: dict[str, list[str]] | None, scratch: Path) -> dict:
    """Give the changes, the speech and the reply of each line that is accepted, each from the same state."""
    results: dict[str, dict] = {}
    for source, room, held, nouns in PLACES:
        folder = shutil.copytree(release / source, scratch / room)
        config = Config.load({"llm": "off", "embedder": "off", "seed": 1})
        async with Runtime(folder, config, live=False) as runtime:
            world, outcomes, rows = runtime.world, [], results.setdefault(room, {})
            runtime.keeper.journal = None
            runtime.hub.listeners[:] = [outcomes.append]
            world.put(world.player.id, "location", world.named(room)[0].id)
            for name in held:
                world.put(world.named(name)[0].id, "location", world.player.id)
            counters = world.clock, world.next_id, world.next_event
            for line in wanted[room] if wanted else lines_for(f"{nouns}, {ANYWHERE}".split(", ")):
                runtime.keeper._inputs = 0
                session = runtime.session()
                reply = await session.send(line)
                await session.close()
                changes = [change for outcome in outcomes for change in outcome.tx.changes]
                events = [event.actor_text for outcome in outcomes for event in outcome.tx.events]
                rows[line] = reply.ok, repr(sorted(map(repr, changes))), events, reply.output
                for change in reversed(changes):
                    world.put(change.id, change.key, change.before)
                world.clock, world.next_id, world.next_event = counters
                world.recent.clear()
                outcomes.clear()
    return results


def main(release: Path, scratch: Path) -> None:
    command = [sys.executable, os.path.abspath(__file__), release, "--as-release"]
    printed = subprocess.check_output(command, cwd=release, env={**os.environ, "PYTHONPATH": str(release)})
    old = json.loads(printed)
    accepted = {room: [line for line, row in rows.items() if row[0]] for room, rows in old.items()}
    new, differing = asyncio.run(play(release, accepted, scratch)), 0
    for room, lines in accepted.items():
        for line in lines:
            was, now = old[room][line], list(new[room][line])
            # These print lists that have grown.
            parts = 3 if line.casefold().startswith(("help", "commands", "?")) else 4
            if was[:parts] != now[:parts]:
                differing += 1
                print(f"{room}: {line}\n  was: {was[3][:150]!r}\n  now: {now[3][:150]!r}")
    tried, compared = sum(map(len, old.values())), sum(map(len, accepted.values()))
    print(f"Of {tried:,} lines the release accepted {compared:,}, and {differing:,} of those now differ.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("release", type=lambda path: Path(path).resolve())
    parser.add_argument("--as-release", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["MINIWORLD_CONFIG_DIR"] = str(Path(temporary) / "config")
        if arguments.as_release:
            print(json.dumps(asyncio.run(play(arguments.release, None, Path(temporary)))))
        else:
            main(arguments.release, Path(temporary))
