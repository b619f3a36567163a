import pytest

from miniworld.minds.society.influences import next_alarm
from miniworld.world.goals import appointments_of, plans_of
from tests.fakes import ScriptedModel
from tests.hamlet import at, turn_of, wait_until
from tests.support import open_world

PARTY = "say There is a party in the Cafe at five."


def diary(character):
    return [(occasion.room.name, occasion.start) for _, occasion in appointments_of(character)]


async def test_goals_are_read_as_people_type_them(hamlet, add_to):
    await add_to(
        "Ada",
        "## goals:\nBuild a kite.\n* [x] Buy string.\n1. Meet [[Tom]] in [[The Lane]]\n   at 15:00.\n"
        "- Tea at the TEA ROOM at two, because the Green is shut at 13:30. %%secret%%\n- Wake at six.\n",
    )
    assert diary(hamlet["Ada"]) == [("The Café", at("14:00")), ("The Lane", at("15:00"))]
    assert plans_of(hamlet["Ada"])[1:] == ["Meet Tom in The Lane at 15:00.", "Build a kite.", "Wake at six."]
    await hamlet.play("""
        > goals Ada
        2. Meet Tom in The Lane at 15:00. (next Fri 05 Jun 15:00, The Lane)
        4. Wake at six. (names no room, so it is no appointment)
        Tom> goals Ada
        ! Only Ada and wizards
    """)


async def test_planning_is_private_and_tomorrow_is_given_its_date(hamlet, file_of):
    hamlet.heard("Vi")
    await hamlet.do("plan Fly the kite on the Green tomorrow at noon", by="Ada")
    assert hamlet.heard("Vi") == ["Ada seems to make up their mind."]
    assert "- [ ] On 2026-06-06 at 12:00: Fly the kite" in await file_of("Ada")
    wait_until(hamlet, "2026-06-06 09:00")
    assert diary(hamlet["Ada"]) == [("The Green", at("2026-06-06 12:00"))]
    await hamlet.play("""
        Ada> @drop-goal 2
        ! no goal of that number
        Ada> @drop-goal 1
        Ada> goals
        You have no goals
    """)


async def test_an_invitation_is_noted_once_by_those_who_hear_it_and_survives_a_restart(hamlet_folder):
    async with open_world(hamlet_folder) as hamlet:
        await hamlet.do(PARTY)
        await hamlet.do("say Come to the café at 5 pm!")
    assert (hamlet_folder / "characters/Ada.md").read_text("utf-8").split("## Goals\n")[1] == (
        "- [ ] Be in The Café on 2026-06-05 at 17:00, because Vi said, "
        '"There is a party in the Cafe at five."\n'
    )
    async with open_world(hamlet_folder) as hamlet:
        assert diary(hamlet["Ada"]) == [("The Café", at("17:00"))]
        assert diary(hamlet["Tom"]) == diary(hamlet["Vi"]) == []


@pytest.mark.parametrize(
    "words",
    [
        "I was in the Cafe at five.",
        "The Cafe closes at five.",
        "Don't go to the Cafe at five.",
        "There is a party on the moon at five.",
        "There is a party in the Cafe at 09:00.",
        "The party in the Cafe at five is cancelled.",
    ],
)
async def test_what_is_no_invitation(hamlet, words):
    await hamlet.do(f"say {words}")
    assert diary(hamlet["Ada"]) == []


async def test_a_whispered_invitation_reaches_no_bystander(hamlet):
    await hamlet.do("east")
    await hamlet.do("whisper Tom Meet me here at three.")
    assert diary(hamlet["Tom"]) == [("The Lane", at("15:00"))]
    assert diary(hamlet["Una"]) == []


async def test_nobody_comes_for_someone_they_dislike_or_breaks_a_promise(hamlet, add_to):
    await add_to("Tom", "## Relationships\n- Vi: you distrust strangers.\n")
    await hamlet.do("east")
    await hamlet.do(PARTY)
    await hamlet.do("say There is a dance on the Green at half past five.")
    assert diary(hamlet["Tom"]) == []
    assert diary(hamlet["Una"]) == [("The Café", at("17:00"))]


async def test_calling_it_off_strikes_it_out(hamlet, file_of):
    await hamlet.do(PARTY)
    await hamlet.do("say Is the party in the Cafe cancelled?")
    assert diary(hamlet["Ada"])
    await hamlet.do("say The party in the Cafe is cancelled.")
    assert "- [-] Be in The Café" in await file_of("Ada")


async def test_talk_cannot_grow_a_file_without_end(hamlet, file_of):
    await hamlet.do("plan Build a kite.", by="Ada")
    for day in range(6, 26):
        await hamlet.do(f"say Come to the Cafe on 2026-06-{day:02} at noon.")
        wait_until(hamlet, f"2026-06-{day:02} 14:00")
        await hamlet.do("emote yawns.", by="Ada")
    text = await file_of("Ada")
    assert text.count("Be in") == text.count("- [-] Be in") == 6
    assert "- [ ] Build a kite." in text


async def test_an_appointment_pulls_only_when_it_is_time(hamlet):
    await hamlet.do(PARTY)
    assert next_alarm(hamlet["Ada"]) == at("16:57")
    assert not any(urge.line for urge in (await turn_of(hamlet, "Ada")).urges)
    wait_until(hamlet, "16:58")
    (urge,) = (await turn_of(hamlet, "Ada")).urges
    assert urge.line == "go The Café" and "party" in urge.text
    wait_until(hamlet, "18:00")
    assert not (await turn_of(hamlet, "Ada")).urges


async def test_an_agent_walks_to_its_appointment_and_ticks_it_off(hamlet_folder):
    async with open_world(hamlet_folder, seed=1) as hamlet:
        await hamlet.runtime.shoggoth.reconnect([ScriptedModel()])
        await hamlet.do("plan Have tea in the Cafe today at 13:10", by="Ada")
        async for _ in hamlet.runtime.residents.turns(until=at("13:20")):
            pass
        assert hamlet["Ada"].room is hamlet["The Café"]
    assert "- [x] On 2026-06-05 at 13:10: Have tea" in (hamlet_folder / "characters/Ada.md").read_text(
        "utf-8"
    )


async def test_a_locked_character_keeps_its_file(hamlet, file_of):
    await hamlet.do("@set Ada locked -> true")
    await hamlet.do(PARTY)
    await hamlet.do("talk to Vi Hello.", by="Ada")
    assert "locked" in await hamlet.refused("plan Escape.", by="Ada")
    assert (await file_of("Ada")).endswith("You build kites.\n")


async def test_with_goals_off_no_appointment_is_made_or_kept(hamlet_folder):
    world = hamlet_folder / "world.md"
    world.write_text(world.read_text().replace("clock:", "settings: {goals: false}\nclock:"))
    async with open_world(hamlet_folder) as hamlet:
        await hamlet.do(PARTY)
        assert diary(hamlet["Ada"]) == []
        await hamlet.do("plan Meet Tom in The Lane today at 15:00.", by="Ada")
        await hamlet.do("say Well.", by="Ada")
        assert plans_of(hamlet["Ada"]) == ["Meet Tom in The Lane today at 15:00."]
        assert next_alarm(hamlet["Ada"]) is None
