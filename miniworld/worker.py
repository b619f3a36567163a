"""An object in a child process, called from asyncio.

Libraries such as torch and Chroma hold the GIL for long spells and can crash, so they live in a child.
It is a fresh interpreter rather than a `multiprocessing` child, which would import the user's script again.

    worker = Worker("package.module:Class", argument)
    result = await worker.call("method", 1, 2)
    await worker.close()

Arguments and results are pickled. Keep them plain data, or the parent imports their library.
"""

from __future__ import annotations

import asyncio
import contextlib
import importlib
import inspect
import itertools
import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Generator, Mapping
from typing import IO, Any

# Typing and other people's commands come before any work that is done here.
_NICENESS = 10

log = logging.getLogger(__name__)


class WorkerError(Exception):
    """The child raised an exception; `kind` is the name of its class."""

    def __init__(self, message: str, kind: str = "") -> None:
        super().__init__(message)
        self.kind = kind


class WorkerDied(WorkerError):
    """The child is gone. The next call starts another, with none of its state."""


class Worker:
    """Starts its child at the first call, and runs calls one at a time in the order made.

    A method that is a generator lets other calls run wherever it yields. What it returns is its result.
    """

    def __init__(self, factory: str, *args: object, env: Mapping[str, str] | None = None) -> None:
        self._opening = (factory, args)
        self._env = dict(env or {})
        self._child: _Child | None = None

    @property
    def pid(self) -> int | None:
        """The child's process id, while there is one."""
        return self._child.process.pid if self._child and self._child.alive else None

    async def call(self, method: str, *args: object, on_report: Callable[[Any], None] | None = None) -> Any:
        """Calls a method of the child's object, or with `package.module:Class.method` of a lodger.

        A lodger is made at its first call, with no arguments, and shares the libraries that are loaded.
        With `on_report`, the method gets a keyword argument `report`: what it passes to that function
        arrives in `on_report`. Once the caller is cancelled, `report` raises, which ends the method.
        """
        if self._child is None or not self._child.alive:
            self._child = _Child(self._opening, self._env)
        return await self._child.call(method, args, on_report)

    def tell(self, method: str, *args: object) -> None:
        """Calls a method of the child, if there is one, and does not wait for it."""
        if self._child and self._child.alive:
            self._child.send(method, args, reports=False)

    async def close(self) -> None:
        """Ends the child at once. Calls in hand raise `WorkerDied`."""
        child, self._child = self._child, None
        if child:
            await child.close()


