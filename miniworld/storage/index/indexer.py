"""The object in the index's worker process."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from miniworld.storage.disk.files import Folder
from miniworld.storage.index.query import Query, read_query, years_between
from miniworld.storage.index.ranking import rank
from miniworld.storage.index.records import Hit, Holdings, Question, Space, Stock
from miniworld.storage.index.shelf import ASKS, AT, IMPORTANCE, SOURCE, Entry, Shelf
from miniworld.storage.index.vectors import Chroma, Vectors, unpack
from miniworld.storage.index.words import WordIndex
from miniworld.world.events import Memory

# An `importance` above that of a greeting or a deed, and just below that of a full sentence overheard.
_WORTH_HEARING = 0.59


class Indexer:
    """Each call names all that it needs, so a new worker can take over from a dead one at any point."""

    def __init__(self, vault: Path, folder: Path, chroma_url: str | None) -> None:
        folder.mkdir(exist_ok=True)
        self._vault = Folder(vault)
        self._folder = folder
        self._chroma_url = chroma_url
        self._words = WordIndex(folder)
        self._chroma: Chroma | None = None
        self._vectors: Vectors | None = None
        # The one used longest ago comes first.
        self._shelves: dict[int, Shelf] = {}
        # What each held when it was last used.
        self._sizes: dict[int, int] = {}

    def open_chroma(self) -> Chroma:
        if self._chroma is None:
            self._chroma = Chroma(self._folder, self._chroma_url)
        return self._chroma

    def close(self) -> None:
        """Let go of its files, for a worker that goes on with other indexes."""
        self._words.close()
        # Early releases of Chroma 1.5 cannot close a client.
        if self._chroma and (close := getattr(self._chroma.client, "close", None)):
            close()

    def warm_up(self) -> None:
        """Imports Chroma, which can happen while the embedder loads."""
        self.open_chroma()

    def stored_space(self, model: str) -> Space | None:
        return self.open_chroma().space_of(model)

    def take_stock(self, holdings: Holdings, space: Space | None, batch: int, budget: int) -> Stock:
        """Indexes the words of what is new, and tells what has yet to be embedded."""
        shelf = self._shelf(holdings)
        backlog = shelf.backlog(self._in(space)) if space else np.zeros(0, np.intp)
        return Stock(
            files=shelf.files,
            memories=shelf.memories,
            texts=int(shelf.in_use.sum()),
            backlog=len(backlog),
            batch=tuple(shelf.texts[row] for row in backlog[::-1][:batch]),
            unreadable=tuple(shelf.unreadable),
            cache_bytes=self.trim(budget),
        )

    def store(self, space: Space, texts: Sequence[str], packed: bytes) -> None:
        ids = np.array(self._words.add(texts), np.int64)
        self._in(space).store(ids, texts, unpack(packed, space))

    def topic(self, holdings: Holdings, question: Question) -> str:
        """The part of a question to embed."""
        return self._read(self._shelf(holdings, checked=True), question).topic

    def search(
        self,
        holdings: Holdings,
        question: Question,
        space: Space | None,
        packed: bytes,
        checked: bool = False,
        budget: int | None = None,
    ) -> tuple[list[Hit], int]:
        """The hits, and how many entries could not be compared by meaning.

        `checked` says that stock was taken for this very search, so the files need no second look.
        """
        shelf = self._shelf(holdings, checked)
        if budget is not None:
            self.trim(budget)
        cosines = shelf.similarities(self._in(space), unpack(packed, space)[0]) if space else None
        hits = rank(shelf, self._words, question, self._read(shelf, question), cosines)
        return hits, len(shelf) if cosines is None else int(np.isnan(cosines).sum())

    def sample(
        self, holdings: Holdings, count: int, skip_latest: int, seed: int, teller: int | None = None
    ) -> list[Entry]:
        """Distinct older memories, drawn with a strong leaning to the important.

        With a `teller`, only what they stated that was worth hearing.
        """
        shelf = self._shelf(holdings)
        older = np.arange(max(shelf.memories - skip_latest, 0))
        if teller is not None:
            facts = shelf.table[:, older]
            older = older[
                (facts[SOURCE] == teller) & (facts[IMPORTANCE] > _WORTH_HEARING) & (facts[ASKS] == 0)
            ]
        older = older[np.unique(shelf.rows[older], return_index=True)[1]]
        if not len(older):
            return []
        older.sort()
        weights = shelf.table[IMPORTANCE, older] ** 4
        random = np.random.default_rng(seed)
        drawn = random.choice(older, min(count, len(older)), replace=False, p=weights / weights.sum())
        return [shelf[position] for position in sorted(drawn.tolist())]

    def stretch_after(self, holdings: Holdings, after: int, length: int, skip_latest: int) -> list[Memory]:
        """The first `length` numbered lines past the id `after`, less whispers; none if too few are old."""
        shelf = self._shelf(holdings)
        older = islice(shelf.entries(), max(shelf.memories - skip_latest, 0))
        memories = (entry for entry in older if isinstance(entry, Memory) and entry.kind != "confided")
        later = (memory for memory in memories if (memory.id or 0) > after)
        stretch = list(islice(later, length))
        return stretch if len(stretch) == length else []

    def trim(self, budget: int) -> int:
        """Drops shelves until the rest fit, though never the one in use. Returns what they hold."""
        self._measure_latest()
        held = sum(self._sizes.values())
        while held > budget and len(self._shelves) > 1:
            del self._shelves[oldest := next(iter(self._shelves))]
            held -= self._sizes.pop(oldest)
        return held

    def _measure_latest(self) -> None:
        for owner in islice(reversed(self._shelves), 1):
            self._sizes[owner] = self._shelves[owner].bytes

    def _shelf(self, holdings: Holdings, checked: bool = False) -> Shelf:
        if holdings.before is not None:
            earlier = Shelf(holdings.owner, self._vault, self._words, holdings.before)
            earlier.refresh(holdings)
            return earlier
        self._measure_latest()
        shelf = self._shelves.pop(holdings.owner, None)
        if shelf is None:
            shelf, checked = Shelf(holdings.owner, self._vault, self._words), False
        if not checked:
            shelf.refresh(holdings)
        self._shelves[holdings.owner] = shelf
        return shelf

    def _in(self, space: Space) -> Vectors:
        if self._vectors is None or self._vectors.space != space:
            self._vectors = Vectors(self.open_chroma(), space)
        return self._vectors

    @staticmethod
    def _read(shelf: Shelf, question: Question) -> Query:
        first = float(np.fmin.reduce(shelf.table[AT], initial=question.now))
        return read_query(question, sorted(shelf.speakers), years_between(first, question.now))
