"""Odd actions put to the narrator, each in a fresh copy of its scene.

    python -m benchmarks.narrator [--host URL] [--half tuning] [--rows FILE]

The scenes let a model of any size rule. It scores the effect that was chosen,
and prints each narration for a judge to read.
"""

import asyncio
import tempfile
from pathlib import Path

from benchmarks.narrator.scenes import HALVES
from benchmarks.truth.asking import Rows, parser_for, settings_of, share
from miniworld.rules.wiring.rulings import RULING, choices_for
from tests.support import open_world, write_files


async def play(files, action, settings):
    with tempfile.TemporaryDirectory() as folder:
        async with open_world(write_files(Path(folder), files), **settings) as stage:
            inputs, choices = [], choices_for(stage.hub.registry, stage["Guest"], RULING, action)
            stage.hub.listeners.append(lambda outcome: inputs.append(outcome.tx.input))
            reply = await stage.session("Guest").send(action)
    ruled = [each.data["choice"] for each in inputs if each.kind == RULING]
    effect = next((choice.label for choice in choices if choice.as_data() in ruled), "")
    return {"reached": bool(ruled), "effect": effect, "told": reply.output}


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--half", choices=HALVES, default="held out")
    options = parser.parse_args()
    (files, actions), rows = HALVES[options.half], Rows(options)
    for action, sensible in actions.items():
        if rows.wants(action):
            row = asyncio.run(play(files, action, settings_of(options)))
            fits = any(row["effect"].startswith(each) if each else not row["effect"] for each in sensible)
            rows.add(action, half=options.half, fits=fits and row["reached"], **row)
        if row := rows.by_key.get(action):
            miss = "" if row["fits"] else " MISS"
            print(f"> {action}\n{row['told']}\n[{row['effect'] or 'no effect'}]{miss}", flush=True)
    done = rows.where(half=options.half)
    print(f"Reached the narrator: {share(done, lambda row: row['reached'])}")
    print(f"A sensible effect, or sensibly none: {share(done, lambda row: row['fits'])}")


if __name__ == "__main__":
    main()
