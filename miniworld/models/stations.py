"""One back end under watch: which of its models work, and when to try again those that do not."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable

from miniworld.config import Config
from miniworld.models import choice
from miniworld.models.protocol import Installed, LanguageModel, Model, ModelError

#: Asking a stopped server costs nothing, so agents resume within moments of its return.
_SERVER_PAUSES = (0.25, 0.5, 1.0, 2.0)
#: Loading a model that then fails can cost a lot.
_MODEL_PAUSES = (0.5, 2.0, 5.0, 15.0, 30.0, 60.0)
#: A model that has failed is passed over this long, while there is another to use.
_BENCH_SECONDS = 120.0
#: How stale the list of installed models may grow.
_LISTING_SECONDS = 30.0
#: Beyond this many, a server is a catalogue, and a choice from it might cost money.
_MOST_TO_CHOOSE_FROM = 12


class Station:
    def __init__(
        self, backend: LanguageModel, config: Config, on_change: Callable[[], None] = lambda: None
    ) -> None:
        self.backend = backend
        self.installed: list[Installed] = []
        self.up = False
        #: Why it is not up; None before the first check has ended.
        self.problem: ModelError | None = None
        #: What it is doing to come up, such as loading.
        self.activity = ""
        #: Jobs running here, and owners whose prompts it is likely to hold.
        self.busy = 0
        self.owners = 0
        self._config = config
        self._on_change = on_change
        self._prepared: dict[str, Model] = {}
        self._preparing = asyncio.Lock()
        self._benched: dict[str, tuple[float, ModelError]] = {}
        self._failures = 0
        self._listed = 0.0
        self._not_before = 0.0
        self._wake = asyncio.Event()

    @property
    def detour(self) -> ModelError | None:
        """Why the model in use is not the first choice."""
        return self._obstacle(next(iter(self._wanted()), None))

    @property
    def seconds_to_rest(self) -> float:
        """How much longer the server has asked to be left alone."""
        return max(0.0, self._not_before - time.monotonic())

    def rest(self, seconds: float) -> None:
        self._not_before = max(self._not_before, time.monotonic() + seconds)
        self._on_change()

    def model(self, preferred: str | None = None) -> str | None:
        """The best model that is installed and working. A world may prefer one, but none that is remote."""
        usable = [found.name for name in self._wanted(preferred) if (found := self._usable(name))]
        lacking = not all(
            choice.find(name, self.installed) for name in (preferred, self._config.model) if name
        )
        if lacking and time.monotonic() - self._listed > _LISTING_SECONDS:
            self._wake.set()  # It may have been pulled since.
        return next(iter(usable), None)

    def prepared(self, name: str | None) -> Model | None:
        return self._prepared.get(name or "")

    def foreseen(self, preferred: str | None) -> Model | None:
        """The model that a job would get, as far as can be told without loading it."""
        name = None if self.problem else self.model(preferred)
        listed = self._find(name) if name else None
        unloaded = Model(self.backend.kind, listed.name, billions=listed.billions) if listed else None
        return self.prepared(name) or unloaded

    async def prepare(self, name: str) -> Model:
        if name not in self._prepared:
            async with self._preparing:
                if name not in self._prepared:
                    self.report(f"Loading {name.rpartition('/')[2]}")
                    try:
                        self._prepared[name] = await self.backend.prepare(name)
                    finally:
                        self.report("")
        return self._prepared[name]

    def report(self, activity: str) -> None:
        self.activity = activity
        self._on_change()

    def succeeded(self) -> None:
        self._failures = 0

    def failed(self, name: str, error: ModelError) -> None:
        if error.fault == "model":
            self._benched[name] = (time.monotonic() + _BENCH_SECONDS, error)
        if self.up and (error.fault != "model" or not self.model()):
            self._go_down(error)
            self._wake.set()
        self._on_change()

    async def watch(self) -> None:
        """Brings the back end up, and up again after every failure."""
        while True:
            if self.problem:
                await asyncio.sleep(max(self._pause(self.problem), self.seconds_to_rest))
            await self.check()
            while self.up:
                await self._wake.wait()
                self._wake.clear()
                if self.up:
                    await self.look()

    async def look(self) -> bool:
        """Lists the installed models again, and returns whether one would do. It loads nothing."""
        try:
            await self._list()
        except ModelError as error:
            if not self.up:  # Otherwise the next call will find out.
                self.problem = error
            return False
        if not self.up:
            self.problem = None
        return self.model() is not None

    async def _list(self) -> None:
        self._listed = time.monotonic()
        self.installed = await self.backend.installed()

    async def check(self) -> None:
        """One attempt to come up."""
        self._benched.clear()
        if self.problem and self.problem.fault == "server":
            self._prepared.clear()  # It may have restarted, with empty caches.
        try:
            await self._list()
            while not self.up:
                name = self.model()
                if name is None:
                    raise self.why_no_model()
                try:
                    await self.prepare(name)
                    self.up, self.problem = True, None
                except ModelError as error:
                    if error.fault not in ("model", "request"):
                        raise
                    self._benched[name] = (time.monotonic() + _BENCH_SECONDS, error)
        except ModelError as error:
            self._go_down(error)
        self._on_change()

    def _go_down(self, error: ModelError) -> None:
        if self.problem and self.problem.cause != error.cause:
            self._failures = 0
        self.up, self.problem = False, error
        self._failures += 1
        self.rest(error.wait)

    def _pause(self, problem: ModelError) -> float:
        nothing_loads = problem.fault == "server" or (problem.fault == "model" and not self._benched)
        pauses = _SERVER_PAUSES if nothing_loads and self.backend.kind != "embedded" else _MODEL_PAUSES
        return pauses[min(max(self._failures, 1), len(pauses)) - 1]

    def _wanted(self, preferred: str | None = None) -> list[str]:
        """The names to try, best first."""
        if self.backend.kind == "embedded":
            return [model.name for model in self.installed]
        config = self._config
        suitable = [model.name for model in choice.suitable(self.installed)]
        if self.backend.kind == "openai" and len(suitable) > _MOST_TO_CHOOSE_FROM:
            suitable = []
        liked = choice.find(preferred, self.installed)
        names = [liked.name if liked and liked.name in suitable else None]
        if config.model and config.model == config.fallback_model:
            names.append(config.model)  # A model that is its own fallback has no stand-in.
        elif config.model:
            names += [config.model, config.fallback_model, *(suitable if config.llm == "auto" else [])]
        else:
            names += [*suitable[:1], config.fallback_model, *suitable[1:]]
        return [name for name in names if name]

    def _usable(self, name: str) -> Installed | None:
        return None if self._obstacle(name) else self._find(name)

    def _find(self, name: str) -> Installed | None:
        # Many OpenAI servers answer to names that they do not list.
        unlisted = Installed(name) if self.backend.kind == "openai" else None
        return choice.find(name, self.installed) or unlisted

    def _obstacle(self, name: str | None) -> ModelError | None:
        if name is None:
            return None
        found = self._find(name)
        if found is None:
            return choice.missing(self.backend.kind, self.backend.label, name)
        until, error = self._benched.get(found.name, (0.0, None))
        return error if time.monotonic() < until else None

    def why_no_model(self) -> ModelError:
        if detour := self.detour:
            return detour.again()
        if choice.suitable(self.installed):
            cause = f"{self.backend.label} offers {len(self.installed)} models."
            return ModelError(cause, "Choose one: miniworld config model NAME", "model")
        return choice.missing(self.backend.kind, self.backend.label, None)
