"""Seconds from starting the process to the first frame on a terminal, beside an empty Textual app.

python -m benchmarks.tui_first_frame
"""

import argparse
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from tests.real_terminal import Terminal
from tests.support import copy_world

EMPTY = """
from textual.app import App
from textual.widgets import Static

class Empty(App):
    def compose(self):
        yield Static("an empty app")

Empty().run()
"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=11)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as scratch:
        vault = copy_world("starter", Path(scratch) / "world")
        arms = [
            (["-c", EMPTY], {"empty Textual app": "an empty app"}),
            (
                ["-m", "miniworld", "--vault", vault, "--llm", "embedded"],
                {"first frame, taking keys": "Send", "world loaded, room shown": "guest book"},
            ),
        ]
        # Both run from compiled Python, as an installed program does.
        env = {"MINIWORLD_CONFIG_DIR": scratch, "PYTHONDONTWRITEBYTECODE": ""}
        seconds = defaultdict(list)
        for _ in range(rounds + 1):
            for arguments, signs in arms:
                with Terminal(*arguments, env=env) as terminal:
                    for name, sign in signs.items():
                        terminal.expect(sign)
                        seconds[name].append(time.perf_counter() - terminal.started)
    # The first round fills the caches of compiled Python.
    empty = seconds["empty Textual app"][1:]
    for name, (_, *times) in seconds.items():
        ratio = statistics.median(one / other for one, other in zip(times, empty, strict=True))
        print(f"{name}: median {statistics.median(times):.3f} s, {ratio:.2f} times the empty app")
    print("target: the first frame within 2 times")


if __name__ == "__main__":
    main()
