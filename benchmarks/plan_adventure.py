"""The bundled adventure as the planner plays it with no model, beside a player who moves at random.

python -m benchmarks.plan_adventure --seeds 10
"""

import argparse
import asyncio
import tempfile
from pathlib import Path
from random import Random
from statistics import mean

from miniworld.commands.engine.inputs import LINE
from miniworld.world.components.rules import WON, Contestant
from tests.support import copy_world, open_world

#: As in scenarios/adventure.md.
TURNS = 150


async def play(seed: int, *, plans: bool) -> tuple[float, bool, int]:
    """Give the points, whether the game was won, and the turns taken."""
    with tempfile.TemporaryDirectory() as folder:
        vault, random = copy_world("adventure", Path(folder) / "world"), Random(seed)
        async with open_world(vault, llm="off", embedder="off", seed=seed) as stage:
            player, keeper, turns = stage.world.player, stage.runtime.keeper, 0
            stage.world.put(player.id, "mind", "agent")
            while turns < TURNS and not Contestant(player).ending:
                turns += 1
                keeper.pass_time(12)
                if plans:
                    await stage.runtime.residents.taker.take(player, can_think=False)
                elif lines := [m.line for _, m in stage.hub.registry.moves_of(player) if not m.writes]:
                    keeper.apply(LINE, actor=player.id, line=random.choice(lines))
            return Contestant(player).score, Contestant(player).ending == WON, turns


async def main(seeds: int) -> None:
    for title, plans in (("The planner", True), ("Any move that would succeed, at random", False)):
        points, won, turns = zip(
            *[await play(seed, plans=plans) for seed in range(1, seeds + 1)], strict=True
        )
        print(
            f"{title}: {mean(points):.1f} points ({min(points)} to {max(points)}), "
            f"{sum(won)} of {seeds} won, {min(turns)} to {max(turns)} turns"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    asyncio.run(main(parser.parse_args().seeds))
