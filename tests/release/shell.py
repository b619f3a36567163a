"""Runs the `miniworld` command."""

import io
import json
import os
import re
import sys
import threading
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE, Popen
from unittest.mock import patch

from miniworld.cli import main

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 240


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return [json.loads(line) for line in self.out.splitlines()]


def shell(*args, allow=(0,)):
    """Runs it in this process, which saves a second of imports, and requires a status in `allow`."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    with (
        patch.object(sys, "argv", ["miniworld", *map(str, args)]),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as exit:
            status = exit.code or 0
    assert status in allow, f"{args} exited with {status}:\n{out.getvalue()}{err.getvalue()}"
    return Done(status, out.getvalue(), err.getvalue())


@contextmanager
def process(*args):
    """Runs it in a process of its own, for what reads standard input or waits for a signal."""
    command = [sys.executable, "-m", "miniworld", *map(str, args)]
    env = {**os.environ, "PYTHONPATH": str(ROOT)}
    with Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=env, encoding="utf-8") as running:
        watchdog = threading.Timer(PATIENCE, running.kill)
        watchdog.start()
        try:
            yield running
        finally:
            watchdog.cancel()
            running.kill()


def announced(serving, pattern):
    """The group of this pattern, in the next line of `serve` that has it."""
    for line in serving.stdout:
        if found := re.search(pattern, line):
            return found[1]
    raise AssertionError(f"{pattern!r} never came:\n{serving.stderr.read()}")
