"""Puts requests, remarks and goals to a resident.

python -m benchmarks.requests requests remarks                  with the embedded model, to the deed
python -m benchmarks.requests alfred --alfred requests.jsonl    rows with `request`, `thing` and `place`
python -m benchmarks.requests goals kinds --words               understanding alone, with no model
"""

import argparse
import asyncio
import json
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from benchmarks.requests import deeds, words
from benchmarks.requests.cases import cases_of
from miniworld.worker import Worker
from tests.fakes import ScriptedModel
from tests.support import open_world, write_files

_HALVES = {"tuning": [False], "held-out": [True], "both": [False, True]}


class KeptWorker(Worker):
    """Outlives its world, so that each case has a fresh world and the models load once."""

    kept = {}
    loaded = None

    @classmethod
    def shared(cls, factory, *args, **options):
        return cls.kept.setdefault(factory, cls(factory, *args, **options))

    async def call(self, method, *args, **options):
        if method != "load":
            return await super().call(method, *args, **options)
        self.loaded = self.loaded or await super().call(method, *args, **options)
        return self.loaded

    async def close(self):
        pass


async def run(options):
    saved = options.rows.read_text("utf-8").splitlines() if options.rows and options.rows.exists() else []
    rows = {row["key"]: row for row in map(json.loads, saved)}
    ends = time.monotonic() + 60 * options.minutes
    for name in options.sets:
        for is_held_out in _HALVES[options.half]:
            cases = [case for case in cases_of(name, options.alfred) if case.is_held_out == is_held_out]
            for case in cases[: options.most]:
                if case.key not in rows and time.monotonic() < ends:
                    rows[case.key] = row = await attempt(case, options)
                    if options.rows:
                        with options.rows.open("a", encoding="utf-8") as file:
                            print(json.dumps(row), file=file)
                    if not (row["right"] or is_held_out):
                        print(f"  {' >> '.join(case.lines)}  [{case.outcome} {case.parts}]  {row['seen']}")
            right = [rows[case.key]["right"] for case in cases[: options.most] if case.key in rows]
            print(f"{name}, {'held out' if is_held_out else 'tuning'}: {sum(right)} of {len(right)} right")


async def attempt(case, options):
    with tempfile.TemporaryDirectory() as folder:
        path = write_files(Path(folder), case.files)
        llm = "off" if options.words or options.scripted else "embedded"
        async with open_world(path, llm=llm, seed=1) as stage:
            if options.scripted:
                await stage.runtime.shoggoth.reconnect([ScriptedModel()])
                await stage.runtime.shoggoth.ready()
            right, seen = await (words if options.words else deeds).judge(stage, case)
    return {"key": case.key, "group": case.group, "right": bool(right), "seen": seen}


async def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sets", nargs="+", choices=["requests", "remarks", "alfred", "goals", "kinds"])
    parser.add_argument("--alfred", type=Path, help="the file of ALFRED's requests")
    parser.add_argument("--words", action="store_true", help="score understanding alone")
    parser.add_argument("--scripted", action="store_true", help="a model of random words does the talking")
    parser.add_argument("--half", choices=_HALVES, default="both")
    parser.add_argument("--most", type=int, help="cases from each half")
    parser.add_argument("--rows", type=Path, help="a file that keeps results, to resume from")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="start no case after so long")
    options = parser.parse_args()
    if "alfred" in options.sets and not options.alfred:
        parser.error("alfred needs --alfred FILE")
    if {"goals", "kinds"} & {*options.sets} and not options.words:
        parser.error("goals and kinds are scored with --words")
    with (
        patch("miniworld.models.embedded.backend.Worker", KeptWorker.shared),
        patch("miniworld.models.embedders.backends.Worker", KeptWorker.shared),
    ):
        try:
            await run(options)
        finally:
            for worker in KeptWorker.kept.values():
                await Worker.close(worker)


if __name__ == "__main__":
    asyncio.run(main())
