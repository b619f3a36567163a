"""Decides which of the waiting requests' tokens go through the network next, and which go together."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Any

#: For more tokens of one request than this, reading is faster than writing.
MOST_WRITTEN = 8
#: A long prompt is read in pieces, so that a cancelled call ends soon and a person's can go ahead of it.
MOST_READ = 256
#: The rows of a writing pass.
MOST_ROWS = 32


@dataclass(eq=False)
class Piece:
    """Tokens that one request wants read."""

    owner: str
    cache: Any
    #: The position of the first.
    start: int
    tokens: list[int]
    #: Whether they are a step of the reply, and not part of the prompt.
    writing: bool
    #: Whether they may share a pass with other requests' tokens.
    shares: bool
    #: The logits that follow the last, or what went wrong.
    result: Any = None


class Batch:
    def __init__(self, run: Callable[[Sequence[Piece]], Sequence[Any]]) -> None:
        """`run` makes one pass, and returns the logits of each piece."""
        #: The owners for whom a person is waiting.
        self.urgent: set[str] = set()
        self._run = run
        self._pieces: list[Piece] = []

    def logits(self, piece: Piece) -> Generator[None, None, Any]:
        """Wait for a pass with this piece in it, yielding to the other requests meanwhile."""
        self._pieces.append(piece)
        try:
            while piece.result is None:
                yield
                # Whoever was in the last pass must first come back with their next token.
                if all(each.result is None for each in self._pieces):
                    self._pass(self._next())
        finally:
            self._pieces.remove(piece)
        if isinstance(piece.result, Exception):
            raise piece.result
        return piece.result

    def _next(self) -> list[Piece]:
        """Take a person's alone. Otherwise read prompts first, so that more replies are written together."""
        waiting = [piece for piece in self._pieces if piece.owner in self.urgent] or self._pieces
        first = min(waiting, key=lambda piece: piece.writing)
        if not first.shares:
            return [first]
        chosen, room = [], MOST_ROWS
        for piece in waiting:
            if piece.shares and len(piece.tokens) <= room:
                chosen.append(piece)
                room -= len(piece.tokens)
        return chosen

    def _pass(self, pieces: list[Piece]) -> None:
        try:
            results = self._run(pieces)
        except Exception as error:  # noqa: BLE001 - each request in the pass raises it
            results = [error] * len(pieces)
        for piece, result in zip(pieces, results, strict=True):
            piece.result = result
