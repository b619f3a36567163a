"""Compares lines by their embeddings, whenever recall has an embedder loaded."""

from __future__ import annotations

import math
from array import array
from collections import OrderedDict
from collections.abc import Callable, Sequence
from operator import mul

from miniworld.models.embedders.backends import Embedder
from miniworld.models.protocol import ModelError

_KEPT = 2048


class Meanings:
    def __init__(self, loaded: Callable[[], Embedder | None]) -> None:
        self._loaded = loaded
        self._vectors: OrderedDict[str, array[float]] = OrderedDict()

    @property
    def is_ready(self) -> bool:
        return self._loaded() is not None

    async def likeness(self, line: str, others: Sequence[str]) -> list[float]:
        """The cosine between the line and each of the others; all 0 if there is no embedder to ask."""
        vectors = await self.vectors([line, *others]) if others else None
        if vectors is None:
            return [0.0] * len(others)
        return [sum(map(mul, vectors[0], other)) for other in vectors[1:]]

    async def vectors(self, lines: Sequence[str]) -> list[array[float]] | None:
        """Give each line's vector, of length 1, or None if there is no embedder to ask."""
        embedder, texts = self._loaded(), list(dict.fromkeys(lines))
        if embedder is None:
            return None
        vectors = {text: self._vectors[text] for text in texts if text in self._vectors}
        if missing := [text for text in texts if text not in vectors]:
            try:
                packed = array("f", await embedder.embed(missing))
            except ModelError:  # Recall reports it, and words still catch most repeats.
                return None
            size = len(packed) // len(missing)
            for index, text in enumerate(missing):
                vector = packed[index * size : (index + 1) * size]
                length = math.hypot(*vector) or 1.0
                vectors[text] = self._vectors[text] = array("f", [value / length for value in vector])
            while len(self._vectors) > _KEPT:
                self._vectors.popitem(last=False)
        return [vectors[line] for line in lines]
