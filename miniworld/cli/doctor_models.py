"""The doctor's checks of the language model and the embedder."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from miniworld.config import Config
from miniworld.models import choice, download
from miniworld.models.embedded.backend import EmbeddedModel, embedded_name
from miniworld.models.pool import NO_HOST, servers
from miniworld.models.protocol import ChatMessage, ModelCall, ModelError
from miniworld.models.stations import Station

#: Slower than this, a line of speech takes longer than most people will wait.
_SLOW_TOKENS_PER_SECOND = 3
_MOST_SLOTS_ADVISED = 8
_TRIAL = ModelCall((ChatMessage("user", "Describe a garden in autumn, in three sentences."),), max_tokens=24)

Verdict = Literal["ok", "note", "fault"]


class Finding(NamedTuple):
    verdict: Verdict
    text: str
    remedy: str = ""


def _finding(verdict: Verdict, error: ModelError) -> Finding:
    return Finding(verdict, error.cause, error.remedy)


async def check_language_model(config: Config, agents: int) -> AsyncIterator[Finding]:
    if config.llm == "off":
        yield Finding(
            "note", "The language model is off, so agents rest.", "Turn it on: miniworld config llm auto"
        )
        return
    served = False
    backends = [] if config.llm == "embedded" else await servers(config)
    if config.llm == "openai" and not backends:
        yield _finding("fault", NO_HOST)
    for backend in backends:
        station = Station(backend, config)
        try:
            await station.check()
            served |= station.up
            # `auto` can do without Ollama, unless the user has said that there is one.
            optional = config.llm == "auto" and not config.host
            async for finding in _check_server(station, config, -(-agents // len(backends)), optional):
                yield finding
        finally:
            await backend.close()
    if config.llm in ("auto", "embedded") and not served:
        async for finding in _check_embedded(config):
            yield finding


async def _check_server(
    station: Station, config: Config, agents: int, optional: bool
) -> AsyncIterator[Finding]:
    from miniworld.models.connections import is_loopback
    from miniworld.models.ollama.server import OllamaServer, too_few_slots
    from miniworld.models.openai_server import OpenAIServer

    backend, name = station.backend, station.model()
    if station.problem or name is None:
        yield _finding("note" if optional else "fault", station.problem or station.why_no_model())
        return
    if station.detour:
        yield _finding("fault", station.detour)
    keyed = backend.url if isinstance(backend, OpenAIServer) and config.api_key else ""
    if keyed.startswith("http:") and not is_loopback(keyed):
        yield Finding("note", f"{backend.label} gets your API key unencrypted.", "Use an https:// address.")
    trial = await _try(station, name, config)
    yield trial
    if not isinstance(backend, OllamaServer) or trial.verdict == "fault":
        return
    if config.fallback_model and not choice.find(config.fallback_model, station.installed):
        yield _finding("fault", choice.missing("ollama", backend.label, config.fallback_model))
    if agents > 1:
        wanted = min(agents, _MOST_SLOTS_ADVISED)
        try:
            slots = await backend.count_slots(name, wanted)
        except ModelError as error:
            yield _finding("fault", error)
            return
        enough = Finding("ok", f"It has room for the prompts of {wanted} agents.")
        yield Finding("note", *too_few_slots(slots, agents)) if slots < wanted else enough


async def _check_embedded(config: Config) -> AsyncIterator[Finding]:
    name = embedded_name(config)
    if download.is_hub_name(name) and not download.on_disk(name):
        try:
            size = download.size_in_words(await asyncio.to_thread(download.size_to_fetch, name))
        except ModelError as error:
            yield _finding("fault", error)
        else:
            yield Finding("note", f"The embedded model, {name}, will be downloaded on first use ({size}).")
        return
    station = Station(EmbeddedModel(config), config)
    try:
        await station.check()
        yield _finding("fault", station.problem) if station.problem else await _try(station, name, config)
    finally:
        await station.backend.close()


async def _try(station: Station, name: str, config: Config) -> Finding:
    backend, started = station.backend, time.monotonic()
    try:
        async with asyncio.timeout(config.timeout):
            reply = await backend.complete(name, _TRIAL, "")
    except TimeoutError:
        return Finding("fault", f"{name} gave no reply within {config.timeout:g} s.", _smaller(station))
    except ModelError as error:
        return _finding("fault", error)
    if not reply.text.strip():
        return Finding("fault", f"{backend.label}: {name} gave an empty reply.", "Choose another model.")
    rate = reply.output_tokens / (reply.decode_seconds or time.monotonic() - started or 1)
    where = f" on {backend.running_on}" if isinstance(backend, EmbeddedModel) else ""
    text = f"{backend.label}: {name} writes {rate:.0f} tokens a second{where}."
    return Finding("note", text, _smaller(station)) if rate < _SLOW_TOKENS_PER_SECOND else Finding("ok", text)


def _smaller(station: Station) -> str:
    setting = "embedded_model" if station.backend.kind == "embedded" else "model"
    return f"A smaller model would be livelier: miniworld config {setting} NAME"


async def check_embedder(config: Config) -> AsyncIterator[Finding]:
    from miniworld.models.embedders.backends import LocalEmbedder, choose_embedder

    embedder = choose_embedder(config)
    if embedder is None:
        remedy = "Turn it on: miniworld config embedder default"
        yield Finding("note", "The embedder is off, so recall finds words but not meaning.", remedy)
        return
    name = embedder.name
    if isinstance(embedder, LocalEmbedder) and download.is_hub_name(name) and not download.on_disk(name):
        yield Finding("note", f"The embedder, {name}, will be downloaded on first use.")
    else:
        try:
            await embedder.embed(["A garden in autumn."])
            yield Finding("ok", f"The embedder, {name}, works.")
        except ModelError as error:
            yield _finding("fault", error)
        finally:
            await embedder.close()
    if config.chroma_url:
        yield await _check_chroma(config.chroma_url)


async def _check_chroma(address: str) -> Finding:
    import httpx

    from miniworld.models import connections

    url = (
        address if "://" in address else f"http://{address}{'' if urlsplit(f'//{address}').port else ':8000'}"
    )
    label = f"Chroma at {connections.place(url)}"
    remedy = "Start it, or keep the index in the vault: miniworld config chroma_url default"
    try:
        async with httpx.AsyncClient(**connections.client_options(url, connections.LIST_SECONDS)) as client:
            (await client.get(f"{url}/api/v2/heartbeat")).raise_for_status()
    except httpx.HTTPError:
        return Finding("fault", f"{label} is not answering.", remedy)
    return Finding("ok", f"{label} answers.")
