"""Fails seeded sessions at every write, rename, delete and sync in turn, and again while they recover.

    python -m benchmarks.faults --faults 10000 --out faults.json

After each fault the world is opened again. It must be as it was after the last acknowledged command or the
one under way (after a power cut: any since the last sync), in every field and memory, with every edit that
was typed into its files. With `--out`, a run that was stopped goes on where it was.
"""

import argparse
import asyncio
import json
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.faults.trials import Trials

SESSIONS_IN_A_WORLD = 4


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--faults", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1, help="That of the first world.")
    parser.add_argument("--share", type=float, default=1.0, help="The part of each session's faults to try.")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="Start no world after so long.")
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    done = {"next_seed": options.seed, "tried": {}, "reported": 0, "failures": []}
    if options.out and options.out.exists():
        done = json.loads(options.out.read_text())
    began, memory = time.monotonic(), Path("/dev/shm")
    while sum(done["tried"].values()) < options.faults and time.monotonic() - began < options.seconds:
        with tempfile.TemporaryDirectory(dir=memory if memory.is_dir() else None) as scratch:
            trials = Trials(Path(scratch), options.share)
            asyncio.run(trials.run(done["next_seed"], SESSIONS_IN_A_WORLD))
        done["tried"] = Counter(done["tried"]) + trials.tried
        done["next_seed"] += 1
        done["reported"] += trials.reported
        done["failures"] += trials.failures
        print(*trials.failures, f"{done['tried'].total()} faults", sep="\n", file=sys.stderr, flush=True)
        if options.out:
            options.out.write_text(json.dumps(done, indent=1))
    print(json.dumps({**done, "failures": len(done["failures"])}, indent=1))
    return bool(done["failures"])


if __name__ == "__main__":
    sys.exit(main())
