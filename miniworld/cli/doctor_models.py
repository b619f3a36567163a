"""The doctor's checks of the language model and the embedder."""

from __future__ import annotations

import asyncio
import contextlib
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from miniworld.bundled import install_world
from miniworld.config import Config
from miniworld.models import choice, download
from miniworld.models.embedded import larger
from miniworld.models.embedded.backend import EmbeddedModel, embedded_name
from miniworld.models.pool import NO_HOST, servers
from miniworld.models.protocol import LanguageModel, ModelError
from miniworld.models.stations import Station
from miniworld.runtime import Runtime

#: Slower than this, a line of speech takes longer than most people will wait.
_SLOW_TOKENS_PER_SECOND = 3
_MOST_SLOTS_ADVISED = 8
#: In the starter world.
_RESIDENT, _WAY_TO_HER = "Eliza", "north"
#: A small model loses a turn now and then, which is no fault in the set-up.
_MOST_TURNS = 3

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
        # `auto` can do without Ollama, unless the user has said that there is one.
        optional = config.llm == "auto" and not config.host
        async with _scratch_world(config, backend) as (runtime, station):
            served |= station.up
            async for finding in _check_server(runtime, station, -(-agents // len(backends)), optional):
                yield finding
    if config.llm in ("auto", "embedded") and not served:
        async for finding in _check_embedded(config):
            yield finding


@contextlib.asynccontextmanager
async def _scratch_world(config: Config, backend: LanguageModel) -> AsyncIterator[tuple[Runtime, Station]]:
    """Opens a copy of the starter world that thinks with this back end, and tries to load its model."""
    with tempfile.TemporaryDirectory(prefix="miniworld-doctor-", ignore_cleanup_errors=True) as folder:
        install_world("starter", Path(folder))
        # The embedder might be downloaded, and a Chroma server would be written to.
        async with Runtime(Path(folder), config.but(embedder="off", chroma_url=None), live=False) as runtime:
            await runtime.shoggoth.reconnect([backend])
            with contextlib.suppress(ModelError):  # The station keeps it as its problem.
                await runtime.shoggoth.warm_up()
            (station,) = runtime.shoggoth.pool.stations
            station.problem = station.problem or runtime.shoggoth.problem
            yield runtime, station


async def _check_server(
    runtime: Runtime, station: Station, agents: int, optional: bool
) -> AsyncIterator[Finding]:
    from miniworld.models.connections import is_loopback
    from miniworld.models.ollama.server import OllamaServer, too_few_slots
    from miniworld.models.openai.server import OpenAIServer

    backend, name, config = station.backend, station.model(), runtime.hub.config
    if station.problem or name is None:
        yield _finding("note" if optional else "fault", station.problem or station.why_no_model())
        return
    keyed = backend.url if isinstance(backend, OpenAIServer | OllamaServer) and backend.key else ""
    if keyed.startswith("http:") and not is_loopback(keyed):
        yield Finding("note", f"{backend.label} gets your API key unencrypted.", "Use an https:// address.")
    for finding in await _take_a_turn(runtime, station):
        yield finding
    if not isinstance(backend, OllamaServer) or not station.up or station.model() != name:
        return
    if config.fallback_model and not choice.find(config.fallback_model, station.installed):
        yield _finding("fault", choice.missing("ollama", backend.label, config.fallback_model))
    if agents > 1 and backend.slots(name):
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
    async with _scratch_world(config, EmbeddedModel(config)) as (runtime, station):
        problem = station.problem
        for finding in [_finding("fault", problem)] if problem else await _take_a_turn(runtime, station):
            yield finding
        if isinstance(station.backend, EmbeddedModel) and (speed := station.backend.speed):
            larger.save_speed(speed)
            if offer := await runtime.shoggoth.larger_model([station]):
                remedy = f"To take it: miniworld config embedded_model {larger.LARGER}"
                yield Finding("note", offer.text, remedy)


async def _take_a_turn(runtime: Runtime, station: Station) -> list[Finding]:
    """Greets a resident and has her answer, by the very route that play takes."""
    backend, player, resident = station.backend, runtime.session(), runtime.character(_RESIDENT)
    await player.send(_WAY_TO_HER)
    for _ in range(_MOST_TURNS):
        await player.send(f"say Hello, {_RESIDENT}. How is the garden?")
        try:
            record = await runtime.residents.taker.take(resident)
        except ModelError as error:
            return [_finding("fault", error)]
        if record and record.ok and record.attempts:
            break
    else:
        if mishap := runtime.shoggoth.mishap:
            return [Finding("fault", mishap.cause, mishap.remedy or "Choose another model.")]
        why = (record.error or record.output) if record else ""
        cause = f"{backend.label}: {station.model()} made no move in {_MOST_TURNS} turns. {why}".strip()
        return [Finding("fault", cause, "Choose another model.")]
    reply = record.attempts[-1].reply
    rate = reply.output_tokens / (reply.decode_seconds or reply.seconds or 1)
    where = f" on {backend.running_on}" if isinstance(backend, EmbeddedModel) else ""
    speed = f"{backend.label}: {reply.model} writes {rate:.0f} tokens a second{where}."
    findings = [_finding("fault", station.detour)] if station.detour else []
    findings.append(
        Finding("note", speed, _smaller(station)) if rate < _SLOW_TOKENS_PER_SECOND else Finding("ok", speed)
    )
    if model := station.prepared(reply.model):
        findings.append(Finding("ok", f"It runs with {model.summary}."))
    return [*findings, Finding("ok", f"It took a turn in {record.seconds:.1f} s: {record.command[:160]}")]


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


def check_reader(config: Config) -> Finding:
    from miniworld.models.reader.client import RANKER

    name, remedy = config.reader, "miniworld config reader default"
    if "off" in (name.lower(), config.embedder.lower()):
        cause = "The reader is off, so residents invent answers to what they do not know."
        return Finding("note", cause, f"It needs the embedder, and: {remedy}")
    if download.on_disk(name) and download.on_disk(RANKER):
        return Finding("ok", f"The reader, {name}, is downloaded.")
    if download.is_hub_name(name) or download.on_disk(name):
        return Finding("note", f"The reader, {name}, will be downloaded on first use.")
    return Finding("fault", f"The reader, {name}, is neither a hub name nor a model's folder.", remedy)
