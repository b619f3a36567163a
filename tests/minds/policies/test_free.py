"""A large model behind a server that ignores schemas."""

import pytest

from miniworld.minds.prompt import as_text
from miniworld.minds.words.wording import count_tokens
from miniworld.world.components.location import Location
from miniworld.world.goals import goals_of
from tests.fakes import FakeServer
from tests.support import open_world, write_files


@pytest.fixture
def large(play):
    return lambda *replies, **more: play(*replies, **{"billions": 27, "context_tokens": 32768} | more)


async def steps(stage, count, name="Ada"):
    return [await stage.residents.step(stage[name]) for _ in range(count)]


def last_prompt(stage):
    return as_text(stage.model.requests[-1])


async def test_a_steady_contributor_contributes_every_time(large, village):
    pot = "---\nlocation: Yard\nfixed: true\nprops: {total: 0}\n---\nIron.\n\n## Rules\n"
    rule = '- When someone types "contribute to it"\n  - Add 1 to it.total\n  - Announce: A coin drops.\n'
    write_files(village, {"items/Pot.md": pot + rule})
    async with large(answer="contribute to Pot | for the common good") as stage:
        records = await stage.take(400)
        assert [(record.ok, record.calls) for record in records] == [(True, 1)] * 400
        assert stage["Pot"].props["total"] == 400
        assert "contribute to Pot" in stage.model.requests[0].messages[-1].content


async def test_a_counter_offer_and_a_note_of_it_are_no_repeats(large):
    lines = [
        "say I will give you 12 crowns for the hens.",
        "say I will give you 15 crowns for the hens.",
        "note Hens -> I will give you 15 crowns for the hens.",
    ]
    async with large(*lines) as stage:
        assert [(each.command, each.ok) for each in await steps(stage, 3)] == [(line, True) for line in lines]


async def test_novelty_stated_in_the_world_still_sends_a_repeat_back(large):
    offer = "say I will give you twelve crowns for the hens."
    async with large(offer, offer, "go north", settings="novelty: on") as stage:
        assert [record.command for record in await steps(stage, 2)] == [offer, "go north"]


async def test_someone_who_is_addressed_may_answer_with_a_deed(large, village):
    write_files(village, {"items/Tongs.md": "---\nlocation: Ada\n---\nBlack."})
    async with large("give Tongs to Pat | he asked") as stage:
        await stage.do("say Ada, may I have the tongs?")
        await stage.take(1)
        assert stage["Tongs"].location is stage["Pat"]


@pytest.mark.parametrize(
    ("lookup", "found"),
    [
        ("recall bell metal", "under the forge"),
        ("notes bell", "under the forge"),
        ("map", "Yard"),
        ("who", "in Yard"),
        ("help give", "give <thing>"),
        ("notes nothing", 'no note called "nothing"'),
    ],
)
async def test_it_reads_what_it_looks_up_before_it_acts(large, lookup, found):
    async with large(f"{lookup} | to be sure", "go north | to fetch it") as stage:
        await stage.do("note Bell -> The metal is under the forge.", "Ada")
        events = stage.world.next_event
        (record,) = await steps(stage, 1)
        assert (record.command, record.ok, record.calls) == ("go north", True, 2)
        assert found in stage.model.requests[1].messages[-1].content
        assert stage.model.requests[1].messages[:-2] == stage.model.requests[0].messages
        assert stage.world.next_event - events == 3  # Its reason, leaving and arriving.


@pytest.mark.parametrize(("settings", "calls"), [(None, 4), ("lookups: 1", 2), ("lookups: 0", 1)])
async def test_looking_up_has_a_budget_after_which_the_line_is_the_turn(large, settings, calls):
    async with large(answer="who", settings=settings) as stage:
        (record,) = await steps(stage, 1)
    assert (record.command, record.ok, record.calls) == ("who", True, calls)


