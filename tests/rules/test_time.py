"""Rules at a time of day or a date, waiting until one, and clocks that are early or set back."""

import re
import shutil

import pytest

from miniworld.language.times import read_moment
from miniworld.rules.checking.mistakes import find_mistakes
from miniworld.world.clock import timestamp
from tests.rules.conftest import BASE
from tests.rules.helpers import thing
from tests.support import cli, open_world, write_files

HOUSE = """
- At 8 pm
  - Set here.dark to true
  - Announce: The lights go out at {hour}.
  - Start fuse for 30 minutes
- When fuse runs out: Announce: A scream at {hour}.
- At 22:00: Set here.dark to false
- On 1888-11-10 at 7:00: Announce: The inspector calls.
"""


def world_at(clock):
    return {"world.md": f"---\nformat: 1\nstart: Hall\nplayer: Ann\nclock: {clock}\n---\n"}


def set_clock(folder, clock):
    file = folder / "world.md"
    file.write_text(re.sub(r"clock: .*", f"clock: {clock}", file.read_text()))


def test_moments_as_people_write_them():
    readings = {
        "20:00": "20:00", "8 P.M.": "20:00", "8.30pm": "20:30", "5:00": "05:00", "20": "20:00",
        "eight in the evening": "20:00", "half past six am": "06:30", "midnight": "00:00", "dawn": "06:00",
        "day at noon": "12:00", "12 am": "00:00", "Monday and Friday at 9:00": "monday friday 09:00",
        "25 December": "25 dec 00:00", "noon on March 15th, 0044": "15 mar 0044 12:00",
        "1888-11-09T23:15": "9 nov 1888 23:15", "29 February": "29 feb 00:00",
        "30 February": "None", "25:00": "None", "no time may guests smoke": "None", "8 pm or so": "None",
    }  # fmt: skip
    assert {text: str(read_moment(text)) for text in readings} == readings


async def test_an_evening_in_1888(build):
    stage = await build(world_at("1888-11-09T19:00:00") | {"items/Clock.md": thing(HOUSE)})
    assert not find_mistakes(stage.world, stage.hub.registry)
    assert "9 November 1888" in await stage.do("time")
    assert (await stage.do("wait until nine")).split("\n")[1:] == [
        "The lights go out at 20.",
        "A scream at 20.",
        "It is now 21:00.",
    ]
    await stage.play("""
        > look
        too dark
        > wait till tomorrow morning
        The inspector calls.
        It is now 09:00.
        > look
        A hall.
        > wait until the cows come home
        ! wait until 20:00
        > wait until 1 January 1888
        ! gone by
        > wait until 25 December
        ! 24 hours
        > wait for Bob
    """)
    again = await stage.do("wait 24 hours")
    assert again.count("The lights go out") == 1 and "inspector" not in again


async def test_after_a_jump_what_was_missed_happens_in_order(build):
    rules = "- At 22:00: Set lit to false\n- At 6:00: Set lit to true\n- Every Friday at noon: Add 1 to fish"
    stage = await build(world_at("2026-06-05T06:00:00") | {"items/Lamp.md": thing(rules)})
    await stage.do("look")
    assert stage["Lamp"].props == {"lit": True}
    stage.runtime.keeper.pass_time(20 * 86400 + 17 * 3600)
    assert stage["Lamp"].props == {"lit": False, "fish": 3}


async def test_check_names_a_time_that_is_unclear_or_gone(build):
    heads = ["At eight", "At teatime", "On 1888-11-09", "At 9 am"]
    rules = "\n".join(f"- {head}: Announce: Bong." for head in heads) + "\n- At noon: Tell: Bong."
    files = world_at("2026-06-05T06:00:00")
    stage = await build({"world.md": f"{files['world.md']}## Rules\n{rules}\n"})
    causes = [mistake.cause for mistake in find_mistakes(stage.world, stage.hub.registry)]
    expected = ["morning or evening", "not a time", "never comes", "has no actor"]
    assert all(part in cause for part, cause in zip(expected, causes, strict=True))


@pytest.mark.parametrize("earlier", ["2026-06-04T11:59:00", "1-01-01T11:59:00"])
async def test_timers_survive_the_clock_being_set_back(tmp_path, earlier):
    rules = """
        - When someone types "light it": Start fuse for 5 minutes
        - When fuse runs out: Announce: Bang.
        - Every 4 minutes: Announce: Tick.
        - At noon: Announce: Bong.
    """
    write_files(tmp_path, BASE | world_at("2026-06-05T13:00:00") | {"items/Bomb.md": thing(rules)})
    async with open_world(tmp_path, seed=1) as stage:
        await stage.do("light bomb")
    set_clock(tmp_path, earlier)
    async with open_world(tmp_path, seed=1) as stage:
        heard = await stage.do("wait 6 minutes")
        assert [heard.count(word) for word in ("Bong.", "Tick.", "Bang.")] == [1, 1, 1]


@pytest.mark.parametrize("day", ["0001-01-01", "1969-12-30", "9999-06-01"])
async def test_any_year_is_kept_with_its_memories(tmp_path, day):
    write_files(tmp_path, BASE | world_at(f"{day}T09:00:00"))
    for hour in ("10", "11"):
        async with open_world(tmp_path, seed=1) as stage:
            assert "vault" not in stage.hub.status
            await stage.play(f"> say It is nearly {hour}.\n> wait until {hour} am\n> say Now.")
            assert timestamp(stage.world.clock) == f"{day}T{hour}:00:10"
            assert (await stage.do("recap", "Cy")).count("nearly 10") == 1
    assert list(tmp_path.rglob(f"{day}.md"))


async def test_an_early_year_is_recovered_after_a_crash_and_replays(tmp_path):
    home, crashed = tmp_path / "home", tmp_path / "crashed"
    write_files(home, BASE | world_at("1888-11-09T19:00:00") | {"items/Clock.md": thing(HOUSE)})
    async with open_world(home, seed=1) as stage:
        await stage.play("> say Good evening.\n> wait until 21:00\n> say Who is there?")
        shutil.copytree(home, crashed, ignore=shutil.ignore_patterns("*.sock"))
    async with open_world(crashed, seed=1) as stage:
        assert timestamp(stage.world.clock) == "1888-11-09T21:00:10"
        assert "Who is there?" in await stage.do("recap", "Cy")
    replay = cli("replay", "--vault", crashed)
    assert replay.returncode == 0 and "1888-11-09 20:30:00 [Hall] A scream at 20." in replay.stdout
