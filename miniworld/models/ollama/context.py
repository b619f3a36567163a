"""How much context to load a model with, where the user has not said.

Ollama gives 4,096 tokens to every machine with less than 24 GB of video memory, whatever would fit.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable

import psutil

from miniworld.models.ollama.api import Running, Shown
from miniworld.models.protocol import AMPLE_CONTEXT, USUAL_CONTEXT, ModelError

#: Loads the model with that much context, or with the server's choice, and tells how it then runs.
Load = Callable[[int | None], Awaitable[Running | None]]


def _bytes_per_token(shown: Shown) -> int:
    """The size of one token's keys and values in sixteen bits; 0 if the metadata does not tell."""
    heads = shown.fact("attention.head_count")
    key = shown.fact("attention.key_length") or shown.fact("embedding_length") // max(heads, 1)
    value = shown.fact("attention.value_length") or key
    return 2 * shown.fact("block_count") * (shown.fact("attention.head_count_kv") or heads) * (key + value)


async def choose_context(
    shown: Shown, running: Running | None, load: Load, share: float | None, *, needs_more: bool
) -> int:
    """Returns the server's choice or, if that is only its minimum, the most that fits without slowing it.

    `running` is the model if it is loaded already. `share` is how much of the free memory may go to the
    context, and None on another machine. `needs_more` is false for a model that gets only short prompts.
    """
    trained = shown.fact("context_length") or USUAL_CONTEXT
    if not running or running.context_length < USUAL_CONTEXT:
        running = await load(None)
    given = running.context_length if running and running.context_length else min(trained, USUAL_CONTEXT)
    if given != USUAL_CONTEXT or not needs_more:
        return given
    spare_bytes = None if share is None else share * psutil.virtual_memory().available
    on_gpu = bool(running and running.size_vram)
    if running and (running.size_vram < running.size if on_gpu else spare_bytes is None):
        return given  # More would push layers off the GPU, or take memory that we cannot see.
    wanted = min(trained, AMPLE_CONTEXT)
    while wanted > given:
        if on_gpu or spare_bytes is None or (wanted - given) * _bytes_per_token(shown) <= spare_bytes:
            try:
                grown = await load(wanted)
            except ModelError as error:
                if error.fault != "model":
                    raise
            else:
                if not (running and grown):
                    return wanted
                # Measured, since each of the server's slots has a context of its own.
                in_main_memory = grown.size - grown.size_vram - (running.size - running.size_vram)
                if in_main_memory <= (0 if on_gpu else spare_bytes or 0):
                    return min(wanted, grown.context_length or wanted)
        wanted //= 2
    return given
