"""Evidence recall@10 on LoCoMo (Maharana et al., 2024), through the `recall` command.

    python -m benchmarks.recall_locomo locomo10.json [--bare] [--embedder off]

Each conversation is one character's memory files, one turn to a memory. The questions are those of
categories 1 to 4 whose evidence all exists.
"""

import argparse
import asyncio
import json
import tempfile
from datetime import datetime
from itertools import count
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from miniworld.config import Config
from miniworld.runtime import Runtime
from miniworld.storage.markdown.memories import day_of, format_memory
from miniworld.world.clock import from_datetime
from miniworld.world.events import Memory


class Turn(NamedTuple):
    id: str
    at: float
    speaker: str
    words: str

    @property
    def line(self):
        return f'{self.speaker} says, "{self.words}"'


def turns_of(sample):
    talk = sample["conversation"]
    for session in count(1):
        if f"session_{session}" not in talk:
            return
        at = from_datetime(datetime.strptime(talk[f"session_{session}_date_time"], "%I:%M %p on %d %B, %Y"))
        for turn in talk[f"session_{session}"]:
            yield Turn(turn["dia_id"], at, turn["speaker"], " ".join(turn["text"].split()))


def write_character(vault, name, memories):
    files = {"world.md": ["---\nformat: 1\n---\n"], f"characters/{name}.md": ["A good listener.\n"]}
    for memory in memories:
        day, line = (
            ("all", f"- {memory.text}\n") if memory.at is None else (day_of(memory), format_memory(memory))
        )
        files.setdefault(f"memories/{name}/{day}.md", []).append(line)
    for path, lines in files.items():
        (vault / path).parent.mkdir(parents=True, exist_ok=True)
        (vault / path).write_text("".join(lines), encoding="utf-8")


def answerable(sample):
    """Each question that counts, with the lines of its evidence."""
    lines = {turn.id: turn.line for turn in turns_of(sample)}
    for item in sample["qa"]:
        evidence = set(item["evidence"])
        if item["category"] <= 4 and evidence and evidence <= lines.keys():
            yield item["question"], [lines[id] for id in evidence]


async def shares_found(session, sample):
    shares = []
    for question, evidence in answerable(sample):
        reply = await session.send(f"recall {question}")
        found = {hit["text"] for hit in reply.data["hits"]}
        shares.append(mean(line in found for line in evidence))
    return shares


async def main(options):
    samples = json.loads(options.data.read_bytes())
    with tempfile.TemporaryDirectory() as folder:
        vault = options.vault or Path(folder)
        for number, sample in enumerate(samples):
            turns = turns_of(sample)
            memories = [Memory(None, None if options.bare else turn.at, turn.line, "heard") for turn in turns]
            write_character(vault, f"Listener{number}{'b' * options.bare}", memories)
        config = Config.load({"llm": "off", "embedder": options.embedder})
        async with Runtime(vault, config, live=False) as world:
            every = []
            for number, sample in enumerate(samples):
                shares = await shares_found(world.session(f"Listener{number}{'b' * options.bare}"), sample)
                print(f"{sample['sample_id']:10}{len(shares):5} questions  {mean(shares):.3f}")
                every += shares
            print(f"{'all':10}{len(every):5} questions  {mean(every):.3f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--bare", action="store_true", help="write the memories without dates or kinds")
    parser.add_argument("--embedder")
    parser.add_argument("--vault", type=Path, help="keep the world here, so that a second run embeds nothing")
    asyncio.run(main(parser.parse_args()))
