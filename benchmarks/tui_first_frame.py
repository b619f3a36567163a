"""Seconds from starting the process to the first full frame on a terminal, beside an empty Textual app.

python -m benchmarks.tui_first_frame
"""

import argparse
import statistics
import tempfile
import time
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
        # The frame counts once the room's description is in it.
        arms = {
            "empty Textual app": (["-c", EMPTY], "an empty app"),
            "miniworld": (["-m", "miniworld", "--vault", vault, "--llm", "embedded"], "guest book"),
        }
        # Both run from compiled Python, as an installed program does.
        env = {"MINIWORLD_CONFIG_DIR": scratch, "PYTHONDONTWRITEBYTECODE": ""}
        seconds = {arm: [] for arm in arms}
        for _ in range(rounds + 1):
            for arm, (arguments, sign) in arms.items():
                with Terminal(*arguments, env=env) as terminal:
                    terminal.expect(sign)
                    seconds[arm].append(time.perf_counter() - terminal.started)
    # The first round fills the caches of compiled Python.
    empty, ours = (times[1:] for times in seconds.values())
    for arm, times in zip(arms, (empty, ours), strict=True):
        print(f"{arm}: median {statistics.median(times):.3f} s, best {min(times):.3f} s")
    ratio = statistics.median(one / other for one, other in zip(ours, empty, strict=True))
    print(f"median ratio of {rounds} pairs: {ratio:.2f} (target: at most 2)")


if __name__ == "__main__":
    main()
