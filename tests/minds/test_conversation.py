import pytest

from miniworld.minds.conversation import Conversations, Purpose, Stage
from miniworld.minds.mood import mood_facts, mood_of
from miniworld.minds.prompt import as_text
from miniworld.minds.society.accuracy import misreports
from miniworld.storage.index.importance import importance
from miniworld.world.events import Memory
from tests.hamlet import turn_of, wait_until
from tests.support import open_world, write_files


def test_a_conversation_is_opened_answered_closed_and_opened_again():
    opener, answerer = Conversations(), Conversations()
    opener.spoke(2, 1, Purpose.TELL, "The roof leaks.")
    assert opener.stage(2, 1) is Stage.WAITING and opener.stage(3, 1) is Stage.OPEN
    assert answerer.stage(1, 7, "The roof leaks.") is Stage.OWING
    answerer.spoke(1, 8, Purpose.ANSWER)
    assert opener.stage(2, 1, "Buy a bucket.") is Stage.OWING
    opener.spoke(2, 2, Purpose.ANSWER)
    assert answerer.stage(1, 8, "So I will.") is Stage.CLOSED
    assert answerer.stage(1, 8, "Have you one?") is Stage.OWING
    assert [opener.stage(2, turn) for turn in (2, 4, 5)] == [Stage.CLOSED, Stage.CLOSED, Stage.OPEN]


async def test_two_residents_do_not_talk_for_ever(play):
    async with play() as stage:
        for line in ("@unlink north", "@unlink east", "@set Bo talkativeness -> 1"):
            await stage.do(line)
        await stage.session().close()
        spoke = "".join(
            "s" if record.command.startswith(("say", "talk")) else "-" for record in await stage.take(80)
        )
    assert "sss" in spoke and "s" * 9 not in spoke


async def test_an_answer_is_to_the_one_who_spoke_and_not_to_a_third(play, village):
    write_files(village, {"characters/Cy.md": "---\nlocation: Yard\n---\nYou fish."})
    async with play() as stage:
        await stage.do("talk to Ada The pump is dry.", "Bo")
        await stage.do("talk to Bo The trout are rising.", "Cy")
        record = await stage.residents.step(stage["Ada"])
    prompt = as_text(record.attempts[0].prompt.request)
    assert record.command.startswith("talk to Bo") and "pump is dry" in prompt and "trout" not in prompt


@pytest.mark.parametrize(
    ("deeds", "direction"),
    [
        (["give Tongs to Ada"], "Pat gave Ada the Tongs. Have Ada thank Pat"),
        (["@set Tongs belongs_to -> Ada", "drop Tongs", "take Tongs"], "without asking. Have Ada scold Pat"),
    ],
)
async def test_a_deed_is_taken_up_once(play, deeds, direction):
    async with play() as stage:
        for line in ("@create Tongs", *deeds):
            await stage.do(line)
        for _ in range(3):
            await stage.residents.step(stage["Ada"])
        assert sum(direction in as_text(request) for request in stage.model.requests) == 1


async def test_examples_are_a_small_models_own_earlier_lines(play, village):
    ada = village / "characters/Ada.md"
    ada.write_text(ada.read_text() + "\n## Example dialogue\nBo: Hot?\nAda: Hot as a forge, lad.\n")
    async with play() as stage:
        await stage.do("say Ada, good morning.")
        await stage.residents.step(stage["Ada"])
    shown = [message.role for message in stage.model.requests[0].messages if "a forge" in message.content]
    assert shown == ["assistant"]


@pytest.mark.parametrize(
    ("line", "wrong"),
    [
        ("There's a dance in the Café at five o'clock.", False),
        ("Vi is holding a dance at the tea room at 5 pm, Tom!", False),
        ("Are you going to Vi's dance?", False),
        ("I love a dance in the evening.", False),
        ("Meet my sister. She is on the Green.", False),
        ("There's a dance on the Green at five.", True),
        ("There's a dance in the Café at six.", True),
        ("There's a dance in the Café tomorrow at five.", True),
        ("There's a dance! It's at the harbour.", True),
        ("Come to my dance in the Café at five.", True),
        ("Una's dance is in the Café at five.", True),
        ("I'm throwing a big dance in the Café.", True),
        ("I hear you are hosting a dance.", True),
        ("There is a boxing match in the Lane at nine tonight.", True),
    ],
)
async def test_a_wrong_place_time_or_host_is_caught(hamlet, line, wrong):
    await hamlet.do("say I am hosting a dance in the Café at five.")
    assert misreports(hamlet["Ada"], hamlet["Tom"], line) == wrong


async def test_untrue_news_is_never_spoken(play):
    async with play(answer=lambda request: 'The dance is in the Shed at five."') as stage:
        await stage.do("@teleport Bo -> Lane")
        await stage.do("say There is a dance in the Mill tomorrow at five.")
        await stage.do("@teleport Lane")
        await stage.do("south", "Bo")
        record = await stage.residents.step(stage["Ada"])
    assert record.attempts[0].flaw == "untrue" and "Shed at five" not in record.command


async def test_a_mood_comes_of_memories_and_fades(hamlet):
    await hamlet.play("> @create Kite\n> give Kite to Ada")
    assert mood_facts(hamlet["Ada"]) == ["Ada feels pleased, because Vi gives Ada the Kite."]
    assert "You feel pleased." in [item.text for item in (await turn_of(hamlet, "Ada")).knowledge]
    wait_until(hamlet, "14:00")
    assert mood_of(hamlet["Ada"]).level == 0


async def test_she_keeps_away_from_someone_who_has_wronged_her(hamlet, add_to):
    await add_to("Tom", "## Relationships\n- Una: You resent her.\n  - She lied. (lie:: -3)\n")
    weights = (await turn_of(hamlet, "Tom")).weights
    assert weights["go"] > 1 > weights["talk to una"]


def test_what_was_felt_matters_more():
    seen = Memory(1, 0.0, "Vi takes the Kite.", "saw")
    assert importance(seen._replace(valence=-3), 2) > 2 * importance(seen, 2)


@pytest.mark.real_model
async def test_a_real_model_thanks_for_a_gift(village):
    settings = {"llm": "embedded", "model": "HuggingFaceTB/SmolLM2-135M-Instruct", "seed": 1}
    async with open_world(village, **settings) as stage:
        await stage.play("> @create Hammer\n> give Hammer to Ada")
        record = await stage.runtime.residents.step(stage["Ada"])
    assert record.command.startswith("talk to Pat") and "thank" in record.command.lower()
