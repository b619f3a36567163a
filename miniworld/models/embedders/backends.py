"""Turns texts into vectors, by sentence-transformers in a worker process or by Ollama."""

from __future__ import annotations

from array import array
from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from miniworld.config import Config
from miniworld.models.protocol import ModelError
from miniworld.worker import Worker, WorkerError

if TYPE_CHECKING:
    import ollama

CHOOSE_ANOTHER = "Choose another: miniworld config embedder NAME"
_OLLAMA = "ollama:"
# Some models were trained with a label before each query and each document, and do poorly without.
_LABELS = {
    "embeddinggemma": ("task: search result | query: ", "title: none | text: "),
    "nomic-embed": ("search_query: ", "search_document: "),
    "e5-": ("query: ", "passage: "),
}


class Embedder(Protocol):
    """Every failure is a `ModelError`."""

    name: str

    async def embed(self, texts: Sequence[str], *, query: bool = False) -> bytes:
        """The vectors one after another, as 32-bit floats. The first call loads the model."""

    async def close(self) -> None: ...


def choose_embedder(config: Config) -> Embedder | None:
    name = config.embedder
    if name.lower() == "off":
        return None
    if name.lower().startswith(_OLLAMA):
        host = config.host[0] if config.host else None
        return OllamaEmbedder(name[len(_OLLAMA) :], host, config.timeout)
    return LocalEmbedder(name, config.device)


def label_for(model: str, query: bool) -> str:
    labels = next((pair for family, pair in _LABELS.items() if family in model.lower()), ("", ""))
    return labels[0 if query else 1]


class LocalEmbedder:
    def __init__(self, name: str, device: str) -> None:
        self.name = name
        self.worker = Worker("miniworld.models.embedders.encoder:Encoder", name, device)

    async def embed(self, texts: Sequence[str], *, query: bool = False) -> bytes:
        packed: bytes = await self.call("embed", list(texts), query)
        return packed

    async def tag(self, lines: list[list[str]]) -> Any:
        """Give what `Tagger.tag` does. Only the default embedder fits the tagger's weights."""
        return await self.call("tag", lines)

    async def call(self, method: str, *args: object) -> Any:
        try:
            return await self.worker.call(method, *args)
        except WorkerError as error:
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise ModelError(f"The embedder {self.name} failed: {cause}.", CHOOSE_ANOTHER, "model") from error

    async def close(self) -> None:
        await self.worker.close()


class NameEmbedder:
    """The default embedder as it sees names: a spade is like a shovel, and a hammer is not."""

    def __init__(self, plain: LocalEmbedder) -> None:
        self.name, self._plain = plain.name, plain

    async def embed(self, texts: Sequence[str], *, query: bool = False) -> bytes:
        packed: bytes = await self._plain.call("embed_names", list(texts))
        return packed

    async def close(self) -> None:
        """Leave the worker to the plain embedder, which owns it."""


class OllamaEmbedder:
    def __init__(self, model: str, host: str | None, timeout: float) -> None:
        self.name = _OLLAMA + model
        self._model = model
        self._host = host
        self._timeout = timeout
        self._client: ollama.AsyncClient | None = None

    async def embed(self, texts: Sequence[str], *, query: bool = False) -> bytes:
        import httpx
        import ollama

        from miniworld.models.ollama.client import address, connect

        self._client = self._client or connect(self._host, self._timeout)
        label = label_for(self._model, query)
        try:
            reply = await self._client.embed(self._model, [label + text for text in texts], truncate=True)
        except ollama.ResponseError as error:
            if error.status_code == 404:
                raise ModelError(f"Ollama lacks {self._model}.", f"Run: ollama pull {self._model}") from error
            cause = f"Ollama cannot embed with {self._model}: {error.error.rstrip('.')}."
            raise ModelError(cause, CHOOSE_ANOTHER, "model") from error
        except (ConnectionError, httpx.HTTPError, ValueError) as error:
            cause = f"Ollama does not answer at {address(self._host)}."
            raise ModelError(cause, "Start it: ollama serve", "server") from error
        sizes = {len(vector) for vector in reply.embeddings}
        if len(reply.embeddings) != len(texts) or len(sizes) != 1 or 0 in sizes:
            raise ModelError(f"{self._model} gave no usable vectors.", CHOOSE_ANOTHER, "model")
        return b"".join(array("f", vector).tobytes() for vector in reply.embeddings)

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            close: Callable[[], Awaitable[None]] = client.close
            await close()
