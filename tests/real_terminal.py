"""Runs a program on a pseudo-terminal, as a person's terminal would. Not for Windows."""

import os
import select
import subprocess
import sys
import time

from tests.support import ROOT


class Terminal:
    def __init__(self, *arguments, size=(140, 45), env=None):
        import termios

        self._fd, theirs = os.openpty()
        termios.tcsetwinsize(theirs, size[::-1])
        settings = {**os.environ, "PYTHONPATH": str(ROOT), "TERM": "xterm-256color", **(env or {})}
        settings |= {"COLUMNS": str(size[0]), "LINES": str(size[1])}
        self.output = b""
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            env=settings,
            start_new_session=True,
        )
        os.close(theirs)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.terminate()
        self.finish()
        os.close(self._fd)

    def type(self, keys):
        """Forgets what has been shown so far, so that `expect` sees only what follows."""
        self.read(0)
        self.output = b""
        os.write(self._fd, keys.encode())

    def read(self, seconds):
        """Takes what is waiting, or arrives within that time. False if nothing did."""
        try:
            fresh = os.read(self._fd, 1 << 20) if select.select([self._fd], [], [], seconds)[0] else b""
        except OSError:  # The program has gone.
            fresh = b""
        self.output += fresh
        return bool(fresh)

    def expect(self, text, timeout=120):
        deadline = time.monotonic() + timeout
        while text.encode() not in self.output:
            alive = self.read(0.5) or self.process.poll() is None
            assert alive and time.monotonic() < deadline, f"No {text!r} in {self.output[-3000:]!r}"

    def finish(self, timeout=60):
        """Waits for the exit status, reading meanwhile so that the program never blocks on its output."""
        deadline = time.monotonic() + timeout
        while self.process.poll() is None:
            if time.monotonic() > deadline:
                self.process.kill()
            if not self.read(0.05):
                time.sleep(0.01)
        while self.read(0):
            pass
        return self.process.returncode
