import math
from dataclasses import replace

import pytest
from click.testing import CliRunner

from miniworld.authoring.playing import table_for
from miniworld.authoring.winning import verdict
from miniworld.authoring.winning.explored import Explorer
from miniworld.authoring.winning.sandbox import Sandbox
from miniworld.authoring.winning.verdict import judge, reasons_against
from miniworld.cli import miniworld
from miniworld.daemons.markdown_vault.closed import read_vault
from tests.authoring.games import files_in, game, page

# Each of these searches ends by itself, long before this.
SECONDS = 600
VAULT = {"rooms/Vault.md": page("- When someone enters: Win", exits="{south: Hall}")}
LOCKED = {"exits": "{north: {to: Vault, locked: true, key: Key}}"}
KEYED = VAULT | {"items/Key.md": page()}
PRAY = '- When someone types "pray"\n  - Require {}\n  - Win\n'

SHAPES = {
    "a key in a box": (
        "",
        VAULT | {
            "items/Key.md": page(location="Box"),
            "items/Box.md": page(location="Hall", container="closed", fixed="true"),
        },
        LOCKED,
        "open Box; take Key; unlock north; go north",
    ),
    "a password": (
        '- When someone says "swordfish": Unlock exit north', KEYED, LOCKED, "say swordfish; go north"
    ),
    "a code": (
        '- When someone types "dial ..."\n  - Require words is code\n  - Win', {}, {"props": "{code: 4711}"},
        "dial 4711",
    ),
    "a question": (
        "",
        KEYED | {"characters/Bo.md": page(
            '- When someone asks it about "door": Move [[Key]] to actor', location="Hall", mind="bot"
        )},
        LOCKED,
        "ask Bo about door; unlock north; go north",
    ),
    "a timed event": ("- At 20:00: Unlock exit north", KEYED, LOCKED, "wait until 20:00; go north"),
    "dice": (PRAY.format("chance(99)"), {}, {}, "pray"),
    "a fuse": (
        '- When someone types "light": Start fuse for 5 minutes\n- When fuse runs out: Create [[Key]]',
        KEYED, LOCKED, "light; wait until 12:06; take Key; unlock north; go north",
    ),
    "a shop with a trap": (
        """
        - When someone types "work"
          - Require shifts is below 2
          - Add 1 to shifts
          - Create 2 [[Coin]] in actor
        - When someone says "gin"
          - Require actor has [[Coin]]
          - Remove 1 [[Coin]] from actor
          - Add 1 to actor.drunk
        - When someone says "key"
          - Require actor has 4 [[Coin]]
          - Create [[Key]] in actor
        """,
        KEYED | {"items/Coin.md": page(count=1)}, LOCKED, "work; work; say key; unlock north; go north",
    ),
    "a patrol that opens the door": (
        "",
        VAULT | {
            "items/Key.md": page(location="Bo"),
            "characters/Bo.md": page("- Every 2 minutes: Run: drop Key", location="Hall", mind="bot"),
        },
        LOCKED,
        "wait until 12:03; take Key; unlock north; go north",
    ),
}  # fmt: skip


@pytest.mark.parametrize("shape", SHAPES)
async def test_a_way_is_found_and_no_bar(tmp_path, shape):
    rules, files, hall, way = SHAPES[shape]
    vault = game(tmp_path, rules, files, **hall)
    assert reasons_against(read_vault(vault).catalog) == []
    judged = await judge(vault, SECONDS)
    assert "; ".join(judged.way) == way and judged.by_dice == ("chance" in rules)


BARRED = {
    "no key": ("", KEYED, LOCKED, "north from Hall is locked and the Key cannot be had"),
    "its key behind it": ("", VAULT | {"items/Key.md": page(location="Vault")}, LOCKED, "cannot be had"),
    "hidden for good": ("", VAULT, {"exits": "{up: {to: Vault, hidden: true}}"}, "up from Hall stays hidden"),
    "never set": (PRAY.format("lit"), {}, {"props": "{lit: false}"}, "`lit` can never hold"),
    "never made": (PRAY.format("actor has [[Key]]"), {"items/Key.md": page()}, {}, "can never hold"),
    "each waits for the other": (
        PRAY.format("a") + "- When someone goes up\n  - If a: Set b to true\n  - If b: Set a to true",
        {}, {"exits": "{up: Hall}"}, "`a` can never hold",
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", BARRED)
def test_what_is_certainly_barred_is_said_with_its_reason(tmp_path, case):
    rules, files, hall, reason = BARRED[case]
    vault = game(tmp_path, rules, files, **hall)
    (fault,) = reasons_against(read_vault(vault).catalog)
    assert reason in fault.cause and fault.warning
    assert (vault / fault.path).read_text().splitlines()[fault.line - 1].endswith("Win")


def check(vault, *more):
    result = CliRunner().invoke(miniworld, ["check", str(vault), *more], standalone_mode=False)
    assert result.return_value == 0, result.output
    return result.output


def test_it_says_when_it_cannot_tell_and_takes_a_walkthrough_s_word_only_once_played(tmp_path):
    rules = '- When someone types "guess ..."\n  - Require words * 3 is 21\n  - Win'
    files = {"characters/Bo.md": page(location="Hall"), "walkthroughs/A.md": "```play\n> look\n= won\n```"}
    vault = game(tmp_path, rules, files)
    before, said = files_in(vault), check(vault, "--seconds", str(SECONDS))
    assert said.startswith("Cannot tell") and "a model would say" in said and "free words" in said
    assert said.endswith("no faults.\n") and files_in(vault) == before and check(vault, "--json") == ""
    (vault / "walkthroughs" / "B.md").write_text("```play\n> guess 7\n= won\n```")
    assert check(vault).startswith("The game can be won: walkthroughs/B.md was played")


async def test_the_search_is_bounded_and_a_way_that_fails_on_the_copy_is_not_claimed(tmp_path, monkeypatch):
    vault = game(tmp_path, '- When someone says "open": Win')
    assert "time" in (await judge(vault, 0)).doubts
    search = Explorer.search
    monkeypatch.setattr(Explorer, "search", lambda self: replace(search(self), line="look"))
    monkeypatch.setattr(verdict, "_shortened", lambda sandbox, won: won)
    judged = await judge(vault, SECONDS)
    assert not judged.way and "replay" in judged.doubts


async def test_after_going_back_the_search_throws_the_dice_of_real_play(tmp_path):
    vault = game(tmp_path, '- When someone types "roll": Add 1d1000000 to actor.total')
    world = read_vault(vault).world
    await (sandbox := Sandbox(world, world.player, 1)).start()
    sandbox.deadline = math.inf
    first = sandbox.after(sandbox.beginning, "roll")
    sandbox.after(sandbox.after(first, "look"), "roll")
    assert sandbox.after(first, "go nowhere") is None and sandbox.after(first, "roll").rolled
    async with table_for(vault, 1) as table:
        for _ in range(2):
            await table.send("roll")
        assert table.world.player.props == world.player.props and table.world.clock == world.clock
