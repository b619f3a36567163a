"""Which texts hold which words, in SQLite FTS5."""

import hashlib
import re
import sqlite3
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from miniworld.language.words import indexable

_SCHEMA = """
PRAGMA trusted_schema = OFF;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS texts (id INTEGER PRIMARY KEY, digest BLOB NOT NULL UNIQUE);
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(
    words, about, content = '', columnsize = 0,
    tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
);
"""
# Under the limit that old versions of SQLite put on a statement's parameters.
_BATCH = 900
_TERMS_KEPT = 128
_MUCH_FEWER = 8
# A capitalised word inside a sentence or at its head, unlike the name in `Thanks, Moss!`.
_SPOKEN_OF = re.compile(r"\b([^\W\d_a-z]\w*)(?=['’]s\b| \w)|\b[a-z]+ (?=([^\W\d_a-z]\w*))")


def _spoken_of(text: str) -> str:
    """The words that may name who speaks, acts or is talked about, rather than who is greeted."""
    return " ".join([head or inner for head, inner in _SPOKEN_OF.findall(text)])


def digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()


class WordIndex:
    """Numbers each distinct text once, however many characters remember it."""

    def __init__(self, folder: Path) -> None:
        # A change to the schema or to `indexable` needs a new file name.
        self._db = sqlite3.connect(folder / "words-1.sqlite3")
        self._db.executescript(_SCHEMA)
        if (verdict := self._db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(verdict)
        self.last_id: int = self._db.execute("SELECT coalesce(max(id), 0) FROM texts").fetchone()[0]
        # The last id when each query was run, and what it found. The one used longest ago comes first.
        self._looked_up: dict[str, tuple[int, NDArray[np.int64]]] = {}

    def close(self) -> None:
        self._db.close()

    def add(self, texts: Sequence[str]) -> list[int]:
        """The ids of these distinct texts, indexing those that are new."""
        ids: list[int] = []
        with self._db:
            for start in range(0, len(texts), _BATCH):
                ids += self._add_batch(texts[start : start + _BATCH])
        return ids

    def _add_batch(self, texts: Sequence[str]) -> list[int]:
        keys = [digest(text) for text in texts]
        marks = ",".join("?" * len(keys))
        ids = dict(self._db.execute(f"SELECT digest, id FROM texts WHERE digest IN ({marks})", keys))
        new = {key: text for key, text in zip(keys, texts, strict=True) if key not in ids}
        ids.update((key, id) for id, key in enumerate(new, self.last_id + 1))
        self.last_id += len(new)
        self._db.executemany("INSERT INTO texts VALUES (?, ?)", [(ids[key], key) for key in new])
        self._db.executemany(
            "INSERT INTO terms (rowid, words, about) VALUES (?, ?, ?)",
            [(ids[key], indexable(text), _spoken_of(text)) for key, text in new.items()],
        )
        return [ids[key] for key in keys]

    def containing(self, term: str, ids: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Which of these texts hold the term, in any inflection."""
        return self._matching("words", term, ids)

    def about(self, name: str, ids: NDArray[np.int64]) -> NDArray[np.bool_]:
        return self._matching("about", name, ids)

    def _matching(self, column: str, term: str, ids: NDArray[np.int64]) -> NDArray[np.bool_]:
        phrase = term.replace('"', '""')
        found = self._ids_matching(f'{column}: "{phrase}"')
        if 0 < len(ids) * _MUCH_FEWER < len(found):  # One of a crowd must not pay for what the rest remember.
            return np.asarray(found[np.searchsorted(found, ids).clip(max=len(found) - 1)] == ids)
        holds = np.zeros(self.last_id + 1, bool)
        holds[found] = True
        return holds[ids]

    def _ids_matching(self, query: str) -> NDArray[np.int64]:
        """Texts are only ever added, so a term that was looked up lately is sought in the new ones alone."""
        searched, ids = self._looked_up.pop(query, (0, np.zeros(0, np.int64)))
        if searched < self.last_id:
            # One string of ids crosses into Python several times faster than a row for each.
            (found,) = self._db.execute(
                "SELECT group_concat(rowid) FROM terms WHERE terms MATCH ? AND rowid > ?", (query, searched)
            ).fetchone()
            if found:
                ids = np.concatenate([ids, np.sort(np.fromstring(found, np.int64, sep=","))])
        self._looked_up[query] = self.last_id, ids
        if len(self._looked_up) > _TERMS_KEPT:
            del self._looked_up[next(iter(self._looked_up))]
        return ids
