"""The longest that planning holds the event loop, in a large world that the resident knows all of.

python -m benchmarks.plan_stalls --side 20
"""

import argparse
import asyncio
import tempfile
import time
from itertools import product
from pathlib import Path

from miniworld.latency import settle_in
from tests.support import open_world, write_files

WAYS = {"north": (0, 1), "south": (0, -1), "east": (1, 0), "west": (-1, 0)}
RULE = '\n## Rules\n- When someone types "turn it"\n  - Require not turned\n  - Set turned to true\n'


def grid(side: int) -> dict[str, str]:
    """Give a square of rooms, each with a shut box, a loose thing and a thing with a verb."""
    files = {
        "world.md": "---\nformat: 1\nstart: Room 0-0\nplayer: Pat\n---\n",
        "characters/Pat.md": "---\nlocation: Room 0-0\n---\n",
        "characters/Ada.md": "---\nlocation: Room 0-0\n---\n",
        "items/Grail.md": "Nowhere at all.",
    }
    for x, y in product(range(side), repeat=2):
        beyond = {way: (x + dx, y + dy) for way, (dx, dy) in WAYS.items()}
        exits = ", ".join(f"{way}: Room {a}-{b}" for way, (a, b) in beyond.items() if 0 <= a < side > b >= 0)
        files[f"rooms/Room {x}-{y}.md"] = f"---\nexits: {{{exits}}}\n---\n"
        here = f"---\nlocation: Room {x}-{y}\n"
        files[f"items/Box {x}-{y}.md"] = f"{here}container: closed\n---\n"
        files[f"items/Cup {x}-{y}.md"] = f"{here}---\n"
        files[f"items/Dial {x}-{y}.md"] = f"{here}---\n{RULE}"
    return files


async def main(side: int) -> None:
    longest = 0.0

    async def watch() -> None:
        nonlocal longest
        while True:
            began = time.thread_time()
            await asyncio.sleep(0)
            longest = max(longest, time.thread_time() - began)

    with tempfile.TemporaryDirectory() as folder:
        async with open_world(write_files(Path(folder), grid(side)), llm="off", embedder="off") as stage:
            ada, far = stage["Ada"], f"{side - 1}-{side - 1}"
            for x, y in reversed(list(product(range(side), repeat=2))):
                await stage.do(f"@teleport Ada -> Room {x}-{y}")
            await stage.runtime.vault.save()
            settle_in()  # As `play` and `run` do.
            for condition in (f"bring Cup {far} to Pat", "have Grail"):
                stage.world.put(ada.id, "goals", f"- [ ] Do it\n  - Done when: {condition}")
                turns, longest, began = 0, 0.0, time.thread_time()
                while turns < 20:
                    watcher = asyncio.create_task(watch())
                    await asyncio.sleep(0)
                    record = await stage.runtime.residents.taker.take(ada, can_think=False)
                    await asyncio.sleep(0)
                    watcher.cancel()
                    if record is None:
                        break
                    turns += 1
                each = (time.thread_time() - began) / max(turns, 1)
                state = ada.fields["goals"][2:5]
                print(
                    f"{state} {condition}: {turns} turns of {each * 1000:.0f} ms; "
                    f"held {longest * 1000:.0f} ms"
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=20)
    asyncio.run(main(parser.parse_args().side))
