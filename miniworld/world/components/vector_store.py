"""A character's notes as the search index takes them.

The vectors themselves are a cache outside the world: the Librarian keeps one for each distinct text.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from miniworld.language.words import sentence_ends
from miniworld.world.components.memory import Memories
from miniworld.world.fields import CHARACTER, Component

# The kinds of note that a model derives from memories.
DREAM, SUMMARY = DERIVED = ("dream", "summary")
# An embedder reads a few hundred tokens, and blurs all that it reads into one point.
_PASSAGE_LENGTH = 500


class Passage(NamedTuple):
    """A note, or one part of a long note."""

    title: str
    text: str
    kind: str = "note"
    # Whether the title stands before the text.
    titled: bool = False

    @property
    def shown(self) -> str:
        return self.text if self.titled or self.kind in DERIVED else f"{self.title}: {self.text}"


class VectorStore(Component):
    types = (CHARACTER,)

    @property
    def passages(self) -> tuple[Passage, ...]:
        """A title can explain a text or blur it, so each part is searched both with and without."""
        passages = []
        for title, note in Memories(self.obj).notes.items():
            kind = note["kind"] if note.get("kind") in DERIVED else "note"
            for part in _parts(note.get("text", "")):
                if part:
                    passages.append(Passage(title, part, kind))
                if kind == "note":
                    passages.append(Passage(title, f"{title}: {part}" if part else title, titled=True))
        return tuple(passages)


def _parts(text: str) -> list[str]:
    if len(text) <= _PASSAGE_LENGTH:
        return [text]
    parts = [""]
    for start, end in pairwise([0, *sentence_ends(text), len(text)]):
        sentence = text[start:end]
        for piece in re.findall(rf"(?s).{{1,{_PASSAGE_LENGTH}}}(?:\s|\Z)|.{{{_PASSAGE_LENGTH}}}", sentence):
            if len(parts[-1]) + len(piece) > _PASSAGE_LENGTH:
                parts.append("")
            parts[-1] += piece
    return [part.strip() for part in parts if part.strip()]
