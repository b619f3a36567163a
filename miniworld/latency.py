"""Settings of the whole process that keep a live world's pauses short. Only a program may apply them."""

import asyncio
import gc
import sys
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


def start_up() -> None:
    """For before a world is loaded. A program that lives on must call `settle_in` afterwards."""
    # Loading makes many objects and no garbage, and looking for some would take a third of its time.
    gc.disable()


def settle_in() -> None:
    """For when the world is loaded."""
    # What is loaded by now lives for good; to scan it would pause everybody for a tenth of a second.
    gc.freeze()
    # Most of what comes later is memories, which also live long and hold no cycles.
    gc.set_threshold(300, 3, 10_000)
    gc.enable()
    # The loop gives up the GIL at each write to a socket, and would wait 5 ms for a saving thread to yield.
    sys.setswitchinterval(0.0005)


def hurry_on() -> None:
    """For a run, where nobody minds a pause and only the total time counts. Call it after `settle_in`."""
    gc.set_threshold(20_000, 20, 100)


def run_quickly(main: Coroutine[Any, Any, T]) -> T:
    """As `asyncio.run`, on the loop that is quickest with many sockets."""
    if sys.platform == "win32":
        return asyncio.run(main)
    import uvloop

    return uvloop.run(main)
