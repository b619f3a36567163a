"""How does one model do on each policy? It plays `household`, and is asked a row of questions.

    python -m benchmarks.minds_policies play FOLDER --host URL --policy guided [--turns 60]
    python -m benchmarks.minds_policies ask FOLDER --host URL [--policy free] [--questions tuning]

The host speaks the OpenAI protocol, as llama-server does. Turns gather in FOLDER as they are taken, and
`play` carries on from there. The questions are model-written. Prompts are tuned on the `tuning` set alone.
"""

import argparse
import asyncio
import json
import re
from contextlib import aclosing
from pathlib import Path

from benchmarks.minds_turns import SPEECH, near_repeats, rows_of
from miniworld.language.words import sentences
from tests.support import copy_world, open_world

QUESTIONS = {
    "tuning": """
        Who are you?|What do you do here?|How long have you lived here?|What is your favourite food?
        Do you like the rain?|Who else lives here?|What did I first ask you?|Have you ever been married?
        What worries you most?|Where can I get a drink?|What time is it?|Do you keep any animals?
    """,
    "held-out": """
        What is your name?|Is this your house?|What did you have for breakfast?|Who cooks around here?
        Are you happy?|What would you do with a thousand pounds?|Which room do you like best?
        Do you have any children?|What do you think of music?|Is anyone behind with their payments?
        Where did you grow up?|Can I stay the night?|What happens at half past six?|Who do you trust?
        Have you seen a cat anywhere?|What is the weather doing?|Do you read much?|What makes you angry?
        How old is the building?|Where would you like to travel?|What are you carrying?|Do you sleep well?
        What should I know about the neighbours?|Is there anything that I can do for you?
    """,
}


def world_for(folder, name, policy):
    vault = folder / name
    if not vault.exists():
        world = copy_world("household", vault) / "world.md"
        settings = f"settings: {{dreaming: off, policy: {policy}}}\n"
        world.write_text(world.read_text("utf-8").replace("clock:", f"{settings}clock:"), "utf-8")
    return vault


def keep(folder, name, record, **more):
    row = {**record.summary(), "output": record.output, "model_seconds": record.model_seconds, **more}
    with (folder / f"{name}.jsonl").open("a", encoding="utf-8") as file:
        file.write(json.dumps(row) + "\n")
    print(
        f"{row['actor']}: {row['command'] or row['error']} | {row['reason']}", "" if row["ok"] else "[failed]"
    )


def decisions(folder, name):
    """A step along a route asks no model, and is not counted."""
    return [row for row in rows_of(folder, name) if row["calls"]]


async def play(folder, policy, turns, settings):
    if len(decisions(folder, policy)) < turns:
        async with (
            open_world(world_for(folder, policy, policy), **settings) as stage,
            aclosing(stage.runtime.residents.turns()) as records,
        ):
            async for record in records:
                keep(folder, policy, record)
                if len(decisions(folder, policy)) >= turns:
                    break
    rows = decisions(folder, policy)

    def mean(values):
        return sum(values) / len(rows)

    print(
        f"{policy}: {len(rows)} turns, {mean(row['ok'] for row in rows):.0%} succeed, "
        f"{mean(near_repeats(rows)):.0%} near-repeats, "
        f"{mean(bool(SPEECH.match(row['command'])) for row in rows):.0%} speech, "
        + ", ".join(
            f"{mean(row[key] for row in rows):.1f} {key}" for key in ("seconds", "calls", "prompt_tokens")
        )
    )


def is_stock(answer, earlier):
    """Whether it shares 70% of its words with an earlier answer, or a sentence of five words or more."""

    def words(text):
        return tuple(re.findall(r"[\w']+", text.lower()))

    mine, long = set(words(answer)), {said for each in sentences(answer) if len(said := words(each)) >= 5}
    return any(
        len(mine & set(words(other))) >= 0.7 * len(mine | set(words(other)))
        or long & set(map(words, sentences(other)))
        for other in earlier
    )


async def ask(folder, policy, which, settings):
    name, answers, stock = f"asked-{policy}-{which}", [], 0
    async with open_world(world_for(folder, name, policy), **settings) as stage:
        await stage.do("@tp Agnes")
        for question in re.split(r"\s*[|\n]\s*", QUESTIONS[which].strip()):
            print(question)
            await stage.do(f"talk to Agnes -> {question}")
            record = await stage.runtime.residents.step(stage["Agnes"])
            keep(folder, name, record, question=question)
            if record.ok and (said := SPEECH.match(record.command)):
                stock += is_stock(said[1], answers)
                answers.append(said[1])
            if stage["Agnes"].room is not stage.world.player.room:
                await stage.do("@tp Agnes")
    print(f"{len(answers)} answered aloud, {stock} of them with a stock answer")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("what", choices=("play", "ask"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--host", required=True)
    parser.add_argument("--policy", choices=("auto", "guided", "free"), default="auto")
    parser.add_argument("--turns", type=int, default=60)
    parser.add_argument("--questions", choices=QUESTIONS, default="held-out")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    settings = {"llm": "openai", "host": given.host, "seed": 1, "timeout": 900}
    if given.what == "play":
        asyncio.run(play(given.folder.absolute(), given.policy, given.turns, settings))
    else:
        asyncio.run(ask(given.folder.absolute(), given.policy, given.questions, settings))


if __name__ == "__main__":
    main()
