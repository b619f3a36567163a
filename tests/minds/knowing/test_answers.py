"""Finding the fact that answers a question, and holding what is said to it."""

import pytest

from miniworld.minds.knowing import checking, facts
from miniworld.minds.knowing.asking import asked_in
from miniworld.minds.knowing.facts import statements
from miniworld.minds.prompt import as_text
from miniworld.models.reader.client import Fetcher
from miniworld.world.events import Memory
from tests.support import open_world, write_files


async def found_for(stage, line):
    await stage.do(f"talk to Ada -> {line}")
    return await stage.runtime.librarian.finder.find(
        asked_in(stage.runtime.residents.taker.observe(stage["Ada"]))
    )


async def test_every_source_is_searched_even_by_words_alone(village):
    files = {
        "lore/Flood.md": "The flood drowned\nnine sheep.",
        "items/Awl.md": "---\nlocation: Ada\n---\nSharp.",
        "items/Rake.md": "---\nlocation: Shed\n---\nBent.",
    }
    async with open_world(write_files(village, files)) as stage:
        await stage.play("Ada> east\nAda> west\nAda> note Prices -> A horseshoe costs four pence.")
        await stage.do("say The ferry leaves on Monday.", "Bo")
        await stage.do("say The ferry leaves on Friday now.", "Bo")
        for question, fact in {
            "What did you melt?": "Ada secretly melted the church bell.",
            "What are you carrying?": "Ada is carrying the Awl.",
            "What scratches around the pump?": "Hens scratch around a pump.",
            "How do I get to the lane?": "To get to Lane, go north.",
            "Where should I go?": "Lane lies north from here. Shed lies east from here.",
            "Where is the rake?": "The Rake is in Shed.",
            "What does a horseshoe cost?": "Prices: A horseshoe costs four pence.",
            "What drowned in the flood?": "The flood drowned nine sheep.",
            "When does the ferry leave?": "The ferry leaves on Friday now.",
            "Who told you about Friday?": "Bo told Ada that the ferry leaves on Friday now.",
        }.items():
            found = await found_for(stage, question)
            assert found.fact and found.fact.text == fact, question


async def test_what_she_made_up_herself_is_no_evidence(village):
    async with open_world(village) as stage:
        await stage.do("say The mayor lives in Tarnmouth.", "Ada")
        assert (await found_for(stage, "Where does the mayor live?")).fact is None


async def test_a_line_that_strays_from_the_fact_is_not_spoken(play):
    wrong = ['The ferry leaves on Sunday."', 'The ferry never leaves on Friday."']
    async with play(*wrong, 'The ferry leaves on Friday. Ask Captain Blood."', *wrong, *wrong) as stage:
        await stage.do("say The ferry leaves on Friday.", "Bo")
        await stage.do("say Ada, when does the ferry leave?")
        record = await stage.residents.step(stage["Ada"])
        assert [attempt.flaw for attempt in record.attempts] == ["invented", "contrary", ""]
        assert record.command == "talk to Pat -> The ferry leaves on Friday."
        await stage.do("say Ada, when does the ferry leave?")
        record = await stage.residents.step(stage["Ada"])
        assert not record.command and "did not keep to" in record.error


@pytest.mark.parametrize(
    "reply",
    [
        '"The ferry leaves on Friday."\n\nBar\n\nMy private reason: to be rid of you',
        "The ferry leaves on Friday. **Private reason:** to be rid of you",
        "The ferry leaves on Friday. Bar: to be rid of you",
        '"The ferry leaves on Friday," I say, my voice firm.\n---\nTo be rid of you.',
    ],
)
async def test_a_middling_models_reason_and_narration_are_not_spoken(play, reply):
    async with play(answer=lambda request: reply, billions=3) as stage:
        await stage.do("say The ferry leaves on Friday.", "Bo")
        await stage.do("say Ada, when does the ferry leave?")
        record = await stage.residents.step(stage["Ada"])
        assert record.command == "talk to Pat -> The ferry leaves on Friday."


async def test_on_the_free_policy_the_fact_is_evidence_and_no_veto(play):
    async with play("say On Sunday. | to tease", billions=27) as stage:
        await stage.do("say The ferry leaves on Friday.", "Bo")
        await stage.do("say Ada, when does the ferry leave?")
        assert (await stage.residents.step(stage["Ada"])).command == "say On Sunday."
        assert "You know this from Bo: The ferry leaves on Friday." in as_text(stage.model.requests[-1])


async def test_an_interview_tells_of_goals_and_feelings(play, village):
    ada = village / "characters/Ada.md"
    ada.write_text(
        ada.read_text() + "\n## Goals\n- Mend the pump.\n\n## Relationships\n- Bo: You distrust him.\n"
    )
    async with play('I want to mend the pump."', 'I distrust Bo."') as stage:
        assert "mend the pump" in await stage.do("@interview Ada -> What are your goals?")
        assert "distrust Bo" in await stage.do("@interview Ada -> What do you think of Bo?")
        assert '"I distrust Bo."' in as_text(stage.model.requests[-1])


