"""`miniworld.open`, the way into a world from Python."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from miniworld.config import Config
from miniworld.errors import UserError
from miniworld.gateways.attach import attachable
from miniworld.minds.policies.own.calling import Answer, PolicyError, PolicyFunction, answer_from
from miniworld.minds.policies.own.observing import Observation
from miniworld.minds.policies.own.playing import Player
from miniworld.runtime import Runtime
from miniworld.storage.playthroughs.places import folder_to_play
from miniworld.world.components.thinker import Thinker


@asynccontextmanager
async def open(
    path: str | os.PathLike[str],
    *,
    llm: str | None = None,
    model: str | None = None,
    host: str | Sequence[str] | None = None,
    seed: int | None = None,
    live: bool = True,
    policies: Mapping[str, PolicyFunction] | None = None,
    playthrough: str | None = None,
    source: bool = False,
) -> AsyncIterator[Runtime]:
    """Opens the world in a folder, and saves it on the way out.

    Whatever is not given comes from the user's settings. With `live=False` agents take turns only in `run`,
    and the clock moves one step for each line. `policies` gives characters, by name, functions of your own.
    A game opens as its main playthrough or the one named, or with `source` as its own files.
    """
    config = Config.load({"llm": llm, "model": model, "host": host, "seed": seed})
    # Nothing awaits a live turn, so a policy that fails there ends the caller's block, as a timeout would.
    block, failures = asyncio.timeout(None), list[PolicyError]()

    def stop(failure: PolicyError) -> None:
        failures.append(failure)
        if live:
            with suppress(RuntimeError):  # The block is ending already.
                block.reschedule(0)

    runtime = Runtime(
        folder_to_play(Path(path).expanduser().absolute(), playthrough, source=source), config, live=live
    )
    try:
        async with runtime, attachable(runtime), block:
            for name, function in (policies or {}).items():
                _give(runtime, name, function, stop)
            yield runtime
    except TimeoutError:
        if not block.expired():
            raise
        raise failures[0] from failures[0].__cause__


def _give(runtime: Runtime, name: str, function: PolicyFunction, stop: Callable[[PolicyError], None]) -> None:
    character = runtime.character(name)
    if not callable(function):
        raise UserError(f"The policy for {name} is {function!r}. Give the function itself, without brackets.")
    if not Thinker(character).uses_model:
        raise UserError(f"{character.name} takes no turns. To have a policy, they need `mind: agent`.")
    label = getattr(function, "__name__", type(function).__name__)

    async def ask(seen: Observation) -> Answer:
        try:
            return await answer_from(function, seen, label, runtime.hub.config.timeout)
        except PolicyError as failure:
            stop(failure)
            raise

    runtime.residents.taker.means.own[character.id] = Player(ask)
