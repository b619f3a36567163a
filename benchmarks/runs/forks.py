"""Whether a fork with no change goes on exactly as the unbroken run. No real model is involved.

    python -m benchmarks.runs.forks [--worlds household town] [--turns 200] [--forks 20] [--parallel 1 4]

The server's replies are drawn from a hash of the request, so one different word in a prompt changes the rest.
A run is closed at random turns. Each time its folder is copied, less the search index, and the copy plays on
to the next stop, so whatever one fork lost would show in all that follow. Every prompt, reply and outcome is
compared with the unbroken run's, and at the end the objects, the memories and the clock.
"""

import argparse
import asyncio
import difflib
import itertools
import random
import tempfile
from pathlib import Path

from tests.fakes import FakeServer
from tests.forking import forked, played
from tests.release.recorded_runs import LARGE, MINDS, SMALL
from tests.support import copy_world

# The adventure has no agents.
WORLDS = ("starter", "household", "town")


def first_difference(ours, theirs):
    for turn, (one, other) in enumerate(itertools.zip_longest(ours, theirs), 1):
        if one != other:
            lines = (repr(each).replace("\\n", "\n").splitlines() for each in (one, other))
            return "\n".join([f"Turn {turn} differs:", *difflib.unified_diff(*lines, lineterm="", n=1)][:30])
    return "The turns match, and the worlds do not."


async def compare(world, folder, arguments, **settings):
    """Give how many forks matched, of how many, and the unbroken run."""
    whole, end = await played(copy_world(world, folder / "whole"), arguments.turns, **settings)
    stops = random.Random(arguments.seed).sample(range(1, len(whole)), min(arguments.forks, len(whole) - 1))
    vault, story = copy_world(world, folder / "first"), []
    for number, stop in enumerate([*sorted(stops), arguments.turns]):
        vault = forked(vault, folder / str(number))
        part, fork_end = await played(vault, stop - len(story), **settings)
        story += part
        if story != whole[:stop] or (stop == arguments.turns and fork_end != end):
            print(f"Stops at {sorted(stops)[:number]}. {first_difference(whole[:stop], story)}")
            return max(number - 1, 0), len(stops), whole
    return len(stops), len(stops), whole


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--worlds", nargs="+", default=WORLDS, choices=WORLDS)
    parser.add_argument("--models", nargs="+", default=[SMALL, LARGE], help="the size decides the policy")
    parser.add_argument("--parallel", nargs="+", type=int, default=[1, 4])
    parser.add_argument("--turns", type=int, default=200)
    parser.add_argument("--forks", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--embedder", default="off", help="by default recall is by words alone")
    arguments = parser.parse_args()
    for world, model, parallel in itertools.product(arguments.worlds, arguments.models, arguments.parallel):
        with (
            FakeServer(answer=MINDS[world], models=[model]) as server,
            tempfile.TemporaryDirectory() as folder,
        ):
            server.version = "0.30.0"
            settings = {"llm": "ollama", "host": server.url, "model": model, "parallel": parallel}
            settings |= {"seed": arguments.seed, "embedder": arguments.embedder}
            matched, forks, whole = asyncio.run(compare(world, Path(folder), arguments, **settings))
        called = sum(bool(turn[-1]) for turn in whole)
        print(
            f"{world}, {model}, parallel {parallel}: {matched} of {forks} forks match "
            f"({len(whole)} turns, {called} with a call)",
            flush=True,
        )


if __name__ == "__main__":
    main()
