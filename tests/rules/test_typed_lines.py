"""What a rule makes of the words that were typed: numbers, and lines that name no command."""

import pytest

from miniworld.commands.engine.inputs import LINE, apply_input
from miniworld.world.transaction import Input
from tests.rules.helpers import menu, thing

AUCTION = """
- When someone types "bid ..."
  - Add words to total
  - Set last to words
  - Tell: {words}, {words + 1}, {"lot " + words}, {total}.
- When someone types "press ..."
  - Add words to code
"""
ECHO = """
- When someone types "... please"
  - Tell: So polite about {words}.
- When someone types "..."
  - Require not "hush" in words
  - Tell: The walls whisper back, "{words}".
"""


async def test_a_typed_number_is_a_number(build):
    stage = await build({"items/Lot.md": thing(AUCTION, props='{code: ""}')})
    assert await stage.do("bid 7") == "7, 8, lot 7, 7."
    assert await stage.do("bid 7") == "7, 8, lot 7, 14."
    assert await stage.do("bid 2.50") == "2.50, 3.5, lot 2.50, 16.5."
    assert stage["Lot"].props["last"] == 2.5
    assert await stage.do("bid 007") == "007, 8, lot 007, 23.5."
    await stage.play("> press 0\n> press 4\n> press 2")
    assert stage["Lot"].props == {"code": "042", "total": 23.5, "last": "007"}


async def test_an_input_from_the_first_release_replays_as_it_ran(build):
    stage = await build({"items/Lot.md": thing(AUCTION)})
    for _ in range(2):
        recorded = Input.recorded([LINE, stage.world.clock, 1, stage["Ann"].id, "bid 7", None])
        assert apply_input(stage.world, stage.hub.registry, recorded).ok
    assert stage["Lot"].props == {"total": "77", "last": "7"}
    assert Input.recorded(list(Input(LINE, 1))) == Input(LINE, 1)


@pytest.mark.parametrize("dots", ["...", "…"])
async def test_the_catch_all_takes_only_what_nothing_else_understands(build, dots):
    yard = thing(ECHO.replace("...", dots), location=None, exits="{south: Hall}")
    stage = await build({"rooms/Yard.md": yard, "items/Pail.md": thing(location="Yard")})
    await stage.play("""
        > frobnicate
        ! frobnicate
        > north
        > frobnicate the moon | just curious
        The walls whisper back, "frobnicate the moon".
        > a shadow
        The walls whisper back, "a shadow".
        > zorch please
        So polite about zorch.
        > grab the pail
        You take the Pail.
        > take moon
        ! moon
        > zorch hush
        ! zorch
        > wisper Bob the code is 4
        ! whisper
        > @dgi Cellar
        ! @d
    """)
    assert "..." not in (await stage.do("commands")) + "".join(menu(stage, "Ann"))


async def test_speech_stays_speech_and_a_rule_can_hear_all_of_it(build):
    rules = ECHO + '- When someone says "..."\n  - Announce: Polly: {words}'
    stage = await build({"items/Parrot.md": thing(rules)})
    assert "Polly: How are you?" in await stage.do("How are you?")
    assert "whisper back" in await stage.do("frobnicate")


async def test_a_builders_catch_all_listens_only_in_their_own_rooms(build):
    stage = await build({"items/Bug.md": thing(ECHO, owner="Bob")})
    assert "whisper back" not in await stage.refused("frobnicate")
