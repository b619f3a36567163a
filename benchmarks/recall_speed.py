"""How long `recall` takes, less embedding the query, when one character holds 100,000 memories.

    python -m benchmarks.recall_speed locomo10.json [--memories 100000]

The memories are LoCoMo's turns, repeated with a number that makes each distinct, over a year of files.
Each gets its turn's real vector plus noise, which saves a quarter of an hour of embedding; exact scoring
takes the same time whatever the values.
"""

import argparse
import asyncio
import json
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.recall_locomo import turns_of, write_character
from miniworld.config import Config
from miniworld.runtime import Runtime
from miniworld.world.events import Memory

YEAR = 365 * 86_400


class Repeating:
    """Wraps the real embedder, and counts the time spent in it."""

    def __init__(self, real):
        self.real, self.name, self.close = real, f"{real.name} with noise", real.close
        self.known = {}
        self.seconds = 0.0
        self.random = np.random.default_rng(0)

    async def embed(self, texts, *, query=False):
        began = time.perf_counter()
        try:
            if query:
                return await self.real.embed(texts, query=True)
            turns = [text.partition(" No. ")[0] for text in texts]
            if new := list(set(turns) - self.known.keys()):
                vectors = np.frombuffer(await self.real.embed(new), np.float32).reshape(len(new), -1)
                self.known.update(zip(new, vectors, strict=True))
            vectors = np.array([self.known[turn] for turn in turns])
            return (vectors + self.random.normal(0, 0.01, vectors.shape)).astype(np.float32).tobytes()
        finally:
            self.seconds += time.perf_counter() - began


async def main(options):
    samples = json.loads(options.data.read_bytes())
    turns = [turn for sample in samples for turn in turns_of(sample)]
    questions = [item["question"] for sample in samples for item in sample["qa"]][::5]
    with tempfile.TemporaryDirectory() as folder:
        vault, step = options.vault or Path(folder), YEAR / options.memories
        lines = (f"{turns[n % len(turns)].line} No. {n}" for n in range(options.memories))
        memories = [Memory(n + 1, turns[0].at + n * step, line, "heard") for n, line in enumerate(lines)]
        write_character(vault, "Listener", memories)
        async with Runtime(vault, Config.load({"llm": "off"}), live=False) as world:
            recall, session = world.librarian.recall, world.session("Listener")
            recall.embedder = embedder = Repeating(recall.embedder)

            async def milliseconds(question):
                began, embedder.seconds = time.perf_counter(), 0.0
                reply = await session.send(f"recall {question}")
                assert reply.data["hits"] and "words only" not in reply.output, reply.output
                return (time.perf_counter() - began - embedder.seconds) * 1000

            print(f"first search, with indexing: {await milliseconds(questions[0]) / 1000:.1f} s")
            times = {"recall": [], "recall after a new line": [], "embedding the query": []}
            for number, question in enumerate(questions):
                times["recall"].append(await milliseconds(question))
                times["embedding the query"].append(embedder.seconds * 1000)
                await session.send(f"think It is thought {number} of {time.time()}.")
                times["recall after a new line"].append(await milliseconds(question))
            for name, taken in times.items():
                print(f"{name:26} p50 {np.median(taken):6.1f} ms   p95 {np.percentile(taken, 95):6.1f} ms")
            print(f"{len(questions)} questions; the worker holds {recall.cache_bytes / 1e6:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--memories", type=int, default=100_000)
    parser.add_argument("--vault", type=Path, help="keep the world here, so that a second run embeds nothing")
    asyncio.run(main(parser.parse_args()))
