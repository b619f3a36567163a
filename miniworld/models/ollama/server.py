"""One Ollama server."""

from __future__ import annotations

import asyncio
import contextlib

from miniworld.config import Config
from miniworld.models import connections
from miniworld.models.choice import billions_in, named_for_chat
from miniworld.models.drafts import StreamedText
from miniworld.models.ollama.api import Api, Call, Listed
from miniworld.models.ollama.client import address
from miniworld.models.ollama.model import OllamaModel
from miniworld.models.ollama.slots import Slots
from miniworld.models.protocol import (
    ChatMessage,
    Completion,
    Installed,
    Kind,
    Model,
    ModelCall,
    ModelError,
    OnText,
)


class OllamaServer:
    kind: Kind = "ollama"

    def __init__(self, host: str | None, config: Config) -> None:
        self.url = address(host)
        self._api = Api(self.url, config.timeout, in_bulk=config.parallel > 1)
        self.label, self.key = self._api.label, self._api.key
        self._config = config
        self._loaded: dict[str, OllamaModel] = {}
        self._remote: set[str] = set()
        #: By name and digest, for a server whose listing leaves them out.
        self._capabilities: dict[tuple[str, str | None], list[str] | None] = {}

    async def installed(self) -> list[Installed]:
        entries = [entry for entry in await self._api.listed() if entry.model]
        # Ollama itself sends a name with one of these endings to its cloud.
        self._remote = {e.model for e in entries if e.remote_host or e.model.endswith((":cloud", "-cloud"))}
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(connections.LIST_SECONDS):
                await asyncio.gather(*map(self._ask_capabilities, entries))
        return [self._installed(entry) for entry in entries]

    async def prepare(self, name: str) -> Model:
        shown = await self._api.show(name)
        if "completion" not in (shown.capabilities or ["completion"]):
            remedy = "Choose one: miniworld config model NAME"
            raise ModelError(f"{name} is not a chat model.", remedy, "model")
        remote = name in self._remote or bool(shown.remote_host)
        served = OllamaModel(self._api, name, shown, self._config, remote=remote)
        model = await served.prepare()
        self._loaded[name] = served
        return model

    async def complete(
        self, name: str, request: ModelCall, owner: str, on_text: OnText | None = None
    ) -> Completion:
        return await self._loaded[name].complete(request, owner, on_text)

    def keeps_prompt(self, name: str, owner: str) -> bool:
        slots = self.slots(name)
        return slots is None or slots.keeps(owner)

    def cache_note(self, name: str) -> str:
        slots = self.slots(name)
        if slots is None or not slots.owners:
            return ""
        if slots.full and slots.owners > len(slots.slots):
            return " ".join(too_few_slots(len(slots.slots), slots.owners))
        return f"Prompts found in the server's cache: {slots.hits:,}; read again: {slots.misses:,}"

    def slots(self, name: str) -> Slots[Call] | None:
        """What we believe the server has cached; None if it keeps prompts without our help."""
        seating = self._loaded[name].seating if name in self._loaded else None
        return seating.slots if seating else None

    async def count_slots(self, name: str, most: int) -> int:
        """How many prompts the server can keep for this model, counting no further than `most`."""
        slots = self.slots(name)
        if slots is None:
            return most
        for number in range(most):
            if not slots.full:
                request = ModelCall((ChatMessage("user", f"{number} "),), max_tokens=1)
                await self._loaded[name].send(request, StreamedText(request), str(number))
        return len(slots.slots)

    async def close(self) -> None:
        await self._api.close()

    async def _ask_capabilities(self, entry: Listed) -> None:
        key = (entry.model, entry.digest)
        if not (entry.capabilities or key in self._capabilities or entry.model in self._remote):
            with contextlib.suppress(ModelError):  # One damaged model must not hide the others.
                self._capabilities[key] = (await self._api.show(entry.model)).capabilities

    def _installed(self, entry: Listed) -> Installed:
        abilities = entry.capabilities or self._capabilities.get((entry.model, entry.digest))
        return Installed(
            entry.model,
            billions_in(entry.details.parameter_size) or billions_in(entry.model),
            entry.size or None,
            chat="completion" in abilities
            if abilities
            else named_for_chat(f"{entry.details.family} {entry.model}"),
            remote=entry.model in self._remote,
        )


def too_few_slots(slots: int, agents: int) -> tuple[str, str]:
    """The cause of slow turns, and its remedy."""
    return (
        f"It keeps {slots} prompt{'s' * (slots != 1)} for {agents} agents, which makes turns slower.",
        f"Update Ollama or, if it has the memory, restart it with OLLAMA_NUM_PARALLEL={min(agents, 8)}.",
    )
