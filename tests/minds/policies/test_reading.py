"""Replies from servers that ignore the schema."""

import pytest

REPLIES = [
    ("**SAY** hi there", "say hi there", ""),
    ("> go north", "go north", ""),
    ("```\ngo north | to stretch my legs\n```", "go north", "to stretch my legs"),
    ("```moo\nemote waves.\n```", "emote waves.", ""),
    ("`go east`", "go east", ""),
    ("Ada: say Fine day. | to be civil", "say Fine day.", "to be civil"),
    ("Sure! Here is my move:\n\n1. go north\n2. go east", "go north", ""),
    ("**Command:** examine Bo", "examine Bo", ""),
    ("<think>say I melted it</think>north", "go north", ""),
    ("say I melted it</think>go to Lane.", "go north", ""),
    ('talk to Bo: "Any eggs?" | hungry', "talk to Bo -> Any eggs?", "hungry"),
    ("say I *never ever* lie.", "say I *never ever* lie.", ""),
    ("say It is 3*4 feet by 2*3.", "say It is 3*4 feet by 2*3.", ""),
    ("say *smiles warmly* Come in. *Never* knock.", "say Come in. *Never* knock.", ""),
    ('{"move": "say", "words": "Good day.\\nPat: And to you."}', "say Good day.", ""),
    ("say Good day. Bo: And to you.", "say Good day.", ""),
    ('{"move": "say", "words": "今日は晴れです。明日は雨が', "say 今日は晴れです。", ""),
    ("say Ada, the smith, says 'It's hot.'", "say It's hot.", ""),
    ("go Mill", "go north", ""),
    ('Here you go: {"command": "go east", "reason": "rakes"}', "go east", "rakes"),
    ('{"move": "say", "words": "Fine day. It may be wet la', "say Fine day.", ""),
    ('{"move": "say", "words": "This | that.", "reason": "a\\nb"}', "say This | that.", "a b"),
]


async def test_the_one_command_in_a_reply_is_read(play):
    async with play(billions=27, settings="menu: on") as stage:
        stage.session()
        for reply, command, reason in REPLIES:
            stage.model.answer = reply
            record = await stage.residents.rehearse(stage["Ada"])
            assert (record.command, record.reason) == (command, reason), reply


async def test_a_missing_exit_is_refused_and_the_next_prompt_lists_the_real_ones(play):
    async with play("go west", billions=27) as stage:
        assert not (await stage.residents.step(stage["Ada"])).ok
        assert "You can go north or east" in await stage.do("@imp Ada")


@pytest.mark.parametrize("reply", ["@destroy Bo", "quit", "I would rather not.", "{}"])
async def test_even_a_guided_wizard_gets_no_command_that_is_never_offered(play, reply):
    async with play(answer=reply, billions=27, settings="menu: on") as stage:
        await stage.do("@set Ada role -> wizard")
        record = await stage.residents.step(stage["Ada"])
        assert (record.command, record.ok, record.calls) == ("", False, 2)
        assert not stage.world.recent[stage["Ada"].id]


async def test_plain_words_are_speech_when_a_person_waits(play):
    async with play(answer=lambda request: "Down by the ford, I think.", billions=3) as stage:
        await stage.do("say Ada, I am off to find the cow.")
        assert (
            await stage.residents.step(stage["Ada"])
        ).command == "talk to Pat -> Down by the ford, I think."


async def test_an_empty_reply_costs_one_turn_and_is_reported(play):
    async with play("  ") as stage:
        empty, following = await stage.take(2)
        assert (empty.ok, empty.calls, following.ok) == (False, 1, True)
        assert "empty" in empty.summary()["error"]


async def test_a_small_model_that_takes_no_pattern_is_held_to_a_schema(play):
    async with play(regex=False) as stage:
        await stage.residents.step(stage["Ada"])
    assert stage.model.requests[0].schema


async def test_a_script_is_read_without_its_constraint(play):
    reply = 'Good morning," she said, and turned away.'
    async with play(reply, regex=False, settings="prompt_form: script") as stage:
        await stage.do("say Hello, Ada")
        assert (await stage.residents.step(stage["Ada"])).command.endswith("> Good morning,")
