"""Compares three ways to lay out many characters' memories in Chroma.

    python -m benchmarks.chroma_layout [--characters 1000] [--memories 100] [--witnesses 5]

Each line has several witnesses. The vectors are random, as only their number matters here. Each layout is
built in a process of its own; the searches then take turns, so that a busy machine slows them alike.
"""

import argparse
import asyncio
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil

from miniworld.storage.index.records import Space
from miniworld.storage.index.vectors import Chroma, Vectors
from miniworld.worker import Worker

DIMENSIONS = 384


class Layout:
    def __init__(self, folder, characters, memories, witnesses):
        self.folder = Path(folder)
        self.chroma = Chroma(self.folder, None)
        random = np.random.default_rng(0)
        lines = characters * memories // witnesses
        self.lines = random.standard_normal((lines, DIMENSIONS), np.float32)
        self.lines /= np.linalg.norm(self.lines, axis=1, keepdims=True)
        self.heard = [random.choice(lines, memories, replace=False) for _ in range(characters)]

    def timed(self, method, *args):
        start = time.perf_counter()
        getattr(self, method)(*args)
        return time.perf_counter() - start

    def cost(self):
        process = psutil.Process()
        disk = sum(path.stat().st_size for path in self.folder.rglob("*") if path.is_file())
        return process.memory_info().rss, disk, len(process.open_files())


class Shared(Layout):
    """One collection of distinct texts; a character's vectors are fetched once and scored exactly."""

    def build(self):
        self.vectors = Vectors(self.chroma, Space("benchmark", DIMENSIONS))
        self.vectors.store(np.arange(len(self.lines)), list(map(str, range(len(self.lines)))), self.lines)
        self.fetched = {}

    def search(self, owner):
        if owner not in self.fetched:
            texts = list(map(str, self.heard[owner]))
            self.fetched[owner] = np.zeros((len(texts), DIMENSIONS), np.float32)
            self.vectors.load(texts, np.arange(len(texts)), self.fetched[owner])
        return np.argsort(self.fetched[owner] @ self.lines[owner])[-10:]


class Filtered(Layout):
    """One collection of memories, filtered by owner."""

    def build(self):
        self.collection = self.chroma.client.create_collection("memories", embedding_function=None)
        pairs = [(owner, line) for owner, heard in enumerate(self.heard) for line in heard]
        for start in range(0, len(pairs), self.chroma.batch_size):
            batch = pairs[start : start + self.chroma.batch_size]
            self.collection.add(
                [f"{owner}-{line}" for owner, line in batch],
                self.lines[[line for _, line in batch]],
                [{"owner": owner} for owner, _ in batch],
            )

    def search(self, owner):
        return self.collection.query(self.lines[owner], n_results=10, where={"owner": owner}, include=[])


class Separate(Layout):
    """A collection for each character."""

    def build(self):
        self.collections = []
        for owner, heard in enumerate(self.heard):
            self.collections.append(
                self.chroma.client.create_collection(f"of-{owner}", embedding_function=None)
            )
            self.collections[-1].add(list(map(str, heard)), self.lines[heard])

    def search(self, owner):
        return self.collections[owner].query(self.lines[owner], n_results=10, include=[])


async def main(options):
    sizes = (options.characters, options.memories, options.witnesses)
    with tempfile.TemporaryDirectory() as folder:
        names = ("Shared", "Filtered", "Separate")
        workers = {
            name: Worker(f"benchmarks.chroma_layout:{name}", f"{folder}/{name}", *sizes) for name in names
        }
        built = {name: await worker.call("timed", "build") for name, worker in workers.items()}
        times = {(name, visit): [] for name in names for visit in range(2)}
        for visit in range(2):
            for owner in range(0, options.characters, max(options.characters // 100, 1)):
                for name, worker in workers.items():
                    times[name, visit].append(await worker.call("timed", "search", owner) * 1000)
        print("layout     build s  first search ms  later ms  RAM MB  disk MB  open files")
        for name, worker in workers.items():
            ram, disk, files = await worker.call("cost")
            first, later = (statistics.median(times[name, visit]) for visit in range(2))
            print(
                f"{name:9}{built[name]:9.1f}{first:17.2f}{later:10.2f}"
                f"{ram / 1e6:8.0f}{disk / 1e6:9.0f}{files:12}"
            )
            await worker.close()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--characters", type=int, default=1000)
    parser.add_argument("--memories", type=int, default=100)
    parser.add_argument("--witnesses", type=int, default=5)
    asyncio.run(main(parser.parse_args()))
