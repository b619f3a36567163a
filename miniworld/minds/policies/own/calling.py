"""Calls a user's function, and words whatever goes wrong in it."""

from __future__ import annotations

import asyncio
import inspect
import json
import reprlib
import signal
import threading
import time
import traceback
import types
from collections.abc import Awaitable, Callable, Generator, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from miniworld.commands.engine.parser import MAX_LINE
from miniworld.errors import UserError
from miniworld.minds.policies.own.observing import Observation

PolicyFunction = Callable[[Observation], Awaitable[str | None] | str | None]


class PolicyError(UserError):
    """A user's policy raised, hung, or gave something other than a line."""


class _Overdue(BaseException):
    """Not an `Exception`, so that a policy's own `except Exception` does not swallow it."""


class Answer(NamedTuple):
    #: Empty if the policy lets the turn go by.
    line: str
    #: What it left in its `state`, as JSON.
    state: str = "{}"


async def answer_from(function: PolicyFunction, seen: Observation, label: str, seconds: float) -> Answer:
    async def call() -> object:
        answer = function(seen)
        return await answer if inspect.isawaitable(answer) else answer

    who = f"The policy `{label}`, playing {seen.name},"
    limit = asyncio.timeout(seconds)
    try:
        async with limit:
            line = await _interruptible(call().__await__(), seconds)
    except (Exception, SystemExit, _Overdue) as error:
        if limit.expired() or isinstance(error, _Overdue):
            cause = error.__cause__ if limit.expired() and error.__cause__ else error
            raise PolicyError(
                f"{who} gave no line within {seconds:g} s{whereabouts(cause)}. "
                "To wait longer: miniworld config timeout SECONDS"
            ) from None
        raise PolicyError(f"{who} raised {described(error)}") from error
    if line is not None and not isinstance(line, str):
        raise PolicyError(
            f'{who} returned {reprlib.repr(line)}. Return a line such as "say Hello.", or None to do nothing.'
        )
    if line and (len(line) > MAX_LINE or len(line.strip().splitlines()) > 1):
        raise PolicyError(
            f"{who} returned {reprlib.repr(line)}. A turn is one line, of {MAX_LINE:,} characters at most."
        )
    try:
        return Answer(str(line or "").strip(), json.dumps(seen.state))
    except (TypeError, ValueError, RecursionError) as error:
        raise PolicyError(
            f"{who} left something in `state` that cannot be saved: {error}. "
            "Keep numbers, text, lists and dicts there."
        ) from None


def described(error: BaseException) -> str:
    """Give an exception of the user's code in one sentence, with its line."""
    return f"{type(error).__name__}{f': {error}' if str(error) else ''}{whereabouts(error)}."


def whereabouts(error: BaseException) -> str:
    """Name the deepest line in the first file of the traceback that is not ours, which is the user's."""
    frames = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if not frame.f_globals.get("__name__", "").startswith(("miniworld.", "importlib", "_frozen"))
    ]
    own = [f" ({file}:{line})" for file, line in frames if file == frames[0][0]]
    return own[-1] if own else ""


@types.coroutine
def _interruptible(steps: Generator[Any, Any, object], seconds: float) -> Generator[Any, Any, object]:
    """Await a coroutine with an alarm set while it runs, since no timeout reaches code that never awaits."""
    thrown: BaseException | None = None
    while True:
        started = time.monotonic()
        try:
            with _alarm(seconds):
                waited_for = steps.throw(thrown) if thrown else steps.send(None)
        except StopIteration as finished:
            return finished.value
        seconds -= time.monotonic() - started
        try:
            thrown = None
            yield waited_for
        except BaseException as error:  # noqa: BLE001 - It is passed on to the coroutine.
            thrown = error


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    """Do nothing on Windows, outside the main thread, or where the program has an alarm of its own."""
    if (
        not hasattr(signal, "setitimer")
        or threading.current_thread() is not threading.main_thread()
        or signal.getsignal(signal.SIGALRM) != signal.SIG_DFL
    ):
        yield
        return

    def ring(number: int, frame: object) -> None:
        raise _Overdue

    signal.signal(signal.SIGALRM, ring)
    signal.setitimer(signal.ITIMER_REAL, max(seconds, 0.001))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
