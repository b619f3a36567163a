"""Keeps every answer of a model or a Python policy, so that a run can be played again without asking."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from pathlib import Path

from miniworld.evaluation.design.reading import digest
from miniworld.evaluation.records import Log, Row
from miniworld.models.protocol import Completion, ModelCall

REPLIES = "replies.jsonl"


class Tape:
    def __init__(self, folder: Path, earlier: list[Row], slots: asyncio.Semaphore) -> None:
        """`slots` bounds the model calls of all the runs that go side by side."""
        self.log = Log(folder / REPLIES)
        self._slots = slots
        self._kept = {row["asked"] for row in self.log.rows}
        self._by_question = {row["asked"]: row["answer"] for row in (*earlier, *self.log.rows)}
        self._by_seed = {
            row["seed"]: row["answer"] for row in (*earlier, *self.log.rows) if row["seed"] is not None
        }
        #: Whether the turns being taken have been taken before.
        self.retracing = False

    async def answer(self, question: str, ask: Callable[[], Awaitable[Row]], seed: int | None = None) -> Row:
        asked = digest(question)
        answer = self._by_question.get(asked)
        if answer is None and self.retracing and seed is not None:
            # A prompt's length follows what the server was seen to cache, which a replay does not see.
            answer = self._by_seed.get(seed)
        if answer is None:
            answer = await ask()
        if asked not in self._kept:
            self._kept.add(asked)
            self.log.add({"asked": asked, "seed": seed, "answer": answer})
        return answer

    async def complete(self, request: ModelCall, call: Callable[[], Awaitable[Completion]]) -> Completion:
        async def ask() -> Row:
            async with self._slots:
                return asdict(await call())

        return Completion(**await self.answer(repr(request), ask, request.seed))
