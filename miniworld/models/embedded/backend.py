"""The model that needs no server: `transformers`, in a worker process."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from miniworld.config import Config
from miniworld.models.download import CHOOSE_ANOTHER, fetch, is_hub_name
from miniworld.models.drafts import answered
from miniworld.models.embedded.batch import MOST_ROWS
from miniworld.models.embedded.larger import REPLIES_MEASURED, Speed, shows_speed, speed_of
from miniworld.models.protocol import (
    AMPLE_CONTEXT,
    Completion,
    Installed,
    Kind,
    Model,
    ModelCall,
    ModelError,
    OnText,
)
from miniworld.worker import Worker, WorkerDied, WorkerError

#: Until MemoryBudget says otherwise.
DEFAULT_CACHE_BYTES = 512 * 2**20
#: A CPU gains little from more calls at once, and each holds a prompt's cache. A GPU fills a writing pass.
_MOST_ON_A_CPU = 8
_ENVIRONMENT = {"HF_HUB_DISABLE_TELEMETRY": "1", "TOKENIZERS_PARALLELISM": "false"}


def embedded_name(config: Config) -> str:
    """`model` usually names a server's model, so it counts here only where it cannot mean that."""
    if config.llm == "embedded" and config.model:
        is_hub_name = "/" in config.model and ":" not in config.model
        if config.source("model") == "flag" or is_hub_name or Path(config.model).is_absolute():
            return config.model
    return config.embedded_model


class EmbeddedModel:
    kind: Kind = "embedded"
    label = "The embedded model"

    def __init__(self, config: Config, on_progress: Callable[[str], None] = lambda text: None) -> None:
        self.cache_budget = DEFAULT_CACHE_BYTES
        self.cache_bytes = 0
        #: The device and number format, once loaded.
        self.running_on = ""
        #: Its first replies that were long enough to time.
        self.timed: list[Completion] = []
        self._billions = 1.0
        self._config = config
        self._name = embedded_name(config)
        self._on_progress = on_progress
        self._evicted: dict[str, int] = {}
        self._worker = Worker("miniworld.models.embedded.generator:Generator", env=_ENVIRONMENT)
        self._loaded_in: int | None = None
        self._calls_begun = self._calls_in_hand = 0

    @property
    def pid(self) -> int | None:
        return self._worker.pid

    @property
    def most_together(self) -> int:
        """How many calls it takes at once, however high `parallel` is."""
        return MOST_ROWS if self.running_on.startswith(("cuda", "mps")) else _MOST_ON_A_CPU

    @property
    def speed(self) -> Speed | None:
        return speed_of(self.timed, self._billions, self.running_on) if self.timed else None

    async def installed(self) -> list[Installed]:
        return [Installed(self._name)]

    async def prepare(self, name: str) -> Model:
        config = self._config
        if not is_hub_name(name):
            fetch(name, self._on_progress)  # A wrong folder is not worth importing torch for.
        # Its cache grows only as prompts do, so unused context costs nothing.
        context, thinking = config.context_tokens or AMPLE_CONTEXT, config.think_tokens * config.thinks
        try:
            loaded: tuple[Model, str] = await self._call(
                "load", name, config.device, context, thinking, on_report=self._on_progress
            )
        except ModelError:
            await self._worker.close()  # Half a gigabyte of torch is no use without a model.
            raise
        model, self.running_on = loaded
        self._loaded_in, self._billions = self._worker.pid, model.billions or 1.0
        return model

    async def complete(
        self, name: str, request: ModelCall, owner: str, on_text: OnText | None = None
    ) -> Completion:
        if self._worker.pid is None or self._worker.pid != self._loaded_in:
            raise _stopped("it was ended from outside")

        # Only a call that has the model to itself shows its speed.
        alone = not self._calls_in_hand
        self._calls_in_hand += 1
        self._calls_begun = number = self._calls_begun + 1
        try:
            result: tuple[Completion, int, bool] = await self._call(
                "complete", request, owner, self.cache_budget, on_report=on_text or (lambda text: None)
            )
        finally:
            self._calls_in_hand -= 1
        reply, self.cache_bytes, was_evicted = result
        self._evicted[owner] = self._evicted.get(owner, 0) + 1 if was_evicted else 0
        if (
            alone
            and number == self._calls_begun
            and len(self.timed) < REPLIES_MEASURED
            and shows_speed(reply)
        ):
            self.timed.append(reply)
        return answered(request, reply)

    def hurry(self, owner: str) -> None:
        """Put this owner's call, which is under way, ahead of the rest of its batch."""
        if self._worker.pid == self._loaded_in:
            self._worker.tell("hurry", owner)

    def keeps_prompt(self, name: str, owner: str) -> bool:
        return self._evicted.get(owner, 0) < 2

    def cache_note(self, name: str) -> str:
        return ""

    async def close(self) -> None:
        await self._worker.close()
        self.cache_bytes = 0

    async def _call(self, method: str, *args: object, on_report: Callable[[Any], None]) -> Any:
        try:
            result = await self._worker.call(method, *args, on_report=on_report)
        except WorkerDied as error:
            self.cache_bytes = 0
            raise _stopped(str(error)) from error
        except WorkerError as error:
            words = str(error).strip().partition("\n")[0][:240].rstrip(".")
            raise ModelError(f"{self._name} failed: {words}.", CHOOSE_ANOTHER, "model") from error
        if isinstance(result, ModelError):
            raise result
        return result


def _stopped(why: str) -> ModelError:
    return ModelError(f"The embedded model stopped ({why}).", "It will be started again.", "server")