@pytest.mark.parametrize(
    ("line", "flaw"),
    [
        ("Your boat has 7 oars.", ""),
        ("Seven.", ""),
        ("Aye, all right. Seven.", ""),
        ("Your boat has nine oars.", "invented"),
        ("Your boat has seven oars, says Tom.", "invented"),
        ("My boat has seven oars.", "contrary"),
        ("Your boat doesn't have seven oars.", "contrary"),
        ("I've got a boat with seven oars.", "contrary"),
        ("I was told that it has seven oars.", ""),
        ("It has plenty.", "evasive"),
    ],
)
def test_flaws_in_an_answer(line, flaw):
    assert checking.flaw_in_answer(line, "Your boat has seven oars.", "seven", "How many oars?") == flaw


def test_an_answer_loses_its_embroidery():
    fact = "The feast falls at midwinter."
    line = "The feast falls at midwinter, when the moon is at its zenith."
    assert checking.without_embroidery(line, fact, 1) == fact


def test_an_admission_loses_its_guess_and_keeps_whom_to_ask():
    assert checking.up_to_a_guess("I don't know, but I think it was the vicar.", "") == "I don't know."
    assert checking.up_to_a_guess("I don't know. Ask Bo.", "Bo") == "I don't know. Ask Bo."
    assert checking.flaw_in_admission("It was the vicar.", "") == "guessed"


def test_a_draft_shows_nothing_that_is_not_in_the_fact():
    assert checking.so_far_faithful("It leaves on Sunday or", "The ferry leaves on Friday.") == "It leaves on"


def test_a_sentence_keeps_the_one_that_it_leans_on():
    lore = "The mill is old. It burned in May.\n\n- Rats came"
    assert statements(lore, "Mill") == (
        "The mill is old.",
        "The mill is old. It burned in May.",
        "Mill: Rats came.",
    )


def test_a_reader_that_is_nowhere_is_named(tmp_path):
    with pytest.raises(OSError, match="neither a hub name nor a folder"):
        Fetcher().fetch(str(tmp_path), report=print)


@pytest.mark.real_model
async def test_the_real_reader_finds_a_fact_in_other_words_or_finds_none(village):
    settings = {"embedder": "sentence-transformers/all-MiniLM-L6-v2", "reader": "deepset/tinyroberta-squad2"}
    async with open_world(village, **settings) as stage:
        await stage.do("say I am allergic to walnuts.")
        await stage.do("say The wedding is on Saturday.", "Bo")
        assert (await found_for(stage, "What are you hoping to get?")).answer == "a better anvil"
        assert (await found_for(stage, "Which day is the wedding?")).answer == "Saturday"
        assert (await found_for(stage, "Where is the wedding?")).is_unknown
        assert (await found_for(stage, "What is my sister allergic to?")).is_unknown


async def test_a_profile_in_the_third_person_is_her_own(village):
    card = (
        "---\nlocation: Yard\n---\nTall.\n\n## Profile\nAda Quill is a smith. She lost her\nthumb in Ghent."
    )
    async with open_world(write_files(village, {"characters/Ada.md": card})) as stage:
        assert (
            await found_for(stage, "Where did you lose your thumb?")
        ).fact.text == "Ada lost Ada's thumb in Ghent."


@pytest.mark.parametrize(("billions", "written"), [(0.4, True), (27, False)])
async def test_a_written_answer_stands_in_only_where_a_guided_model_has_no_fact(
    play, village, billions, written
):
    ada = village / "characters/Ada.md"
    ada.write_text(ada.read_text() + "\n## Rules\n- When someone asks it about anything: Tell: She shrugs.\n")
    reply = 'The ferry leaves on Friday."' if written else "say On Friday."
    async with play(reply, reply, billions=billions) as stage:
        await stage.do("say The ferry leaves on Friday.", "Bo")
        for question, is_written in ("when does the ferry leave?", False), ("who is the mayor?", written):
            await stage.do(f"say Ada, {question}")
            record = await stage.residents.step(stage["Ada"])
            assert ("She shrugs." in stage.heard(), not record.attempts) == (is_written, is_written)


def test_an_overheard_talk_keeps_each_fact_with_its_owner(stage):
    said = [
        'Tom says, "We sold our barge at the fair."',
        'Una says, "You had that barge for years. The mill is mine."',
        'Una says, "The fair was crowded."',
    ]
    memories = [Memory(None, 1.0, line, "heard") for line in said]
    speakers = facts.typed_speakers(memories)
    sold, had, fair = (next(facts.remembered(stage["Eliza"], memory, speakers)) for memory in memories)
    assert sold.text == "Tom and others sold their barge at the fair."
    assert had.text == "Tom had that barge for years. The mill is Una's."
    assert "Una" in fair.passage_for("What did Una say about the fair?")
    assert "Una" not in fair.passage_for("Why did Una go to the fair?")
