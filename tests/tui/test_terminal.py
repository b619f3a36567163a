"""The real program, on a real terminal and on a pipe."""

import re
import sys

import pytest

from miniworld.tui.plain import LineMode
from miniworld.tui.preferences import Preferences
from tests.fakes import ScriptedModel
from tests.real_terminal import Terminal
from tests.support import cli, open_world
from tests.tui.helpers import until

needs_terminal = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pseudo-terminals")

PLAY_THEN_LIST_IMPORTS = """
import atexit, sys
from miniworld.cli import main
atexit.register(lambda: print("heavy:", [name for name in ("torch", "chromadb") if name in sys.modules]))
main()
"""


@needs_terminal
def test_it_plays_without_colour_or_heavy_imports_and_saves_when_terminated(starter):
    with Terminal("-c", PLAY_THEN_LIST_IMPORTS, "--vault", starter, env={"NO_COLOR": "1"}) as terminal:
        terminal.expect("guest book")
        terminal.type("north\r")
        terminal.expect("lavender")
        colours = re.findall(rb"[34]8;2;(\d+);(\d+);(\d+)", terminal.output)
        indexed = {int(number) for number in re.findall(rb"[34]8;5;(\d+)", terminal.output)}
        assert colours or indexed
        assert all(r == g == b for r, g, b in colours) and all(n in (16, 231) or n >= 232 for n in indexed)
        terminal.process.terminate()
        assert terminal.finish() == 0
        assert b"heavy: []" in terminal.output
    assert "The Garden" in (starter / "characters" / "The Traveler.md").read_text("utf-8")


@needs_terminal
def test_a_world_that_cannot_open_says_why_on_the_restored_terminal(starter):
    (starter / "world.md").write_text("---\nformat: 99\n---\n")
    with Terminal("-m", "miniworld", "--vault", starter) as terminal:
        assert terminal.finish() == 2
        after_the_screen = terminal.output.rpartition(b"\x1b[?1049l")[2]
        assert b"format" in after_the_screen and b"Traceback" not in terminal.output


def test_plain_mode_is_lines_of_text(starter):
    result = cli("--plain", "--watch", "--vault", starter, input="@watch Eliza\n@event Rain.\nquit\nwho\n")
    assert result.returncode == 0 and "\x1b" not in result.stdout
    lines = result.stdout.splitlines()
    assert {"You follow Eliza, unseen.", "Rain.", "Goodbye."} <= set(lines)
    assert sum(line.startswith("Status:") and "agents rest" in line for line in lines) == 1
    assert "characters:" not in result.stdout


async def test_agents_answer_in_plain_mode_while_it_waits_for_a_line(starter):
    written = []

    async def typed():
        yield "north"
        yield "say Eliza, how are the bees?"
        await until(lambda: any("The bees are cross." in line for line in written))

    async with open_world(starter, live=True) as stage:
        await stage.runtime.shoggoth.reconnect([ScriptedModel(answer="The bees are cross.")])
        await LineMode(stage.session(), Preferences(), written.append).run(typed())
    assert len(written[0].splitlines()) == 3, "the first-run hint"
    assert sum("how are the bees" in line for line in written) == 1
    assert next(line for line in written if "The bees are cross." in line).startswith("Eliza says")
