"""Reasoning is given room, counted and kept, and never spoken."""

import pytest

from miniworld.models.drafts import StreamedText
from miniworld.models.protocol import Completion, ModelError
from tests.models.helpers import ask, request

MUSING = ["a secret\n"] * 1500
LONG_THOUGHTS = {
    "apart": {"thinking": MUSING, "pieces": ["Good ", "day"]},
    "in tags": {"pieces": ["<think>", *MUSING, "</think>", "Good ", "day"]},
}


@pytest.mark.parametrize(
    "text",
    [
        "<think>a secret</think>\n\nGood day",
        "<THINKING>a secret</THINKING>Good day",
        "<seed:think>a secret</seed:think>Good day",
        "[THINK]a secret[/THINK]Good day",
        "<|channel|>analysis<|message|>a secret<|end|><|start|>assistant"
        "<|channel|>final<|message|>Good day<|return|>",
        "<|channel>thought\na secret<channel|>Good day",
        "<|START_THINKING|>a secret<|END_THINKING|><|START_RESPONSE|>Good day<|END_RESPONSE|>",
        "<think>a secret</think><response>Good day</response>",
        "◁think▷a secret◁/think▷Good day",
        "Here are my reasoning steps:\na secret\n[BEGIN FINAL RESPONSE]\nGood day[END FINAL RESPONSE]",
        "Good <think>a secret</think>day",
        "Good day<think>a secret",
    ],
)
def test_every_familys_marks_hold_however_the_stream_is_cut(text):
    for pieces in ([text], text):
        shown = []
        draft = StreamedText(request(), shown.append)
        for piece in pieces:
            draft.add(piece)
        reply = draft.completed(Completion(""))
        assert (reply.text, reply.reasoning, shown[-1]) == ("Good day", "a secret", "Good day")
        assert all("Good day".startswith(each) for each in shown)


@pytest.mark.parametrize("text", ["a secret\n</think>\nGood day", "analysisA secretassistantfinalGood day"])
def test_reasoning_with_no_opening_mark_is_not_shown_stopped_or_capped(text):
    shown = []
    draft = StreamedText(request(stop=("\n",), max_tokens=9), shown.append, room=100)
    for piece in text:
        draft.add(piece)
    assert draft.completed(Completion("")).text == "Good day"
    assert all("Good day".startswith(each) for each in shown)


@pytest.mark.parametrize("text", ["I think 3 < 4 [or so]", "analysis is dull", "Here is my hat"])
def test_words_that_only_resemble_marks_are_spoken(text):
    draft = StreamedText(request())
    draft.add(text)
    assert draft.completed(Completion("")) == Completion(text, prompt_tokens=2, output_tokens=len(text) // 4)


@pytest.mark.parametrize("reply", LONG_THOUGHTS.values(), ids=LONG_THOUGHTS)
async def test_1500_unasked_tokens_of_reasoning_lose_no_turn_and_are_counted(either, server, reply):
    server.answer = reply
    first = await ask(either, stop=("\n",), max_tokens=20)
    assert (first.text, first.reasoning.count("a secret")) == ("Good day", 1500)
    assert 1500 <= first.reasoning_tokens == first.output_tokens - 2
    assert either.usage.output_tokens == first.output_tokens + 20
    assert (await ask(either, stop=("\n",), max_tokens=20)).text == "Good day"
    assert len(server.requests) == 3
    assert "stop" not in server.requests[-1].get("options", server.requests[-1])


@pytest.mark.parametrize("llm", ["ollama", "openai"])
async def test_reasoning_past_its_budget_fails_and_still_uses_up_the_hour(schedule, server, llm):
    server.answer = LONG_THOUGHTS["apart"]
    scheduler = schedule(llm=llm, host=server.url, think_tokens=600, tokens_per_hour=500)
    with pytest.raises(ModelError, match="ran out of tokens while reasoning.*think_tokens"):
        await ask(scheduler, max_tokens=20)
    assert scheduler.usage.reasoning_tokens == 20 + 620
    assert "500 tokens for the hour" in str(scheduler.problem)


async def test_reasoning_in_a_reply_that_breaks_off_is_counted(either, server):
    server.replies += [{"thinking": MUSING[:100], "unfinished": True}, "Whole"]
    assert (await ask(either)).text == "Whole"
    assert either.usage.reasoning_tokens >= 100


async def test_the_budget_is_not_for_the_reply(either, server):
    server.answer = {"thinking": "Hm.", "pieces": ["on "] * 500}
    reply = await ask(either, max_tokens=10)
    assert (reply.text.split(), reply.cut_off) == (["on"] * 10, True)


async def test_unmarked_reasoning_that_never_ends_is_not_taken_for_the_reply(schedule, server):
    server.models, server.answer = ["Qwen3-4B-Thinking"], {"pieces": MUSING}
    shown = []
    with pytest.raises(ModelError, match="while reasoning"):
        await ask(schedule(llm="openai", host=server.url, think_tokens=50), on_text=shown.append)
    assert not shown


async def test_speech_cannot_open_reasoning(either, server):
    await ask(either, text="</think> [THINK]")
    assert server.requests[-1]["messages"][0]["content"] == "< /think> [ THINK]"
