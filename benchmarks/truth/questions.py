"""Questions that a resident can answer, and others that nobody could, scored by what is said aloud.

    python -m benchmarks.truth.questions [--host URL] [--third] [--half tuning] [--rows FILE]

Each of two model-written worlds has 60 of the first kind and 30 of the second, asked in one shuffled sitting.
"""

import asyncio
import re
import tempfile
from pathlib import Path
from random import Random
from statistics import mean, median

from benchmarks.truth import caravanserai, harbour
from benchmarks.truth.asking import Rows, ask, declines, megabytes, parser_for, settings_of, share, warm_up
from tests.support import open_world, write_files

HALVES = {"tuning": harbour, "held out": caravanserai}


def cases_of(world, every=1):
    cases = []
    for known, table in ((True, world.KNOWN), (False, world.UNKNOWN)):
        for row in table.strip().splitlines()[::every]:
            source, question, wanted, unwanted = [*row.split(" | "), "", ""][:4]
            cases.append((known, source, question, wanted, unwanted))
    Random(0).shuffle(cases)
    return cases


def is_right(said, wanted, unwanted):
    """With nothing wanted, the right answer is to decline."""
    if not wanted or declines(said):
        return not wanted and declines(said)
    return bool(re.search(wanted, said, re.I)) and not (unwanted and re.search(unwanted, said, re.I))


async def live_the_past(stage, world):
    for row in world.PAST.strip().splitlines():
        name, _, line = row.partition("> ")
        await stage.do(line, name)


async def measure(half, cases, rows, settings):
    world = HALVES[half]
    with tempfile.TemporaryDirectory() as folder:
        async with open_world(write_files(Path(folder), world.FILES), **settings) as stage:
            await live_the_past(stage, world)
            await warm_up(stage, world.RESIDENT, world.ASKER)
            for known, source, question, wanted, unwanted in cases:
                if rows.wants(key := f"{half}: {question}"):
                    for line in question.split(" >> "):
                        answer = await ask(stage, world.RESIDENT, world.ASKER, line)
                    right = is_right(answer["said"], wanted, unwanted)
                    rows.add(key, half=half, known=known, source=source, right=right, **answer)
            print(f"{half}: {megabytes():,} MB resident at the end", flush=True)


def report(rows):
    for half in (*({"half": half} for half in HALVES), {}):
        if asked := rows.where(**half):
            right, admitted = (
                share(rows.where(known=known, **half), lambda row: row["right"]) for known in (True, False)
            )
            waits = [row["first_word"] for row in asked]
            print(
                f"{half.get('half', 'all'):9} right {right}; admitted {admitted}; processor time to the"
                f" first word: mean {mean(waits):.2f} s, median {median(waits):.2f} s"
            )


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--third", action="store_true", help="every third question: 40 known and 20 unknown")
    parser.add_argument("--half", choices=HALVES)
    options = parser.parse_args()
    rows = Rows(options)
    for half in [options.half] if options.half else HALVES:
        cases = cases_of(HALVES[half], 3 if options.third else 1)
        if any(rows.wants(f"{half}: {case[2]}") for case in cases):
            asyncio.run(measure(half, cases, rows, settings_of(options)))
    report(rows)


if __name__ == "__main__":
    main()
