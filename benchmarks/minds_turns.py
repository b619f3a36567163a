"""Are turns legal, fresh and cheap? Four agents against two baselines, on a real model.

    python -m benchmarks.minds_turns ollama-360m FOLDER [--rounds N]

Each round gives every arm a few turns in a world of its own, so that a noisy machine slows them alike.
Results and transcripts gather in FOLDER, and running the command again carries on from there.
"""

import argparse
import asyncio
import json
import re
import time
from collections import Counter, defaultdict
from contextlib import ExitStack, aclosing
from pathlib import Path

from benchmarks import minds_baselines
from benchmarks.minds_world import fill_histories, make_world
from miniworld.world.components.thinker import Thinker
from tests.real_ollama import RealOllama
from tests.support import open_world

#: The model, the number of rounds, and each arm's turns in a round.
SETUPS = {
    "ollama-360m": ("smollm2:360m", 2, {"ours": 75, "original": 20, "ours-one-slot": 20, "constrained": 20}),
    "ollama-1.7b": ("smollm2:1.7b", 2, {"ours": 15, "original": 10, "constrained": 10}),
    "embedded": (None, 2, {"ours": 75, "original": 20, "constrained": 20}),
}
SPEECH = re.compile(r"(?:say |['\"]|(?:talk|whisper) to .*?->)(.*)", re.IGNORECASE)


def agents_of(stage):
    return [each for each in stage.world.of_type("character") if Thinker(each).uses_model]


async def our_turns(stage, count):
    residents, usage = stage.runtime.residents, stage.runtime.shoggoth.usage
    # Loading the embedder is no more part of a turn than loading the model is.
    for agent in agents_of(stage):
        await stage.runtime.librarian.search(agent, "the weather")
    rows, clock, in_model = [], time.monotonic(), usage.seconds
    async with aclosing(residents.turns()) as records:
        async for record in records:
            now = time.monotonic()
            spent = {"seconds": now - clock, "model_seconds": usage.seconds - in_model}
            spent["dream_seconds"] = max(0, spent["model_seconds"] - record.model_seconds)
            rows.append({**record.summary(), **spent, "flaws": [each.flaw for each in record.attempts]})
            clock, in_model = now, usage.seconds
            if len(rows) == count:
                return rows


async def baseline_turns(stage, count, constrained):
    agents = agents_of(stage)
    return [
        await minds_baselines.take_turn(stage.runtime, agents[turn % len(agents)], constrained)
        for turn in range(count)
    ]


async def play_round(folder, arm, count, number, settings):
    vault = folder / arm
    if not vault.exists():
        async with open_world(make_world(vault), llm="off", embedder="off", seed=1) as stage:
            await fill_histories(stage)
    ours = arm.startswith("ours")
    async with open_world(vault, seed=number, **settings, **({} if ours else {"embedder": "off"})) as stage:
        await stage.runtime.shoggoth.warm_up()
        rows = await (our_turns(stage, count) if ours else baseline_turns(stage, count, arm == "constrained"))
    with (folder / f"{arm}.jsonl").open("a", encoding="utf-8") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)


def rows_of(folder, arm):
    path = folder / f"{arm}.jsonl"
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()] if path.exists() else []


def near_repeats(rows):
    """For each turn: is it like one of the room's last five lines, or one of the agent's last three deeds?"""
    spoken, done = defaultdict(list), defaultdict(list)
    for row in rows:
        command = row["command"]
        if said := SPEECH.match(command):
            words = set(re.findall(r"[\w']+", said[1].lower()))
            lines = spoken[row["room"]]
            yield any(len(words & line) >= 0.7 * len(words | line) for line in lines[-5:])
            lines += [words] * row["ok"]
        else:
            yield command in done[row["actor"]][-3:]
        done[row["actor"]].append(command)


def figures(rows):
    repeats = list(near_repeats(rows))
    decisions = [row for row in rows if row["calls"]]
    # A step along a route costs no model time, so it is not allowed to flatter the rate.
    useful = sum(
        row["ok"] and row["calls"] > 0 and not again for row, again in zip(rows, repeats, strict=True)
    )
    verbs = Counter(
        "speech" if SPEECH.match(row["command"]) else row["command"].partition(" ")[0] for row in rows
    )
    seconds = sum(row["seconds"] for row in rows)
    return {
        "turns": len(rows),
        "succeed %": 100 * sum(row["ok"] for row in rows) / len(rows),
        "near-repeats %": 100 * sum(repeats) / len(rows),
        "top verb %": 100 * max(verbs.values()) / len(rows),
        "speech %": 100 * verbs["speech"] / len(rows),
        "useful/min": 60 * useful / seconds,
        "s/decision": seconds / len(decisions),
        "of it dreaming": sum(row.get("dream_seconds", 0) for row in rows) / len(decisions),
        "calls/decision": sum(row["calls"] for row in rows) / len(decisions),
        "prompt tokens": sum(row["prompt_tokens"] for row in rows) / len(decisions),
        "output tokens": sum(row["output_tokens"] for row in rows) / len(decisions),
        "outside model %": 100 - 100 * sum(row["model_seconds"] for row in rows) / seconds,
    }


def report(folder, arms):
    table = {arm: figures(rows) for arm in arms if (rows := rows_of(folder, arm))}
    print(f"{'':16}", *(f"{arm:>14}" for arm in table))
    for measure in next(iter(table.values())):
        print(f"{measure:16}", *(f"{column[measure]:14.2f}" for column in table.values()))
    for arm in (arm for arm in table if arm.startswith("ours") and {"original", "constrained"} <= set(table)):
        original = table["original"]["useful/min"]
        gain = f"{table[arm]['useful/min'] / original:.1f}x" if original else "unbounded (it had none)"
        speed = table["constrained"]["s/decision"] / table[arm]["s/decision"]
        print(f"{arm}: useful turns against original {gain}; decisions against constrained {speed:.1f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("setup", choices=SETUPS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=99, help="stop after this many, to carry on later")
    parser.add_argument("--arm", action="append", help="run only these arms")
    arguments = parser.parse_args()
    model, rounds, arms = SETUPS[arguments.setup]
    folder = arguments.folder.absolute() / arguments.setup
    folder.mkdir(parents=True, exist_ok=True)
    chosen = {arm: count for arm, count in arms.items() if arm in (arguments.arm or arms)}
    first = min(len(rows_of(folder, arm)) // count for arm, count in chosen.items())
    for number in range(first, min(rounds, first + arguments.rounds)):
        for arm, count in chosen.items():
            if len(rows_of(folder, arm)) > number * count:
                continue
            with ExitStack() as servers:
                settings = {"llm": "embedded"}
                if model:
                    # The baselines keep nothing in a slot, and spend alternate rounds on each kind of server.
                    one = arm == "ours-one-slot" or (arm != "ours" and "ours-one-slot" in arms and number % 2)
                    server = servers.enter_context(RealOllama([model], slots=1 if one else 4))
                    # On a slow CPU a baseline's turn outlasts the default limit.
                    settings = {"llm": "ollama", "host": server.url, "model": model, "timeout": 900}
                asyncio.run(play_round(folder, arm, count, number, settings))
    report(folder, arms)


if __name__ == "__main__":
    main()
