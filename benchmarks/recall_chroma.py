"""Whether Chroma's own search could stand in for scoring every entry, in evidence found and in time.

    python -m benchmarks.recall_chroma locomo10.json [--nearest 200]

The questions are those of `recall_locomo`, put to the index in this process. Times leave out embedding
the question. Chroma gets its default graph and a collection for each character, its quickest layout.
"""

import argparse
import json
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean, median

import numpy as np

from benchmarks.recall_locomo import answerable, turns_of, write_character
from miniworld.config import Config
from miniworld.models.embedders.encoder import Encoder
from miniworld.storage.index.indexer import Indexer
from miniworld.storage.index.records import Holdings, Question, Space
from miniworld.storage.index.shelf import Shelf
from miniworld.storage.index.vectors import unpack
from miniworld.world.events import Memory


class Library:
    """One conversation, in our index and in a Chroma collection of its own."""

    def __init__(self, vault, turns, encoder, nearest):
        write_character(vault, "Listener", [Memory(None, turn.at, turn.line, "heard") for turn in turns])
        self.holdings, self.nearest = Holdings(1, "memories/Listener"), nearest
        self.index = Indexer(vault, vault / "index", None)
        self.lines = [turn.line for turn in turns]
        packed = encoder.embed(self.lines, False)
        self.space = Space("benchmark", len(packed) // 4 // len(turns))
        vectors = unpack(packed, self.space)
        distinct = dict(zip(self.lines, vectors, strict=True))
        self.index.store(self.space, list(distinct), np.array(list(distinct.values())).tobytes())
        self.collection = self.index.open_chroma().client.create_collection("own", embedding_function=None)
        self.collection.add(list(map(str, range(len(turns)))), vectors)
        self.centre = vectors.mean(axis=0)

    def neighbours(self, packed, count):
        found = self.collection.query(unpack(packed, self.space), n_results=count, include=["distances"])
        return list(map(int, found["ids"][0])), 1 - np.array(found["distances"][0]) / 2

    def every_entry_scored(self, question, packed):
        return [hit.text for hit in self.index.search(self.holdings, question, self.space, packed, True)[0]]

    def chroma_alone(self, question, packed):
        return [self.lines[position] for position in self.neighbours(packed, question.limit)[0]]

    def chroma_then_ranked(self, question, packed):
        """Our ranking, where an entry that Chroma leaves out counts as averagely alike."""

        def similarities(shelf, vectors, query):
            cosines = np.full(len(shelf), self.centre @ query, np.float32)
            positions, found = self.neighbours(packed, self.nearest)
            cosines[positions] = found
            return cosines

        exact, Shelf.similarities = Shelf.similarities, similarities
        try:
            return self.every_entry_scored(question, packed)
        finally:
            Shelf.similarities = exact


def main(options):
    encoder = Encoder(Config().embedder, "cpu")
    shares, seconds = defaultdict(list), defaultdict(list)
    for sample in json.loads(options.data.read_bytes()):
        turns = list(turns_of(sample))
        with tempfile.TemporaryDirectory() as folder:
            library = Library(Path(folder), turns, encoder, options.nearest)
            for text, evidence in answerable(sample):
                question = Question(text, turns[-1].at, {})
                packed = encoder.embed([library.index.topic(library.holdings, question)], True)
                for arm in (library.every_entry_scored, library.chroma_then_ranked, library.chroma_alone):
                    began = time.perf_counter()
                    found = arm(question, packed)
                    seconds[arm.__name__].append(time.perf_counter() - began)
                    shares[arm.__name__].append(mean(line in found for line in evidence))
    for arm, found in shares.items():
        print(f"{arm:20}{len(found):5} questions  {mean(found):.3f}  {median(seconds[arm]) * 1000:6.2f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=lambda text: Path(text).resolve())
    parser.add_argument("--nearest", type=int, default=200, help="how many entries Chroma hands on")
    main(parser.parse_args())
