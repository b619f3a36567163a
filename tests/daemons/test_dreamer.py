"""Dreams, summaries, interviews and what enters prompts, with a scripted model."""

import pytest

from miniworld.models.protocol import ModelError
from miniworld.world.components.memory import Memories
from tests.fakes import ScriptedModel
from tests.support import moment_of


async def think_with(stage, *replies, **abilities):
    model = ScriptedModel(*replies, **abilities)
    await stage.runtime.shoggoth.reconnect([model])
    return model


async def chat(stage, lines):
    await stage.do("@teleport Eliza")
    await stage.do("say Eliza, my brother Jonah worked at the mill until the night that it burned down.")
    for number in range(lines):
        await stage.do(f"say Pebble {number}.")


async def test_no_whisper_enters_a_dream_or_a_summary(stage):
    await stage.do("@teleport Eliza")
    await stage.do("whisper Eliza The password of the Jonah cellar is medlar, and has been since 1887.")
    await chat(stage, 205)
    await stage.do("whisper Eliza Jonah's other password is medlar too, as it has been since 1901.")
    model = await think_with(stage, *["The pebbles kept coming."] * 2)
    await stage.do("dream", "Eliza")
    notes = Memories(stage["Eliza"]).notes
    assert len(notes) == 2 and "medlar" not in str([notes, model.requests])


async def test_a_dream_mixes_old_and_new_and_links_to_its_sources(stage):
    await chat(stage, 24)
    model = await think_with(stage, "all is one.", "Jonah left the mill.\nHe may be near. Who knows? Not I.")
    told = await stage.do("dream", "Eliza")
    text = "I keep thinking about The Traveler. Perhaps Jonah left the mill. He may be near."
    assert f"You dream: {text}\n" in told
    prompt = model.requests[0].messages[0].content
    assert "Jonah" in prompt and "Pebble 23" in prompt
    assert stage.heard()[-1] == "Eliza dozes for a moment."

    await stage.do("@save")
    (file,) = (stage.path / "notes" / "Eliza").iterdir()
    jonah = next(memory for memory in Memories(stage["Eliza"]).recent if "Jonah" in memory.text)
    assert f"#^m{jonah.id}]]" in file.read_text() and "kind: dream" in file.read_text()
    fact, dream = (await stage.session("Eliza").send("recall Jonah left")).data["hits"]
    assert (fact["text"], dream["text"], dream["derived"]) == (jonah.text, text, "dream")


async def test_a_failed_dream_leaves_nothing(stage):
    assert "nothing to dream of" in await stage.refused("dream")
    await chat(stage, 1)
    assert "needs a language model" in await stage.refused("dream")
    await think_with(stage, answer=ModelError("The server at secret-host broke."))
    assert await stage.refused("dream", "Eliza") == "Dreaming needs a language model."
    assert Memories(stage["Eliza"]).notes == Memories(stage["The Traveler"]).notes == {}


@pytest.mark.parametrize(
    ("billions", "summary"), [(27, "In short: Jonah and pebbles."), (0.4, "burned down")]
)
async def test_an_idle_agent_dreams_once_and_summarises_an_old_stretch(stage, billions, summary):
    await chat(stage, 210)
    await think_with(stage, answer="Jonah and pebbles.", billions=billions)
    dreamer, memories = stage.runtime.dreamer, Memories(stage["Eliza"])
    await dreamer.dream_if_due()
    assert memories.notes == {}, "She is being spoken to."
    stage.runtime.keeper.pass_time(120)
    for _ in range(2):
        await dreamer.dream_if_due()
    dream, summed_up = memories.notes.values()
    assert (dream["kind"], summed_up["kind"]) == ("dream", "summary")
    assert summary in summed_up["text"]
    assert max(summed_up["sources"]) == memories.recent[99].id
    assert len(memories.recent) == 212


async def test_an_interview_answers_from_memory_and_leaves_no_trace(stage):
    await chat(stage, 30)
    model = await think_with(stage, 'At the mill." And then she left.', "I don't know him.\"")
    before = stage.world.next_event
    reply = await stage.session().send("@interview Eliza -> Where did Jonah work?")
    assert reply.data["answer"] == "At the mill."
    assert 'Moss answers, "I don\'t know him."' in await stage.do("@interview Moss -> Who is Jonah?")
    assert "Your brother Jonah worked at the mill" in model.requests[0].messages[-1].content
    assert stage.world.next_event == before
    assert "Only a wizard" in await stage.refused("@interview Eliza -> Any secrets?", "Moss")


async def test_older_memories_that_fit_enter_the_prompt_unasked(stage):
    await chat(stage, 12)
    eliza, librarian = stage["Eliza"], stage.runtime.librarian
    everything = list(Memories(eliza).recent)

    async def recalled(query, history):
        turn = moment_of(eliza, small=True, history=history, query=query)
        await librarian.add_recalled(turn)
        return [item.text for item in turn.knowledge]

    assert await recalled("Who worked at the mill?", everything) == []
    assert librarian.recall.index.pid is None
    assert await recalled("Who worked at the mill?", everything[-5:]) == [everything[1].text]
    assert await recalled("Is it raining?", everything[-5:]) == []
    assert await recalled("Hello!", []) == [everything[1].text], "On meeting, what he once told her."
    await stage.do("emote polishes a lantern.")
    assert await recalled("A lantern.", everything[-5:]) == []
    await stage.do("say A mill grinds slowly.", "Eliza")
    await stage.do("say Is it a mill?")
    assert await recalled("The mill.", everything[-5:]) == [everything[1].text]
    await stage.runtime.keeper.perform(eliza.id, "recall Jonah")
    assert await recalled("Is it raining?", everything[-5:]) == [everything[1].text]
