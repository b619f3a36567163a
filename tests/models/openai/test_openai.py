"""What servers of the OpenAI protocol add to it, against a scripted one."""

import json

import pytest

from tests.fakes import Refuse
from tests.models.helpers import ask

LM_STUDIO = {
    "key": "my-1b",
    "params_string": "12B",
    "max_context_length": 131_072,
    "loaded_instances": [{"id": "my-1b", "config": {"context_length": 8192}}],
    "capabilities": {"trained_for_tool_use": True},
}
LLAMA_PROPS = {"default_generation_settings": {"n_ctx": 16_384}, "chat_template": "{% if x %}<think>"}


async def model_on(schedule, server, **settings):
    scheduler = schedule(llm="openai", host=server.url, **settings)
    await scheduler.warm_up()
    return scheduler.model_for("1")


@pytest.mark.parametrize(
    ("listed", "pages", "expected"),
    [
        ({}, {}, (1, 4096, False, False)),
        ({"max_model_len": 32_768}, {}, (1, 32_768, False, False)),
        ({"metadata": {"max_request_context_length": 8192}}, {}, (1, 8192, False, False)),
        (
            {"context_length": 10**6, "supported_parameters": ["tools", "reasoning"]},
            {},
            (1, 10**6, True, True),
        ),
        (
            {"owned_by": "llamacpp", "meta": {"n_params": 27 * 10**9}},
            {"/props": LLAMA_PROPS},
            (27, 16_384, False, True),
        ),
        ({}, {"/api/v1/models": {"models": [LM_STUDIO]}}, (12, 8192, True, False)),
        ({"meta": "odd", "context_length": "long", "capabilities": ["chat"]}, {}, (1, 4096, False, False)),
    ],
    ids=["silent", "vLLM", "Ray Serve", "OpenRouter", "llama-server", "LM Studio", "odd"],
)
async def test_what_the_server_reports_wins_over_the_name(schedule, server, listed, pages, expected):
    server.models, server.listed, server.pages = ["my-1b"], {"my-1b": listed}, pages
    model = await model_on(schedule, server)
    assert (model.billions, model.context_tokens, model.tools, model.thinking) == expected


async def test_a_set_context_holds_up_to_what_there_is(schedule, server):
    server.listed = {"scripted:latest": {"max_model_len": 8192}}
    contexts = [(await model_on(schedule, server, context_tokens=n)).context_tokens for n in (2048, 9000)]
    assert contexts == [2048, 8192]


async def test_a_schema_is_sent_strictly_and_known_to_hold_or_not(schedule, server):
    loose = {
        "type": "object",
        "properties": {"to": {"type": "object", "properties": {"door": {"enum": ["a"]}}}},
    }
    scheduler = schedule(llm="openai", host=server.url)
    assert json.loads((await ask(scheduler, schema=loose)).text) == {"to": {"door": "a"}}
    assert scheduler.model_for("1").schema
    server.enforces = False
    assert not (await model_on(schedule, server)).schema


async def test_a_limit_that_strict_mode_refuses_is_given_up_before_strict_mode_is(schedule, server):
    refused = Refuse(400, "Invalid schema for response_format: 'minLength' is not permitted")
    server.answer = lambda body: refused if "minLength" in str(body) else None
    schema = {"type": "object", "properties": {"words": {"type": "string", "minLength": 1}}}
    assert json.loads((await ask(schedule(llm="openai", host=server.url), schema=schema)).text)["words"]
    assert server.requests[-1]["response_format"]["json_schema"]["strict"]


async def test_content_in_parts_is_their_text(schedule, server):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "a secret"}]}
    picture = {"type": "image_url", "image_url": {"url": "x"}}
    server.answer = {"pieces": [[thought, {"type": "text", "text": "Good "}, picture], [{"text": "day"}]]}
    reply = await ask(schedule(llm="openai", host=server.url))
    assert (reply.text, reply.reasoning) == ("Good day", "a secret")


async def test_hidden_reasoning_is_counted_by_the_servers_figure(schedule, server):
    usage = {"completion_tokens": 903, "completion_tokens_details": {"reasoning_tokens": 900}}
    server.answer = {"pieces": ["Good day"], "usage": usage}
    reply = await ask(schedule(llm="openai", host=server.url))
    assert (reply.text, reply.reasoning, reply.reasoning_tokens) == ("Good day", "", 900)


@pytest.mark.parametrize(
    ("name", "settings", "effort", "cap"),
    [
        ("plain-8b", {}, None, 10),
        ("plain-8b", {"reasoning_effort": "high", "think_tokens": 500}, "high", 510),
        ("gpt-oss-20b", {}, "low", 2058),
    ],
)
async def test_reasoning_effort(schedule, server, name, settings, effort, cap):
    server.models = [name]
    await ask(schedule(llm="openai", host=server.url, **settings), max_tokens=10)
    assert (server.requests[-1].get("reasoning_effort"), server.requests[-1]["max_tokens"]) == (effort, cap)
