from random import Random

import pytest

from miniworld.rules.checking.mistakes import find_mistakes
from tests.rules.helpers import winning_lines
from tests.support import ROOT, cli, copy_world, open_world

LINES = winning_lines()
WALKTHROUGH = "\n".join(LINES)


@pytest.fixture
def adventure(tmp_path):
    return copy_world("adventure", tmp_path / "game")


def test_the_walkthrough_wins_identically_twice(tmp_path):
    first, second = (
        cli("exec", "--seed", 1, "--vault", copy_world("adventure", tmp_path / name), input=WALKTHROUGH)
        for name in ("first", "second")
    )
    assert first.returncode == 0, first.stdout + first.stderr
    assert first.stdout.rstrip().endswith("*** You have won. Your score is 100 of 100. ***")
    assert first.stdout == second.stdout


async def test_it_is_lost_at_midnight(adventure):
    async with open_world(adventure) as stage:
        lines = ["north", "east", "north", *["wait", "wait", "drink"] * 49]
        outputs = [await stage.do(line) for line in lines]
        assert "Night falls" in outputs[49]
        assert "strikes twelve" in outputs[149]
        await stage.play("> look\nIt is too dark to see.\n> wait\n! The game is over")


async def test_it_can_be_left_and_taken_up_again(adventure):
    for part in (LINES[:8], LINES[8:37], LINES[37:]):
        async with open_world(adventure, seed=2) as stage:
            assert find_mistakes(stage.world, stage.hub.registry) == []
            outputs = [await stage.do(line) for line in part]
    assert "100 of 100" in outputs[-1]


@pytest.mark.parametrize("skipped", [10, 40, 56])
async def test_every_offered_move_succeeds(adventure, skipped):
    random = Random(skipped)
    async with open_world(adventure, seed=3) as stage:
        for line in LINES[:skipped]:
            await stage.do(line)
        for _ in range(60):
            moves = [move for _, move in stage.hub.registry.moves_of(stage.world.player) if not move.writes]
            lines = [move.line for move in moves if move.line != "dream"]
            if stage.world.player.fields.get("ending"):
                break
            assert "failed" not in await stage.do(random.choice(lines))


def test_the_engine_knows_nothing_of_it():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "miniworld").rglob("*.py")).casefold()
    for word in ("orrin", "thirst", "oyster", "prism", "lighthouse", "low water"):
        assert word not in source
