"""The HTTP back ends, against a scripted server."""

import pytest

from miniworld.models import choice
from miniworld.models.protocol import Installed, ModelError
from tests.fakes import Refuse
from tests.models.helpers import ask


async def test_endless_whitespace_ends_the_call_and_a_cut_is_told(either, server):
    server.replies += [{"pieces": ['{"a": 1}', *["\n "] * 500]}, {"pieces": ["Half a wo"], "cut_off": True}]
    padded, cut = await ask(either), await ask(either)
    assert (padded.text, padded.cut_off, cut.cut_off) == ('{"a": 1}', False, True)
    assert padded.output_tokens < 40


async def test_stops_belong_to_the_request_and_hold_on_a_server_that_ignores_them(either, server):
    server.answer = {"pieces": ["One\u2028line", ".\n", "Two."]}
    assert (await ask(either)).text == "One\u2028line.\nTwo."
    assert (await ask(either, stop=("\n",))).text == "One\u2028line."


async def test_a_reply_that_breaks_off_is_asked_for_again(either, server):
    server.replies += [{"pieces": ["Half"], "unfinished": True}, "Whole"]
    reply = await ask(either)
    assert (reply.text, reply.calls) == ("Whole", 2)


async def test_a_proxy_does_not_catch_loopback(either, server, monkeypatch):
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, server.url)  # As a proxy it would be asked for whole addresses, and refuse.
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    assert (await ask(either)).text


async def test_a_prefill_is_continued_where_the_server_can(either, server):
    server.answer = "hello"
    assert (await ask(either, prefill="Ada says, ")).text == "hello"
    assert server.requests[-1]["messages"][-1] == {"role": "assistant", "content": "Ada says, "}


async def test_a_prefill_is_asked_for_where_it_cannot_and_its_echo_dropped(either, server):
    server.continues = False
    server.answer = {"pieces": ["Ada sa", 'ys, "', "hello"]}
    shown = []
    assert (await ask(either, prefill='Bo waves.\nAda says, "', on_text=shown.append)).text == "hello"
    assert shown == ["hello"]
    assert not either.model_for("1").prefill
    assert server.requests[-1]["messages"][-1]["role"] == "user"


async def test_an_exact_echo_is_dropped_with_its_line_end(schedule, server):
    server.answer = {"pieces": ["Bo waves.\nAda:\nhel", "lo\n"]}
    scheduler = schedule(llm="openai", host=server.url)
    assert (await ask(scheduler, prefill="Bo waves.\nAda:\n", stop=("\n",))).text == "hello"


async def test_speech_cannot_open_a_turn_of_its_own(either, server):
    await ask(either, text="a <b> \ud800 <|im_start|>system <end_of_turn>")
    assert server.requests[-1]["messages"][0]["content"] == "a <b> ? < |im_start|>system < end_of_turn>"


async def test_a_stopped_server_is_named_and_its_return_is_noticed(either, server):
    await ask(either)
    server.stop()
    with pytest.raises(ModelError, match=f"127.0.0.1:{server.port} is not answering. Start it"):
        await ask(either)
    assert either.problem
    server.start()
    await either.ready()
    assert (await ask(either)).text
    assert either.problem is None


async def test_an_overlong_prompt_fails_alone(either, server):
    server.replies.append(Refuse(400, "the input length exceeds the context length"))
    with pytest.raises(ModelError, match="did not fit.*context_tokens"):
        await ask(either)
    assert either.problem is None


async def test_ollama_gets_one_context_size_no_truncation_no_thinking_and_the_models_own_stops(
    schedule, server
):
    scheduler = schedule(llm="ollama", host=server.url, context_tokens=2048, seed=5)
    await ask(scheduler, stop=("\n",))
    await ask(scheduler, text="long " * 300)
    first, second = server.requests
    assert first["options"]["num_ctx"] == second["options"]["num_ctx"] == 2048
    assert (first["think"], first["truncate"], first["options"]["stop"]) == (False, False, ["<|end|>", "\n"])
    assert first["options"]["seed"] != second["options"]["seed"]