class _Child:
    """The parent's end of one process. Threads carry its pipes, as that works on every event loop."""

    def __init__(self, opening: object, env: Mapping[str, str]) -> None:
        # The child must find the modules that the parent finds, and none that merely lie in its folder.
        path = os.pathsep.join(os.path.abspath(entry) for entry in sys.path)
        try:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", "from miniworld.worker import serve; serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={**os.environ, **env, "PYTHONPATH": path},
            )
        except OSError as error:
            raise WorkerDied(f"the worker process could not start: {error}") from error
        self.alive = True
        self._loop = asyncio.get_running_loop()
        self._numbers = itertools.count()
        self._calls: dict[int, tuple[asyncio.Future[Any], Callable[[Any], None] | None]] = {}
        self._last_words: deque[str] = deque(maxlen=1)
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._outbox.put(pickle.dumps(opening))
        self._logger = _thread(self._log, self.process.stderr)
        _thread(self._write, self.process.stdin)
        self._reader = _thread(self._read, self.process.stdout)

    def send(self, method: str, args: object, *, reports: bool) -> int:
        number = next(self._numbers)
        self._outbox.put(pickle.dumps((number, method, args, reports)))
        return number

    async def call(self, method: str, args: object, on_report: Callable[[Any], None] | None) -> Any:
        number = self.send(method, args, reports=on_report is not None)
        future = self._loop.create_future()
        self._calls[number] = (future, on_report)
        try:
            return await future
        except asyncio.CancelledError:
            self._outbox.put(pickle.dumps((number, None, (), False)))
            raise
        finally:
            del self._calls[number]

    async def close(self) -> None:
        self.alive = False
        self.process.kill()
        await asyncio.to_thread(self._reader.join, 10)

    def _write(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:  # If the child has died, `_read` says so.
            while (message := self._outbox.get()) is not None:
                pipe.write(message)
                pipe.flush()

    def _log(self, pipe: IO[bytes]) -> None:
        with pipe:
            for raw in pipe:
                if line := raw.decode(errors="replace").strip():
                    self._last_words.append(line)
                    log.debug("worker %d: %s", self.process.pid, line)

    def _read(self, pipe: IO[bytes]) -> None:
        try:
            with pipe, contextlib.suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self._soon(self._deliver, *pickle.load(pipe))
        finally:
            self.alive = False
            self._outbox.put(None)
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(2)
            self.process.kill()
            self.process.wait()
            self._logger.join(2)
            self._soon(self._fail_calls_in_hand)

    def _soon(self, callback: Callable[..., None], *args: object) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed, so nobody is waiting.
            self._loop.call_soon_threadsafe(callback, *args)

    def _deliver(self, number: int, kind: str, value: Any) -> None:
        future, on_report = self._calls.get(number, (None, None))
        if future is None or future.done():
            return
        if kind == "result":
            future.set_result(value)
        elif kind == "error":
            future.set_exception(WorkerError(*value))
        elif on_report:
            on_report(value)

    def _fail_calls_in_hand(self) -> None:
        words = "".join(f": {line}" for line in self._last_words)
        for future, _ in self._calls.values():
            if not future.done():
                future.set_exception(
                    WorkerDied(f"the worker ended with status {self.process.returncode}{words}")
                )


def _thread(target: Callable[..., None], *args: object) -> threading.Thread:
    thread = threading.Thread(target=target, args=args, daemon=True, name="miniworld-worker")
    thread.start()
    return thread


class _Abandoned(BaseException):
    """Unwinds a method whose caller no longer waits."""


class _Server:
    """The child's end."""

    def __init__(self) -> None:
        # Libraries print, so the pipes move away from the standard streams.
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._factory, self._args = pickle.load(self._input)
        self._targets: dict[str, object] = {}
        self._calls: queue.SimpleQueue[tuple[int, str, tuple[object, ...], bool]] = queue.SimpleQueue()
        self._wanted: set[int] = set()
        self._sending = threading.Lock()

    def run(self) -> None:
        _thread(self._listen)
        begun: deque[tuple[int, Generator[None, None, object]]] = deque()
        while True:
            if begun and self._calls.empty():
                number, steps = begun.popleft()
            else:
                number, method, args, reports = self._calls.get()
                steps = self._steps(number, method, args, reports)
            if number in self._wanted and self._advance(number, steps):
                begun.append((number, steps))
            else:
                steps.close()
                self._wanted.discard(number)

    def _advance(self, number: int, steps: Generator[None, None, object]) -> bool:
        """Runs a call as far as its next pause, and tells whether there is more to do."""
        try:
            try:
                next(steps)
                return True
            except StopIteration as end:
                self._send(number, "result", end.value)
        except _Abandoned:
            pass
        except Exception as error:  # noqa: BLE001 - the process boundary: the parent raises it again
            traceback.print_exc()
            self._send(number, "error", (str(error) or type(error).__name__, type(error).__name__))
        return False

    def _steps(
        self, number: int, method: str, args: tuple[object, ...], reports: bool
    ) -> Generator[None, None, object]:
        def report(value: object) -> None:
            if number not in self._wanted:
                raise _Abandoned
            self._send(number, "report", value)

        lodger, _, method = method.rpartition(".")
        if lodger not in self._targets:
            module, _, name = (lodger or self._factory).partition(":")
            made_with = () if lodger else self._args
            self._targets[lodger] = getattr(importlib.import_module(module), name)(*made_with)
        result = getattr(self._targets[lodger], method)(*args, **({"report": report} if reports else {}))
        return (yield from result) if inspect.isgenerator(result) else result

    def _listen(self) -> None:
        try:
            while True:
                call = pickle.load(self._input)
                if call[1] is None:
                    self._wanted.discard(call[0])
                else:
                    self._wanted.add(call[0])
                    self._calls.put(call)
        finally:
            os._exit(0)  # The pipe closes when the parent ends, however it ends.

    def _send(self, number: int, kind: str, value: object) -> None:
        message = pickle.dumps((number, kind, value))
        with self._sending:
            self._output.write(message)
            self._output.flush()


def serve() -> None:
    """The child's entry point."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent decides.
    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.nice(_NICENESS)
    _Server().run()
