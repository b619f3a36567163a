"""How much gets done in `household`, and at what cost? It drives `miniworld run`, so it fits any version.

    python -m benchmarks.minds_household FOLDER --turns 300
    python -m benchmarks.minds_household FOLDER --turns 100 --arm release --tree CHECKOUT

Each arm leaves its rows, transcript and world in FOLDER, and every arm there is reported. Time is the CPU
time of the process tree from the end of the first turn, which leaves out loading the language model.

A turn is useful if the world accepted it and it is none of these:
- a near repeat, of one of the room's last five lines or of one of the agent's last three deeds;
- an undoing: putting down what the agent's last deed picked up, the reverse, or walking straight back;
- idle: looking, examining, thinking, planning, waiting or gesturing.
Walking costs no model time in any version, so the rate is also given with all walking left out.
"""

import argparse
import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.minds_turns import SPEECH, near_repeats, rows_of

IDLE = ("look", "examine", "think", "wait", "emote", "inventory", "plan")
OPPOSITES = ({"take", "drop"}, {"open", "close"}, {"lock", "unlock"})


def cpu_seconds(root):
    total = 0.0
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def play(folder, arm, tree, turns, seed):
    vault, miniworld = folder / arm, [sys.executable, "-m", "miniworld"]
    where = {"cwd": tree, "env": {**os.environ, "PYTHONPATH": str(tree), "PYTHONUNBUFFERED": "1"}}
    subprocess.run([*miniworld, "init", vault, "--world", "household"], check=True, **where)
    options = ["--vault", vault, "--llm", "embedded", "--seed", str(seed), "--turns", str(turns), "--json"]
    with (
        psutil.Popen([*miniworld, "run", *options], stdout=subprocess.PIPE, text=True, **where) as run,
        (folder / f"{arm}.jsonl").open("w", encoding="utf-8") as file,
    ):
        for line in run.stdout:
            print(json.dumps({**json.loads(line), "cpu": cpu_seconds(run)}), file=file, flush=True)


def walks_and_undoings(rows):
    """For each turn: did it change rooms, and did it undo the agent's turn before?"""
    past = {}
    for row in rows:
        verb, _, thing = row["command"].partition(" ")
        earlier, last, last_verb, last_thing = past.get(row["actor"], (None, None, "", ""))
        walked = verb == "go" or last not in (None, row["room"])
        back = walked and earlier != last and earlier == row["room"]
        yield walked, back or (thing == last_thing and {verb, last_verb} in OPPOSITES)
        past[row["actor"]] = (last, row["room"], verb, thing)


def figures(rows):
    judged = zip(rows, near_repeats(rows), walks_and_undoings(rows), strict=True)
    useful = [
        walked
        for row, again, (walked, undoes) in list(judged)[1:]
        if row["ok"] and not again and not undoes and row["command"].partition(" ")[0] not in IDLE
    ]
    minutes = (rows[-1]["cpu"] - rows[0]["cpu"]) / 60
    actions = sum(row["ok"] for row in rows)
    return {
        "turns": len(rows),
        "succeed %": 100 * actions / len(rows),
        "calls/action": sum(row["calls"] for row in rows) / actions,
        "speech %": 100 * sum(row["ok"] and bool(SPEECH.match(row["command"])) for row in rows) / len(rows),
        "useful %": 100 * len(useful) / (len(rows) - 1),
        "useful/CPU min": len(useful) / minutes,
        "same, no walks": useful.count(False) / minutes,
    }


def transcript(rows):
    """A line to a turn, with the room in which it ended."""
    for row in rows:
        deed = row["command"] if row["ok"] else f"({row.get('error') or 'refused: ' + row['command']})"
        reason = f"  | {row['reason']}" if row["reason"] else ""
        yield f"{row['at'][11:]} [{row['room']}] {row['actor']}: {deed}{reason}\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--turns", type=int, help="play this many; without it, only report")
    parser.add_argument("--arm", default="ours", help="a name for this run")
    parser.add_argument("--tree", type=Path, default=Path(__file__).parents[1], help="the checkout to run")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    folder = arguments.folder.absolute()
    if arguments.turns:
        if (folder / arguments.arm).exists():
            parser.error(f"{folder / arguments.arm} has been played already. Name another --arm.")
        folder.mkdir(parents=True, exist_ok=True)
        play(folder, arguments.arm, arguments.tree.absolute(), arguments.turns, arguments.seed)
    table = {}
    for path in sorted(folder.glob("*.jsonl")):
        if len(rows := rows_of(folder, path.stem)) > 1:
            path.with_suffix(".txt").write_text("".join(transcript(rows)), "utf-8")
            table[path.stem] = figures(rows)
    print(f"{'':16}", *(f"{arm:>12}" for arm in table))
    for measure in next(iter(table.values()), ()):
        print(f"{measure:16}", *(f"{column[measure]:12.2f}" for column in table.values()))


if __name__ == "__main__":
    main()
