"""Rules as people type them: each works, or its line is named."""

import pytest

from miniworld.rules.reading.grammar import read_rules
from tests.rules.helpers import thing

TRIGGER, STEP = 'When someone types "poke it"', "Add 1 to pokes"


def shape(markdown):
    (rule,) = read_rules(markdown)
    assert rule.mistake is None, (markdown, rule.mistake)
    return rule.slots["quotes"], [step.kind for step in rule.steps]


def test_any_bullet_and_any_indent():
    bullets = [*"-–—−‐•◦·・*+＊", "1.", "1)", "１．", "--", "\\-", "\uf0b7"]
    for bullet in bullets:
        for gap in ("", " ", "\t", "\xa0", "\u3000"):
            for indent in ("  ", "\u3000", "\u2003\u2003", "\u200b\t"):
                typed = f"{bullet}{gap}{TRIGGER}\n{indent}{bullet}{gap}Tell: Ow.\n{indent}{bullet}{gap}{STEP}"
                assert shape(typed) == (("poke it",), ["tell", "add"]), typed


def test_a_dash_that_begins_speech_continues_the_text():
    (rule,) = read_rules(f"- {TRIGGER}\n  - Tell: He turns.\n    — Who goes there?")
    assert rule.steps[0].slots["text"] == ("He turns. — Who goes there?",)


@pytest.mark.parametrize("quotes", ["“”", "„“", "‘’", "''", "«»", "「」", "””", '“"', '"”', "＂＂"])
def test_any_quotes_round_a_trigger(quotes):
    assert shape(f"- When someone types {quotes[0]}poke it{quotes[1]}：{STEP}。") == (("poke it",), ["add"])


async def test_typography_changes_nothing(build):
    rules = """
        - __When someone types “don’t poke it”__
          - **Require** actor has “[[Ann’s\xa0Key]]”：No key.
          - Set debt to ２ × −３
          - Move [key](Ann's%20Key.md) to here
          - *Tell:* It’s {debt}：“so”.
        - When someone says "it’s late": Announce: Yawn.
    """
    bell = thing(rules).replace("## Rules", "## __Rules__")
    stage = await build({"items/Bell.md": bell, "items/Ann's Key.md": thing(location="Ann")})
    assert await stage.do("don't poke bell") == "It’s -6：“so”."
    assert await stage.refused("don’t poke bell") == "No key."
    assert "Yawn." in await stage.do("“It's late”")


@pytest.mark.parametrize(
    "heading", ["# Rules", "### rules:", "Rules\n-----", "**Rules**", "RULES", "## ⚙ Rule"]
)
async def test_any_heading_holds_rules(build, heading):
    stage = await build({"items/Bell.md": thing(f"- {TRIGGER}: Tell: Ow.").replace("## Rules", heading)})
    assert (await stage.do("poke bell"), stage["Bell"].description) == ("Ow.", "A thing.")


async def test_a_number_saved_in_quotes_is_a_number_or_is_named(build):
    rules = f"- {TRIGGER}\n  - Require left is 3 and left > 2\n  - Tell: {{left - 1}}\n  - Add 1 to left"
    stage = await build({"items/Bell.md": thing(rules, props='{left: "3"}')})
    assert "items/Bell.md:11: warning: `left` is the text" in stage.hub.status["vault"]["text"]
    assert await stage.do("poke bell") == "2"
