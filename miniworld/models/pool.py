"""The back ends that the settings ask for."""

from __future__ import annotations

import asyncio
import importlib
import os
from collections.abc import Callable, Sequence

from miniworld.config import Config
from miniworld.models.embedded.backend import EmbeddedModel
from miniworld.models.protocol import LanguageModel, ModelError
from miniworld.models.stations import Station

#: While `auto` has no working model, it looks this often for an Ollama that has been started since.
_LOOK_AGAIN_SECONDS = 3.0

OFF = ModelError("The language model is off, so agents rest.", "Turn it on: @llm-config llm auto", "server")
NO_HOST = ModelError("No server is named.", "Name one: miniworld config host URL", "server")


async def servers(config: Config) -> list[LanguageModel]:
    """A back end for each host. It contacts none of them."""
    # The clients take a good part of a second to import, which the screen should not wait for.
    module = "openai.server" if config.llm == "openai" else "ollama.server"
    await asyncio.to_thread(importlib.import_module, f"miniworld.models.{module}")
    if config.llm == "openai":
        from miniworld.models.openai.server import OpenAIServer

        hosts = config.host or Config.host.parse(os.environ.get("OPENAI_BASE_URL"), "$OPENAI_BASE_URL: ")
        return [OpenAIServer(host, config) for host in hosts]
    from miniworld.models.ollama.server import OllamaServer

    return [OllamaServer(host, config) for host in config.host or (None,)]


class Pool:
    def __init__(
        self, config: Config, on_change: Callable[[], None], backends: Sequence[LanguageModel] = ()
    ) -> None:
        """`backends` replaces those of the settings."""
        self._config = config
        self._on_change = on_change
        self._given = bool(backends)
        self.stations = [Station(backend, config, on_change) for backend in backends]
        #: The Ollama servers that `auto` could not use.
        self.passed_over: list[Station] = []
        self._choosing = not backends
        self._refusal = OFF if config.llm == "off" and not backends else None
        self._task: asyncio.Task[None] | None = None

    @property
    def started(self) -> bool:
        return self._task is not None

    @property
    def working(self) -> list[Station]:
        return [station for station in self.stations if station.up]

    @property
    def problem(self) -> ModelError | None:
        """Why no model can be used; None if one can, or may yet when it has loaded."""
        if self._refusal or self._choosing:
            return self._refusal
        problems = [station.problem for station in self.stations]
        return problems[0] if all(problems) else None

    @property
    def embedded(self) -> EmbeddedModel | None:
        return next((s.backend for s in self.stations if isinstance(s.backend, EmbeddedModel)), None)

    def start(self) -> None:
        if self._task is None and not self._refusal:
            self._task = asyncio.create_task(self._run(), name="models")

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])
        for station in (*self.stations, *self.passed_over):
            station.up = False
            await station.backend.close()

    async def _run(self) -> None:
        try:
            if not self._given:
                await self._choose()
            await asyncio.gather(*(station.watch() for station in self.stations))
        except Exception as error:  # noqa: BLE001 - jobs wait on this task, and must not wait for ever
            unforeseen = ModelError(
                f"The model could not be set up: {error}", "Run: miniworld doctor", "server"
            )
            self._refusal = error if isinstance(error, ModelError) else unforeseen
            for station in self.stations:
                station.up = False
            self._on_change()

    async def _choose(self) -> None:
        config = self._config
        if config.llm != "embedded":
            self.stations = [Station(backend, config, self._on_change) for backend in await servers(config)]
            if not self.stations:
                raise NO_HOST
        if config.llm == "embedded" or (config.llm == "auto" and not await _any_usable(self.stations)):
            self.passed_over = self.stations
            embedded = Station(
                EmbeddedModel(config, lambda text: embedded.report(text)), config, self._on_change
            )
            self.stations = [embedded]
        self._choosing = False
        if self.passed_over:
            await self._until_ollama_is_needed(self.stations[0])

    async def _until_ollama_is_needed(self, embedded: Station) -> None:
        """Stays with the embedded model unless it fails and an Ollama has appeared."""
        watching = asyncio.create_task(embedded.watch())
        try:
            while not (embedded.problem and await _any_usable(self.passed_over)):
                if (await asyncio.wait([watching], timeout=_LOOK_AGAIN_SECONDS))[0]:
                    watching.result()
        finally:
            watching.cancel()
        await embedded.backend.close()
        self.stations, self.passed_over = self.passed_over, []


async def _any_usable(stations: list[Station]) -> bool:
    return any(await asyncio.gather(*(station.look() for station in stations)))


async def survey(config: Config) -> list[Station]:
    """What a pool would find, those that it would use first. Their connections are closed again."""
    backends = [] if config.llm in ("off", "embedded") else await servers(config)
    stations = [Station(backend, config) for backend in backends]
    try:
        if not await _any_usable(stations) and config.llm in ("auto", "embedded"):
            stations.insert(0, Station(EmbeddedModel(config), config))
            await stations[0].look()
    finally:
        for backend in backends:
            await backend.close()
    return stations