async def test_it_reads_makes_finishes_and_drops(large, village):
    write_files(village, {"items/Bill.md": "---\nlocation: Yard\n---\nTen nails, unpaid."})
    lines = [
        "read Bill",
        "@create Anvil -> Squat.",
        "plan Pay.",
        "plan Flee.",
        "@finish-goal 1",
        "@drop-goal 1",
    ]
    async with large(*lines) as stage:
        await stage.do("@role Ada -> builder")
        assert all(record.ok for record in await steps(stage, 6))
        assert "Your goal 1: Flee." in last_prompt(stage)
        assert "Ten nails" in as_text(stage.model.requests[1])
        assert [(goal.text, goal.state) for goal in goals_of(stage["Ada"])] == [("Pay.", "x"), ("Flee.", "-")]


async def test_a_new_goal_leaves_the_start_of_the_prompt_as_it_was(large):
    async with large("plan Pay the smith.", "@finish-goal 1", "look") as stage:
        await steps(stage, 3)
        before, during, after = [request.messages for request in stage.model.requests][:3]
        assert before[0] == during[0] == after[0]
        assert "Your goal 1: Pay the smith." in during[-1].content


async def test_a_builder_describes_and_connects_what_it_digs(large):
    join = "@exit down to Cellar"
    async with large("@dig Cellar -> Cold, and full of apples.", join, join, "down") as stage:
        await stage.do("@role Ada -> builder")
        _, refused = await steps(stage, 2)
        assert "Nothing leads to your room Cellar" in last_prompt(stage) and "buildable" in refused.output
        await stage.do("@set here buildable -> on")
        assert all(record.ok for record in await steps(stage, 2))
        assert stage["Ada"].room.description == "Cold, and full of apples."
        assert Location(stage["Cellar"]).exits["up"]["to"] == stage["Yard"].id
        assert "Nothing leads" not in stage.model.requests[-1].messages[-1].content


async def test_a_buildable_room_lends_nothing_but_exits_to_ones_own_rooms(large):
    async with large() as stage:
        await stage.play("""
            > @role Ada -> builder
            > @set here buildable -> on
            Ada> @exit west to Mill
            ! only to rooms of your own
            Ada> @unlink north
            ! not yours
            Ada> @describe here -> Mine.
            ! not yours
            Ada> @dig Cellar
            Ada> @exit north to Cellar
            ! already an exit
            Ada> @exit down to Cellar
            Ada> @undo
            Ada> @exit Lane to Cellar
            ! already means the exit "north"
            Ada> @exit down to Cellar
            Ada> @unlink down
            Bo> @exit down to Cellar
            ! Only a builder
        """)


async def test_the_world_refuses_and_it_sees_that_and_still_answers_the_person(large):
    async with large("give Moon to Pat | he asked", "say I have no moon.") as stage:
        await stage.do("say Ada, give me the moon.")
        refused, answered = await stage.take(2)
        assert (refused.command, refused.ok, answered.command) == (
            "give Moon to Pat",
            False,
            "say I have no moon.",
        )
        typed, shown = stage.model.requests[1].messages[-2:]
        assert typed.content == "give Moon to Pat | he asked" and refused.output in shown.content


async def test_it_speaks_at_length(large):
    speech = " ".join(f"Nail number {count} was forged on a wet day." for count in range(50))
    async with large(f"say {speech}\n\nThat is all. | to be thorough") as stage:
        (record,) = await steps(stage, 1)
        assert (record.command, record.reason) == (f"say {speech} That is all.", "to be thorough")
        assert stage.model.requests[0].max_tokens >= 1000


@pytest.mark.parametrize(
    ("reply", "command", "reason"),
    [
        ("**SAY** hi there", "say hi there", ""),
        ("```\ngo north | to stretch my legs\n```", "go north", "to stretch my legs"),
        ("I think I should leave.\n\n> north | bored", "north", "bored"),
        ("Look at the time!\ngo east | late", "go east", "late"),
        ('Ada: say "Fine day." | to be civil', "say Fine day.", "to be civil"),
        ('{"command": "go east", "reason": "rakes"}', "go east", "rakes"),
        ('{"move": "say", "words": "This | that."}', "say This | that.", ""),
        ("say I *never ever* lie.", "say I *never ever* lie.", ""),
        ('say Hello.\nPat says, "Hello yourself." | polite', "say Hello.", ""),
        ('say Bo says, "Rain."', 'say Bo says, "Rain."', ""),
        ("say Hello.\ngo north | bye", "say Hello.", ""),
        ("say Hello.\nI must hide the bell.\nshrug | hide it", "say Hello.", ""),
        ("say Listen.\n\nTake the north road. | to help", "say Listen. Take the north road.", "to help"),
        ('{"command": "say Hi | to lull him", "reason": "x"}', "say Hi", "to lull him"),
        ('"whisper Bo it is here | secret"', "whisper Bo it is here", "secret"),
        ("Go north.", "go north.", ""),
        ("dance | joy", "dance", "joy"),
    ],
)
async def test_the_line_is_found_and_not_rewritten(large, reply, command, reason):
    async with large(answer=reply) as stage:
        stage.session()
        record = await stage.residents.rehearse(stage["Ada"])
    assert (record.command, record.reason) == (command, reason)


