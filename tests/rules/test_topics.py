"""Answers that an author writes for a subject."""

import pytest

from miniworld.minds.hearing import unanswered
from miniworld.minds.mind import Mind
from tests.rules.helpers import thing

SEXTON = """
- When someone asks it about anything: Run: say I only ring the bells.
- When someone asks it about "brandy" or "the smugglers"
  - Require actor.sworn
  - Run: say In the belfry.
- When someone asks it about "brandy": Run: say Poured away.
- When someone asks it about "wife": Refuse: He turns his back.
"""


async def test_the_first_rule_that_does_not_refuse_answers(build):
    stage = await build({"characters/Sexton.md": thing(SEXTON, mind="npc")})
    assert (await stage.do("ask Sexton about the brandy")).endswith('?"\nSexton says, "Poured away."')
    assert (await stage.do("ask Sexton about his wife")).endswith('."\nHe turns his back.')
    assert "bells" in await stage.do("ask Sexton about the smugglers")
    await stage.do("@set me sworn -> true")
    assert (await stage.do("ask Sexton where the brandy is")).endswith('"In the belfry."')


@pytest.mark.parametrize(
    ("mind", "line", "is_by_rule"),
    [
        ("npc", "Sexton, tell me about the brandy.", True),
        ("npc", "Sexton, who hid the brandy?", False),
        ("npc", "whisper Sexton Tell me about the brandy.", False),
        ("bot", "Sexton, who hid the brandy?", True),
    ],
)
async def test_a_question_goes_to_the_rule_or_to_the_model_and_never_to_both(build, mind, line, is_by_rule):
    rules = '- When someone asks it about "brandy": Tell: He shrugs.'
    stage = await build({"characters/Sexton.md": thing(rules, mind=mind)})
    assert ("He shrugs." in await stage.do(line)) == is_by_rule
    assert (unanswered(stage["Sexton"], Mind()) is None) == is_by_rule


async def test_with_no_model_free_words_get_the_written_answer_on_the_next_turn(build):
    stage = await build({"characters/Sexton.md": thing(SEXTON, mind="npc")})
    assert "Poured" not in await stage.do("Sexton, who hid the brandy?")
    stage.heard()
    await stage.runtime.residents.step(stage["Sexton"])
    assert stage.heard() == ['Sexton says, "Poured away."']
    assert not stage.runtime.residents.taker.person_waits_for(stage["Sexton"])


async def test_a_written_answer_takes_the_place_of_the_reply_to_any_talk(build):
    rules = (
        '- When someone asks it about "moth": Tell: Try syrup.\n- When someone talks to it: Tell: Evening.'
    )
    stage = await build({"characters/Sexton.md": thing(rules, mind="bot")})
    await stage.play("> ask Sexton about moth\nTry syrup.\n~ Evening\n> ask Sexton about rain\nEvening.")
    await stage.play("> talk to Sexton\nEvening.")
