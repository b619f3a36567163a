"""How often the planner reaches a goal in generated worlds, and in how many steps beside the fewest.

python -m benchmarks.plan_worlds --first 1000 --worlds 50
"""

import argparse
import asyncio
import tempfile
import time
from itertools import count
from pathlib import Path

from miniworld.world.goals import OPEN, goals_of
from tests.puzzles import Puzzle, fewest_steps, is_done
from tests.support import Stage, open_world, write_files

SHALLOWEST, DEEPEST, MOST_TURNS = 3, 10, 120
KNOWN = {
    "nothing": "Nothing known",
    "rooms": "Every room seen, but no lid lifted",
    "boxes": "Every room seen, and inside every box",
}


async def fewest_in(puzzle: Puzzle) -> int | None:
    with tempfile.TemporaryDirectory() as folder:
        async with open_world(write_files(Path(folder), puzzle.files), llm="off", embedder="off") as stage:
            puzzle.set_goal(stage.world)
            return fewest_steps(stage["Ada"], stage.hub.registry, puzzle, DEEPEST)


async def tour(stage: Stage, puzzle: Puzzle) -> None:
    for room in (*puzzle.rooms, puzzle.open_rooms[0]):
        await stage.do(f"@teleport Ada -> {room}")


async def play(puzzle: Puzzle, known: str) -> tuple[bool, list[str], float]:
    """Give whether the goal was reached, the lines, and the CPU seconds of the slowest turn."""
    with tempfile.TemporaryDirectory() as folder:
        vault = write_files(Path(folder), puzzle.files)
        async with open_world(vault, llm="off", embedder="off", seed=1) as stage:
            ada, lines, slowest = stage["Ada"], [], 0.0
            if known == "boxes":
                boxes = {
                    id: stage.world.put(id, "container", "open") for id in stage.world.having("container")
                }
                await tour(stage, puzzle)
                for id, lid in boxes.items():
                    stage.world.put(id, "container", lid)
            if known != "nothing":
                await tour(stage, puzzle)
            puzzle.set_goal(stage.world)
            while goals_of(ada)[0].state == OPEN and len(lines) < MOST_TURNS:
                began = time.process_time()
                record = await stage.runtime.residents.taker.take(ada, can_think=False)
                slowest = max(slowest, time.process_time() - began)
                if record is None:
                    break
                lines.append(f"{record.command} | {record.reason}" + ("" if record.ok else " (refused)"))
            return is_done(ada), lines if is_done(ada) else [*lines, ada.fields["goals"]], slowest


async def main(first: int, worlds: int, verbose: bool) -> None:
    rows = []
    for seed in count(first):
        fewest = await fewest_in(puzzle := Puzzle(seed))
        if fewest is None or fewest < SHALLOWEST:
            continue
        runs = [await play(puzzle, known) for known in KNOWN]
        rows.append((fewest, runs))
        print(seed, puzzle.condition, fewest, *(len(lines) if done else "failed" for done, lines, _ in runs))
        for (done, lines, _), known in zip(runs, KNOWN, strict=True):
            if verbose and (not done or (known != "nothing" and len(lines) > 1.5 * fewest)):
                print(*lines, "", sep="\n    ")
        if len(rows) == worlds:
            break
    for index, title in enumerate(KNOWN.values()):
        reached = [(fewest, len(runs[index][1])) for fewest, runs in rows if runs[index][0]]
        ratios = [steps / fewest for fewest, steps in reached]
        print(
            f"{title}: {len(reached)} of {len(rows)} reached; "
            f"{sum(steps for _, steps in reached) / sum(fewest for fewest, _ in reached):.2f} times the "
            f"fewest steps in all, {sum(ratio <= 1.5 for ratio in ratios)} within 1.5, "
            f"worst {max(ratios):.2f}; "
            f"slowest turn {max(runs[index][2] for _, runs in rows) * 1000:.0f} ms of CPU"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1000, help="the first seed")
    parser.add_argument("--worlds", type=int, default=50)
    parser.add_argument("--verbose", action="store_true", help="print the lines of each poor run")
    asyncio.run(main(**vars(parser.parse_args())))
