"""Steers a call into its own slot on an Ollama before 0.30, by keeping the others busy. `slots` says why."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import AsyncGenerator

from miniworld.models.ollama.api import Api, Call, Chunk
from miniworld.models.ollama.slots import Slot, Slots

#: A reply that the model cannot end early, to keep a slot busy with.
_ENDLESS = {"type": "string", "pattern": "^[a-z ]+~{9}$"}
_HOLD_TOKENS = 256
#: Busy slots get one token for each batch of a newcomer's prompt. After this many it has not been let in.
_CROWDED_TOKENS = 12
_CROWDED_SECONDS = 0.5


class Seating:
    def __init__(self, api: Api) -> None:
        self.slots: Slots[Call] = Slots()
        #: The owners whose slots are busy with a reply, and so need no holding.
        self.answering: set[str] = set()
        self._api = api
        self._lock = asyncio.Lock()

    async def begin(
        self, stream: AsyncGenerator[Chunk], owner: str, text: str, call: Call
    ) -> tuple[Chunk, int]:
        """Starts the call in the right slot. Returns its first chunk, and the characters thought cached."""
        async with self._lock:
            if held := self.slots.to_hold(owner, text):
                first, crowded = await self._begin_past(held, stream)
                return first, self.slots.seat(owner, text, call, held, crowded)
            expected = self.slots.seat(owner, text, call, [], crowded=False)
        # Outside the lock, or calls that once had to queue for it would go one at a time ever after.
        return await anext(stream), expected

    async def _begin_past(self, held: list[Slot[Call]], stream: AsyncGenerator[Chunk]) -> tuple[Chunk, bool]:
        """Returns the first chunk, and whether it had to wait for one of these slots."""
        sent = asyncio.Event()
        holders: list[asyncio.Task[None]] = []
        try:
            for slot in held:
                if slot.owner not in self.answering and not any(h.done() for h in holders):
                    holding = asyncio.Event()
                    holders.append(asyncio.create_task(self._hold(slot, holding, sent)))
                    await holding.wait()
            sent.set()
            return await anext(stream), any(holder.done() for holder in holders)
        finally:
            for holder in holders:
                holder.cancel()
            await asyncio.gather(*holders, return_exceptions=True)

    async def _hold(self, slot: Slot[Call], holding: asyncio.Event, sent: asyncio.Event) -> None:
        """Keeps a slot busy with its own cached prompt, until it is clear that the newcomer must wait."""
        options = {**slot.call["options"], "num_predict": _HOLD_TOKENS, "temperature": 0}
        options.pop("stop", None)
        call = slot.call | {"options": options, "format": _ENDLESS, "logprobs": False, "top_logprobs": 0}
        tokens, since = 0, time.monotonic()
        try:
            async with contextlib.aclosing(self._api.stream(call)) as stream:
                async for _ in stream:
                    holding.set()
                    if not sent.is_set():
                        since = time.monotonic()
                        continue
                    tokens += 1
                    if tokens > _CROWDED_TOKENS and time.monotonic() - since > _CROWDED_SECONDS:
                        return
        finally:
            holding.set()
