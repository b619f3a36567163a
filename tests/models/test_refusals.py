"""What servers refuse, and what comes of it."""

import time
from email.utils import formatdate

import pytest

from miniworld.models.protocol import ChatMessage, ModelCall, ModelError
from miniworld.models.refusals import refusal
from tests.fakes import FakeServer, Refuse
from tests.models.helpers import ask, until


def timed(reply, times):
    return lambda body: times.append(time.monotonic()) or reply


@pytest.mark.parametrize(
    "busy",
    [
        Refuse(429, "slow down", {"Retry-After": "0.05"}),
        {"pieces": ["Ha"], "error": {"code": 429, "message": "Please try again in 50ms"}},
        {"error": {"message": "Rate limit reached. Try again in 0.05s"}},
    ],
    ids=["header", "in a stream", "in a stream, with no code"],
)
async def test_a_429_is_waited_out_and_the_model_is_kept(either, server, busy):
    server.models, times = ["first:8b", "second:4b"], []
    server.replies += [timed(reply, times) for reply in (busy, busy, "Hello")]
    reply = await ask(either)
    assert (reply.text, reply.model, reply.calls) == ("Hello", "first:8b", 3)
    assert min(times[1] - times[0], times[2] - times[1]) >= 0.05
    assert either.mishap is either.problem is None


async def test_a_long_wait_has_agents_rest_and_leaves_the_server_alone(either, server):
    server.answer = Refuse(429, "slow down", {"Retry-After": "900"})
    for _ in range(2):
        with pytest.raises(ModelError, match="is busy: slow down. Agents will try again in 900 s"):
            await ask(either)
    assert len(server.requests) == 1 and either.pool.stations[0].seconds_to_rest > 800


async def test_another_server_answers_while_one_asks_for_a_pause(schedule, server):
    with FakeServer(answer="Hello") as other:
        scheduler = schedule(llm="openai", host=[server.url, other.url])
        await scheduler.warm_up()
        await until(lambda: len(scheduler.pool.working) == 2)
        server.answer = Refuse(429, "slow down", {"Retry-After": "50"})
        assert [(await ask(scheduler, owner)).text for owner in "abcd"] == ["Hello"] * 4
        assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("header", "body", "seconds"),
    [
        ("7", "", 7),
        (lambda: formatdate(time.time() + 600, usegmt=True), "", 600),
        ("soon", "", 0),
        ("-5", "", 0),
        ("", "Please try again in 1m30.5s.", 90.5),
        ("", "You exceeded your current quota. Please retry in 40s.", 40),
    ],
)
def test_the_wait_is_read_in_each_of_its_forms(header, body, seconds):
    error = refusal("It", "m", 429, body, {"retry-after": header() if callable(header) else header}, "")
    assert "is busy" in error.cause and error.wait == pytest.approx(seconds, rel=0.02)


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (Refuse(403, "Your chosen model requires moderation and your input was flagged"), "content rules"),
        (Refuse(400, {"code": "content_filter", "message": "The prompt was filtered"}), "content rules"),
        ({"pieces": ["We"], "finish": "content_filter"}, "content rules"),
        ({"deltas": [{"refusal": "I cannot "}, {"refusal": "help."}]}, "declined to answer: I cannot help"),
        ({"pieces": [[{"type": "refusal", "refusal": "No."}]]}, "declined to answer: No"),
    ],
)
async def test_moderation_and_a_refusal_cost_one_turn(schedule, server, reply, said):
    scheduler = schedule(llm="openai", host=server.url)
    server.replies += [reply, "Hello"]
    with pytest.raises(ModelError, match=said):
        await ask(scheduler)
    assert (await ask(scheduler)).text == "Hello"


@pytest.mark.parametrize(
    "reply",
    [
        Refuse(429, {"code": "insufficient_quota", "message": "You exceeded your current quota"}),
        Refuse(402, "Payment required"),
        Refuse(429, "you have reached your weekly usage limit"),
    ],
)
async def test_an_exhausted_quota_is_named_and_not_hammered(either, server, reply):
    server.answer = reply
    with pytest.raises(ModelError, match="your quota is used up"):
        await ask(either)
    assert len(server.requests) == 1 and "quota" in str(either.problem)


@pytest.mark.parametrize("refused", [Refuse(400, "Bad request"), Refuse(500, "System role not supported")])
async def test_a_refused_system_message_goes_in_the_first_user_message(either, server, refused):
    server.answer = lambda body: refused if body["messages"][0]["role"] == "system" else "Hello"
    call = ModelCall((ChatMessage("system", "Be Ada."), ChatMessage("user", "Speak.")))
    for _ in range(2):
        assert (await either.submit("1", lambda seat: seat.complete(call))).text == "Hello"
    assert server.requests[-1]["messages"] == [{"role": "user", "content": "Be Ada.\n\nSpeak."}]
    assert len(server.requests) == 3


async def test_a_request_that_fails_for_another_reason_keeps_later_system_messages(either, server):
    server.replies += [Refuse(400, "Bad request")] * 2
    call = ModelCall((ChatMessage("system", "Be Ada."), ChatMessage("user", "Speak.")))
    with pytest.raises(ModelError, match="Bad request"):
        await either.submit("1", lambda seat: seat.complete(call))
    await either.submit("1", lambda seat: seat.complete(call))
    assert server.requests[-1]["messages"][0]["role"] == "system"