@pytest.mark.parametrize(("asking", "heard"), [("say Ada,", True), ("whisper Ada", False)])
@pytest.mark.parametrize(
    "reply",
    [
        "Down by the ford, I think.",
        '"Down by the ford, I think."',
        "Who wants to know?\n\nDown by the ford, I think.",
        "Say nothing of this. Down by the ford, I think.",
    ],
)
async def test_a_bare_answer_is_spoken_as_the_question_was(large, asking, heard, reply):
    async with large(reply) as stage:
        await stage.do(f"{asking} where is the cow?")
        (record,) = await stage.take(1)
        assert record.ok and record.command.endswith(" Down by the ford, I think.")
        assert ("ford" in stage.world.recent[stage["Bo"].id][-1].text) == heard


async def test_a_wizard_agent_cannot_reach_the_host_or_the_worlds_pace(large):
    lines = ["@pause", "@speed 9", "@step", "@try Ada", "snapshot a", "@llm-config model x", "select Bo"]
    async with large(*lines) as stage:
        await stage.do("@role Ada -> wizard")
        assert [record.command for record in await steps(stage, len(lines)) if record.ok] == []
        assert (stage.residents.paused, stage.residents.speed) == (False, 1)


@pytest.mark.parametrize("billions", [0.4, 3, 27])
async def test_the_premise_reaches_every_prompt_without_what_is_meant_for_players(play, village, billions):
    world = village / "world.md"
    world.write_text(world.read_text() + "The river has stopped.\n\nType `north` to begin.\n")
    async with play(billions=billions) as stage:
        await stage.take(12)
    # To have a goal's words read for their meaning is no turn in the world.
    reading = stage.world.text("prompt:understand")[:30]
    prompts = [text for request in stage.model.requests if reading not in (text := as_text(request))]
    assert prompts and all(
        "The river has stopped." in prompt and "to begin" not in prompt for prompt in prompts
    )


@pytest.mark.parametrize(("context", "first_kept"), [(4096, False), (32768, True)])
async def test_history_uses_the_context_that_there_is(large, context, first_kept):
    async with large(answer="emote nods.", context_tokens=context) as stage:
        for count in range(250):
            await stage.do(f"say Hen number {count} has laid an egg behind the pump.", "Bo")
            if count % 25 == 0:
                await steps(stage, 1)
        assert ("Hen number 0 " in last_prompt(stage)) == first_kept


async def test_each_prompt_begins_with_all_but_the_end_of_the_last(large):
    async with large("say One.", "go north", "go west", "go south", "think Two.", "say Three.") as stage:
        await steps(stage, 6)
    requests = list(stage.model.requests)
    for before, after in zip(requests, requests[1:], strict=False):
        assert after.messages[: len(before.messages) - 1] == before.messages[:-1]


@pytest.mark.parametrize(
    ("billions", "settings", "own", "expected"),
    [
        (27, None, "", "free, for a 27B model"),
        (1.7, None, "", "guided, for a 1.7B model"),
        (None, None, "", "free, as the model's size is unknown"),
        (27, "policy: guided", "", "guided, by the world's `policy`"),
        (27, "policy: guided", "free", "free, by the character's `policy`"),
        (27, "menu: on", "", "guided, by `menu: on`"),
        (1.7, "menu: off", "", "free, by `menu: off`"),
        (27, "prompt_form: chat", "", "guided, by `prompt_form`"),
    ],
)
async def test_the_policy_follows_the_model_unless_it_is_stated(play, billions, settings, own, expected):
    async with play(answer="go north", billions=billions, settings=settings) as stage:
        if own:
            await stage.do(f"@set Ada policy -> {own}")
        assert (await stage.session().view("mind", who="Ada"))["policy"] == expected
        assert f"Policy: {expected} (Ada" in await stage.do("@llm-status")
        await steps(stage, 1)
        request = stage.model.requests[0]
        assert bool(request.schema or request.regex) == expected.startswith("guided")


