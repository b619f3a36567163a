"""The vector of each distinct text, in one Chroma collection for each embedding model."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from miniworld.storage.index.records import Space
from miniworld.storage.index.words import digest

_UNKNOWN, _ABSENT, _PRESENT = range(3)
# Chroma's graph is never searched (`Shelf.similarities` says why), so it is as cheap to build as can be.
_SPARSE_GRAPH = {"hnsw": {"ef_construction": 8, "max_neighbors": 4}}


class ChromaServerError(Exception):
    """The user's Chroma server failed. Nothing in the local cache is to blame."""


class Chroma:
    """A local folder, or the server that the user named."""

    def __init__(self, folder: Path, url: str | None) -> None:
        self._remote = url
        # Chroma reads settings from the environment and from a `.env` file in the current folder,
        # which may be a stranger's vault.
        for name in [name for name in os.environ if name.upper().startswith("CHROMA_") and not url]:
            del os.environ[name]
        with contextlib.chdir(Path(__file__).parent):
            self._connect(folder, url)

    def _connect(self, folder: Path, url: str | None) -> None:
        import chromadb
        from chromadb.utils import embedding_functions

        # A stored collection can name an embedder for Chroma to download and run. With these empty, none is.
        embedding_functions.known_embedding_functions.clear()
        embedding_functions.sparse_known_embedding_functions.clear()
        settings = chromadb.Settings(anonymized_telemetry=False)
        with self.blame():
            if url:
                parts = urlsplit(url if "://" in url else f"http://{url}")
                if "://" not in url and not parts.port:
                    parts = parts._replace(netloc=f"{parts.netloc}:8000")
                self.client = chromadb.HttpClient(parts.geturl(), settings=settings)
            else:
                # This fails if the vault has moved during the slow import. Chroma would make its path again.
                (folder / "chroma").mkdir(exist_ok=True)
                self.client = chromadb.PersistentClient(folder / "chroma", settings)
            self.batch_size: int = self.client.get_max_batch_size()

    def space_of(self, model: str) -> Space | None:
        """The space in which this model's vectors are stored, if there is just one."""
        with self.blame():
            names = [collection.name for collection in self.client.list_collections()]
        sizes = [name.removeprefix(_prefix(model)) for name in names if name.startswith(_prefix(model))]
        return Space(model, int(sizes[0])) if len(sizes) == 1 else None

    @contextlib.contextmanager
    def blame(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Chroma's client raises plain `Exception`, among others.
            if self._remote:
                raise ChromaServerError(str(error)) from error
            raise


class Vectors:
    """Stored under digests of their texts, so worlds can share a server and it never sees their words."""

    def __init__(self, chroma: Chroma, space: Space) -> None:
        self.space = space
        self._chroma = chroma
        # What is known of each text, by its id in the word index.
        self._state = np.zeros(0, np.int8)
        name = f"{_prefix(space.model)}{space.dimensions}"
        with chroma.blame():
            self._collection: Any = chroma.client.get_or_create_collection(
                name, configuration=_SPARSE_GRAPH, embedding_function=None
            )

    def absent(self, ids: NDArray[np.int64], texts: Sequence[str]) -> NDArray[np.bool_]:
        """Which of these texts have no vector. Chroma is asked about each only once."""
        self._make_room(ids)
        for rows in self._batches(np.flatnonzero(self._state[ids] == _UNKNOWN)):
            keys = [digest(texts[row]).hex() for row in rows]
            with self._chroma.blame():
                stored = set(self._collection.get(keys, include=[])["ids"])
            self._state[ids[rows]] = [_PRESENT if key in stored else _ABSENT for key in keys]
        absent: NDArray[np.bool_] = self._state[ids] == _ABSENT
        return absent

    def store(self, ids: NDArray[np.int64], texts: Sequence[str], vectors: NDArray[np.float32]) -> None:
        self._make_room(ids)
        for rows in self._batches(np.arange(len(texts))):
            with self._chroma.blame():
                self._collection.upsert([digest(texts[row]).hex() for row in rows], vectors[rows])
            self._state[ids[rows]] = _PRESENT

    def load(self, texts: Sequence[str], rows: NDArray[np.intp], matrix: NDArray[np.float32]) -> None:
        """Fills these rows of the matrix."""
        for batch in self._batches(rows):
            row_of = {digest(texts[row]).hex(): row for row in batch}
            with self._chroma.blame():
                found = self._collection.get(list(row_of), include=["embeddings"])
                vectors = np.asarray(found["embeddings"], np.float32).reshape(-1, self.space.dimensions)
                # Chroma keeps no checksums, but every vector was stored with a length of one.
                if len(vectors) != len(batch) or not np.allclose(
                    np.linalg.norm(vectors, axis=1), 1, atol=0.01
                ):
                    raise ValueError("stored vectors are missing or damaged")
            matrix[[row_of[key] for key in found["ids"]]] = vectors

    def _batches(self, rows: NDArray[np.intp]) -> Iterator[NDArray[np.intp]]:
        size = self._chroma.batch_size
        return (rows[start : start + size] for start in range(0, len(rows), size))

    def _make_room(self, ids: NDArray[np.int64]) -> None:
        needed = int(ids.max(initial=0)) + 1
        if needed > len(self._state):
            self._state = np.pad(self._state, (0, 2 * needed - len(self._state)))


def _prefix(model: str) -> str:
    return f"miniworld-{digest(model).hex()[:16]}-"


def unpack(packed: bytes, space: Space) -> NDArray[np.float32]:
    """An embedder's output as rows of length one."""
    vectors = np.nan_to_num(np.frombuffer(packed, np.float32).reshape(-1, space.dimensions))
    vectors[~vectors.any(axis=1)] = 1
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors
