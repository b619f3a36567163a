"""Who reads a line: the tagger, a large model in its absence, or nobody."""

import asyncio
import json
from types import SimpleNamespace

import pytest

from miniworld.config import Config
from miniworld.minds.understanding.service import Understanding
from miniworld.minds.understanding.shapes import Kind, Tone
from miniworld.models.embedders.backends import LocalEmbedder
from miniworld.models.protocol import Completion, Model, ModelError
from miniworld.world.conditions import written
from tests.support import open_world

ANSWER = {"kind": "request", "tone": "plain", "errand": "bring", "things": ["the can"], "to": "Moss"}


def seat_of(billions, calls):
    async def complete(call):
        calls.append(call)
        return Completion(json.dumps({"answer": {**ANSWER, "source": "", "verb": "", "words": ""}}))

    return SimpleNamespace(model=Model("ollama", "m", billions=billions), complete=complete)


async def test_without_the_tagger_a_large_model_is_asked_once_and_a_small_one_never(stage, caplog):
    understanding, calls = Understanding(), []
    line = stage["Eliza"], stage["The Traveler"], "Take the can to Moss."
    assert not (await understanding.line(*line, seat=seat_of(0.4, calls))).is_read
    assert not calls and "a model of 3B or more" in caplog.text
    for _ in range(2):
        found = await understanding.line(*line, seat=seat_of(8, calls))
        assert written(found.wish, stage.world) == "bring Watering Can to Moss"
    assert len(calls) == 1 and "Watering Can" not in calls[0].messages[0].content


@pytest.mark.parametrize("is_slow", [False, True])
async def test_an_embedder_that_fails_or_is_slow_leaves_the_line_unread(is_slow, caplog):
    class Faulty(LocalEmbedder):
        async def tag(self, lines):
            if is_slow:
                await asyncio.Event().wait()
            raise ModelError("The embedder failed.")

    understanding = Understanding(lambda: Faulty(Config.embedder.default, "cpu"), patience=0.01)
    assert not (await understanding.read("Bring the can.")).is_read
    assert ("still loading" if is_slow else "The embedder failed.") in caplog.text


async def test_the_tagger_is_not_run_on_another_embedder():
    other = LocalEmbedder("someone/else", "cpu")
    assert not (await Understanding(lambda: other).read("Bring the can.")).is_read
    assert other.worker.pid is None


@pytest.mark.real_model
async def test_the_real_tagger_reads_requests_remarks_and_goals(starter):
    async with open_world(starter, embedder=Config.embedder.default) as stage:
        understanding, eliza = stage.runtime.residents.understanding, stage["Eliza"]

        def wishes(found):
            return "; ".join(written(wish, stage.world) for wish in found.wishes)

        for line, kind, expected in [
            ("Eliza, could you fetch me the spyglass?", Kind.REQUEST, "bring Telescope to The Traveler"),
            ("I’d love a cup of tea", Kind.REQUEST, "bring Cup of Tea to The Traveler"),
            (
                "Sound the bell, then wait in the greenhouse.",
                Kind.REQUEST,
                "use ring on Ferry Bell; wait in The Glasshouse",
            ),
            ("Bring me a hammer.", Kind.REQUEST, ""),
            ("Don't ring the bell.", Kind.PROHIBITION, "use ring on Ferry Bell"),
            ("Please don't ring the bell, my head aches.", Kind.PROHIBITION, "use ring on Ferry Bell"),
            ("Don't bring me a pear, bring me some tea.", Kind.REQUEST, "bring Cup of Tea to The Traveler"),
            ("Don't go anywhere.", Kind.REQUEST, "wait in The Garden"),
            ("Don't wait for me.", Kind.PROHIBITION, "wait in The Garden"),
            ("make tea", Kind.REQUEST, "use make on Kettle"),
            ("I took Moss a pear once.", Kind.REMARK, ""),
            ("Can the bell be rung without a rope?", Kind.QUESTION, ""),
            ("Who rang the bell?", Kind.QUESTION, ""),
            ("", Kind.REMARK, ""),
            ("?!", Kind.REMARK, ""),
        ]:
            found = await understanding.line(eliza, stage["The Traveler"], line)
            assert (found.kind, wishes(found)) == (kind, expected), line
        assert (await understanding.read("灯 \u200b🙂 " * 2000)).is_read
        assert (await understanding.read("You clumsy oaf.")).tone == Tone.INSULT
        assert wishes(await understanding.goal(eliza, "Give [[Moss]] a pear.")) == "bring Pear to Moss"
        assert wishes(await understanding.goal(eliza, "Win the game")) == "win"
        assert wishes(await understanding.goal(eliza, "Be happy here.")) == ""
