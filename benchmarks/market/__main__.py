"""Whether a market town keeps its books, and its prices answer a shortage. No model is asked.

python -m benchmarks.market --turns 2000
"""

import argparse
import asyncio
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import mean

from benchmarks.market.audit import Audit
from benchmarks.market.running import Run, run
from benchmarks.market.town import build
from tests.support import open_world

_BETWEEN_REPORTS = 250


def report(result: Run, audit: Audit, days: float, seconds: float) -> None:
    records = result.records
    print(
        f"\n{len(records)} turns in {days:.1f} days of the world's, at {seconds / len(records):.3f} s of CPU"
    )
    print("Verbs:", dict(Counter(each.command.partition(" ")[0] for each in records).most_common()))
    print("Refused:", sum(not each.ok for each in records))
    print(f"{audit.transactions} transactions audited, {len(audit.faults)} faults", *audit.faults[:10])
    for name, left in sorted(audit.in_the_world().items()):
        if audit.made[name]:
            print(f"{name}: rules made {audit.made[name]} and used up {audit.used[name]}; {left} left")
    for (season, ware), prices in result.paid.items():
        print(
            f"{season}, {ware}: {len(prices)} bought at {mean(prices):.1f} ({min(prices)} to {max(prices)})"
        )


async def main(turns: int, seed: int, verbose: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        async with open_world(build(Path(folder)), llm="off", embedder="off", seed=seed) as stage:
            began, opened, result = time.process_time(), stage.world.clock, Run()
            with Audit(stage.world).watching(stage.hub) as audit:
                for done in range(0, turns, _BETWEEN_REPORTS):
                    await run(stage, min(turns, done + _BETWEEN_REPORTS), result)
                    for each in result.records[done:] if verbose else ():
                        print(f"{each.actor}: {each.command} | {each.reason}", "" if each.ok else each.output)
                    report(result, audit, (stage.world.clock - opened) / 86400, time.process_time() - began)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="print every turn")
    asyncio.run(main(**vars(parser.parse_args())))
