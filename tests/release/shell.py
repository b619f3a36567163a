"""The `miniworld` command, run in this process, which saves a second of imports each time."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

from miniworld.cli import main


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return [json.loads(line) for line in self.out.splitlines()]


def shell(*args, allow=(0,)):
    """Runs it, and requires one of the exit statuses in `allow`."""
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