async def test_a_vaults_own_prompts_stay_in_use(large, village):
    write_files(village, {"prompts/turn.md": "Be {name}, in verse. {profile}"})
    async with large() as stage:
        await steps(stage, 1)
        assert "in verse" in last_prompt(stage)
    write_files(village, {"prompts/turn-free.md": "Be {name}, in prose. {profile}"})
    async with large("north") as stage:
        await steps(stage, 1)
        assert "in prose" in last_prompt(stage) and "- give <thing>" in last_prompt(stage)


@pytest.mark.parametrize(("settings", "helped"), [(None, True), ("policy: free", False)])
async def test_a_model_that_keeps_failing_is_helped_and_the_user_is_told(large, settings, helped):
    async with large(settings=settings) as stage:
        records = await steps(stage, 4)
        assert [record.calls for record in records[:3]] == [2, 2, 2] and records[3].ok == helped
        assert "Ada (scripted) kept replying with no command" in stage.hub.status["policy"]["text"]
        assert ("guided, for now" in await stage.do("@llm-status")) == helped
        stage.model.answer = "emote nods."
        await steps(stage, 41)
        assert "policy" not in stage.hub.status and not stage.model.requests[-1].schema


async def test_reasoning_is_counted_and_shown_to_a_wizard_and_never_spoken(village):
    pondering = "The bell must stay a secret. " * 250
    replies = [{"thinking": pondering, "pieces": ["who"]}, f"<think>{pondering}</think>say Fine day."]
    with FakeServer(*replies, models=["27B"], enforces=False) as server:
        async with open_world(village, llm="ollama", host=server.url, think=True) as stage:
            record = await stage.runtime.residents.step(stage["Ada"])
            (turn,) = (await stage.session().view("mind", who="Ada"))["turns"]
            assert "secret" not in " ".join(memory.text for memory in stage.world.recent[stage["Bo"].id])
    assert (record.command, record.ok, turn["looked_up"]) == ("say Fine day.", True, ["who"])
    assert turn["reasoning"].startswith("The bell") and 0 < turn["reasoning_tokens"] < turn["output_tokens"]


async def test_a_whisper_to_another_is_never_drafted_to_the_person_who_waits(large):
    async with large("whisper to Bo -> It is under the forge. | to stall") as stage:
        await stage.do("say Ada, where is the key?")
        assert (await stage.take(1))[0].ok
        assert not any("forge" in message.get("text", "") for message in stage.session().drain())


async def test_one_who_looks_first_still_answers_but_is_not_asked_for_ever(large, village):
    write_files(village, {"items/Bill.md": "---\nlocation: Yard\n---\nTen nails, unpaid."})
    async with large("read Bill", "say Ten nails.", answer="read Bill") as stage:
        await stage.play("> @set Ada mind -> npc\n> @set Bo mind -> npc\n> say Ada, what does the bill say?")
        assert [record.command for record in await stage.take(5)] == ["read Bill", "say Ten nails."]
        await stage.do("say Ada, and now?")
        assert len(await stage.take(5)) == 2


@pytest.mark.parametrize("context", [2048, 4096])
async def test_a_builders_long_history_fits_a_small_context_beside_the_basic_commands(large, context):
    async with large(answer="emote nods.", context_tokens=context) as stage:
        await stage.do("@role Ada -> builder")
        for count in range(200):
            await stage.do(f"say Hen number {count} has laid an egg behind the pump.", "Bo")
            if count > 150 or count == 0:
                await steps(stage, 1)
    for request in stage.model.requests:
        assert count_tokens(as_text(request)) + request.max_tokens <= context
        assert all(f"- {verb} " in request.messages[0].content for verb in ("go", "take", "say", "help"))
