"""`miniworld.open`, the way into a world from Python."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from miniworld.config import Config
from miniworld.gateways.attach import attachable
from miniworld.runtime import Runtime


@asynccontextmanager
async def open(
    path: str | os.PathLike[str],
    *,
    llm: str | None = None,
    model: str | None = None,
    host: str | Sequence[str] | None = None,
    seed: int | None = None,
    live: bool = True,
) -> AsyncIterator[Runtime]:
    """Opens the world in a folder, and saves it on the way out.

    Whatever is not given comes from the user's settings. With `live=False` agents take no turns,
    and the clock moves one step for each line.
    """
    config = Config.load({"llm": llm, "model": model, "host": host, "seed": seed})
    async with Runtime(Path(path).expanduser().absolute(), config, live=live) as runtime, attachable(runtime):
        yield runtime