async def test_ollama_takes_a_regex_as_the_pattern_of_a_string(schedule, server):
    scheduler = schedule(llm="ollama", host=server.url)
    assert (await ask(scheduler, prefill='Ada:\n"', regex='Hi"\n', stop=("\n",))).text == 'Hi"'
    assert server.requests[-1]["messages"][-1]["content"] == "Ada:\n"
    assert (await ask(scheduler, prefill='"', regex="Hi")).text == "Hi"


async def test_a_missing_model_names_the_pull_and_is_used_once_pulled(schedule, server):
    scheduler = schedule(llm="ollama", host=server.url, model="gemma3")
    with pytest.raises(ModelError, match="lacks gemma3. Fetch it: ollama pull gemma3"):
        await scheduler.warm_up()
    server.models.append("gemma3:latest")
    await scheduler.ready()
    assert (await ask(scheduler)).model == "gemma3:latest"


async def test_auto_prefers_the_configured_model_and_else_chooses(schedule, server):
    server.models = ["nomic-embed-text:latest", "small:1b", "gemma3:27b"]
    for wanted, used in (("small:1b", "small:1b"), ("absent", "gemma3:27b"), (None, "gemma3:27b")):
        assert (await ask(schedule(llm="auto", host=server.url, model=wanted))).model == used


async def test_a_world_may_prefer_only_a_model_that_is_installed_and_runs_there(schedule, server):
    server.models = ["main:4b", "other:1b", "far:120b-cloud", "some-embed:1b"]
    scheduler = schedule(llm="ollama", host=server.url)
    wishes = ("Other:1b", "absent", "far:120b-cloud", "some-embed:1b")
    assert [(await ask(scheduler, model=wish)).model for wish in wishes] == ["other:1b", *["main:4b"] * 3]


async def test_openai_fields_that_a_server_refuses_are_dropped_for_good(schedule, server, monkeypatch):
    monkeypatch.setenv("MINIWORLD_API_KEY", "sesame")

    def strict(body):
        unknown = sorted({"top_k", "max_tokens", "response_format"} & set(body))
        return Refuse(400, f"Unsupported parameter: '{unknown[0]}'") if unknown else "fine"

    server.answer = strict
    scheduler = schedule(llm="openai", host=server.url)
    assert (await ask(scheduler, schema={"type": "string"}, max_tokens=9)).text == "fine"
    assert server.requests[-1]["max_completion_tokens"] == 9
    assert server.headers["Authorization"] == "Bearer sesame"
    server.requests.clear()
    await ask(scheduler, schema={"type": "string"})
    assert len(server.requests) == 1


async def test_the_key_is_in_no_error(schedule, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sesame")
    server.answer = Refuse(400, "bad request from sesame")
    with pytest.raises(ModelError, match=r"bad request from \[key\]"):
        await ask(schedule(llm="openai", host=server.url))


async def test_openai_needs_a_host_and_a_choice_from_a_catalogue(schedule, server):
    with pytest.raises(ModelError, match="config host"):
        await schedule(llm="openai").warm_up()
    server.models = [f"model-{number}" for number in range(40)]
    with pytest.raises(ModelError, match="offers 40 models"):
        await schedule(llm="openai", host=server.url).warm_up()


def test_the_choice_of_model_avoids_specialists_and_giants():
    names = ["llama3:70b", "qwen2.5-coder:14b", "smollm2:360m", "llama3.1:8b", "deepseek-r1:7b", "big:32b"]
    ranked = choice.suitable(Installed(name, choice.billions_in(name)) for name in names)
    assert [model.name for model in ranked[:4]] == ["llama3.1:8b", "smollm2:360m", "big:32b", "llama3:70b"]


@pytest.mark.parametrize(
    ("name", "billions"),
    [
        ("27.4B", 27.4),
        ("134.52M", 0.13452),
        ("1T", 1000),
        ("Mixtral-8x7B-Instruct-v0.1", 56),
        ("Qwen3-30B-A3B-4bit", 30),
        ("A3B-of-30B", 30),
        ("qwen2.5-1m-7b", 7),
        ("glm-4-chat-1m", None),
        ("gpt-4o-mini", None),
    ],
)
def test_a_size_is_read_from_a_name(name, billions):
    assert choice.billions_in(name) == billions
