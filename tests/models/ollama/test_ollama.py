"""The Ollama back end, against a scripted server that keeps the rules of Ollama's source."""

import json
from types import SimpleNamespace

import psutil
import pytest

from miniworld.models.ollama.client import address
from miniworld.models.ollama.templates import SAMPLE, own_layout
from miniworld.models.protocol import ModelError
from tests.fakes import Refuse
from tests.fakes.server import GO_TEMPLATE, JINJA_TEMPLATE
from tests.models.helpers import ask

NAME = "scripted:latest"
SPEECH = {"prefill": 'Ada says,\n"', "regex": 'Yes"\n', "stop": ("\n",)}
#: Each token of context takes 128 KiB.
EIGHT_BILLION = {
    "general.parameter_count": 8 * 10**9,
    "llama.context_length": 131_072,
    "llama.block_count": 32,
    "llama.embedding_length": 4096,
    "llama.attention.head_count": 32,
    "llama.attention.head_count_kv": 8,
}
GIB = 2**30


@pytest.fixture
def loaded(schedule, server):
    """Has the server show these facts, and gives a scheduler and its model."""

    async def load(shown=None, **settings):
        server.shown[NAME] = shown or {}
        scheduler = schedule(llm="ollama", host=server.url, **settings)
        await scheduler.warm_up()
        return scheduler, scheduler.model_for("1")

    return load


@pytest.mark.parametrize(
    ("version", "template", "continues"),
    [("0.33.0", JINJA_TEMPLATE, True), ("0.24.0", GO_TEMPLATE, False)],
    ids=["its own template", "a template that closes the turn"],
)
async def test_prefill_and_pattern_go_by_the_raw_route(loaded, server, version, template, continues):
    server.version, server.continues = version, continues
    scheduler, model = await loaded({"template": template})
    assert model.prefill and model.regex
    assert (await ask(scheduler, **SPEECH)).text == 'Yes"'
    prompt = "<|im_start|>user\nHello there<|im_end|>\n<|im_start|>assistant\nAda says,\n"
    assert (server.requests[-1]["prompt"], server.requests[-1]["raw"]) == (prompt, True)


async def test_a_template_that_we_cannot_run_costs_the_pattern_and_no_turn(loaded):
    scheduler, model = await loaded({"template": "{% unheard_of %}"})
    assert (model.prefill, model.regex) == (True, False)
    assert (await ask(scheduler, **SPEECH)).text


async def test_a_wrong_guess_at_a_template_is_not_used(loaded, server):
    server.continues = False
    _, model = await loaded({"template": "{{ range .Messages }}<start_of_turn>{{ end }}"})
    assert not model.prefill


def test_templates_run_as_on_the_hub_but_in_a_sandbox():
    no_system = (
        "{{ bos_token }}{% for m in messages %}"
        "{% if m.role == 'system' %}{{ raise_exception('no') }}{% endif %}"
        "{% generation %}{{ m.content }}{{ eos_token }}{% endgeneration %}{% endfor %}"
    )
    assert own_layout(no_system, "</s>")(SAMPLE) == "Hi\n\nHi</s>Hi</s>Hi</s>"
    assert own_layout("{% if 1 %}Hi{{ messages.__class__.__mro__ }}{% endif %}", "") is None


@pytest.mark.parametrize(("version", "steers"), [("0.24.0", True), ("0.33.0-rc2", False)])
async def test_only_an_older_server_needs_its_slots_kept(loaded, server, version, steers):
    server.version = version
    scheduler, _ = await loaded()
    for owner in "abab":
        await ask(scheduler, owner, text=f"I am {owner}")
    assert any("~{9}" in str(body) for body in server.trials) == steers
    assert scheduler.model_for("a").keeps_prompts != steers
    assert ("OLLAMA_NUM_PARALLEL" in scheduler.pool.stations[0].backend.cache_note(NAME)) == steers


@pytest.mark.parametrize(
    ("shown", "holds"),
    [({}, True), ({"details": {"format": "safetensors"}}, False), ({"remote_host": "https://far"}, False)],
    ids=["GGUF", "MLX", "cloud"],
)
@pytest.mark.parametrize("think", [False, True])
async def test_it_is_known_whether_a_schema_holds(loaded, shown, holds, think):
    _, model = await loaded(shown | {"capabilities": ["completion", "thinking", "tools"]}, think=think)
    assert (model.schema, model.regex, model.tools, model.thinking) == (
        holds,
        holds and not think,
        True,
        True,
    )
    assert model.thinking_tokens == 2048 * think


@pytest.mark.parametrize(
    ("family", "abilities", "settings", "think"),
    [
        ("gptoss", ["thinking"], {}, "low"),
        ("gptoss", ["thinking"], {"think": True}, "medium"),
        ("gptoss", ["thinking"], {"reasoning_effort": "high"}, "high"),
        ("qwen3", ["thinking"], {}, False),
        ("qwen3", ["thinking"], {"think": True}, True),
        ("llama", [], {"reasoning_effort": "high"}, False),
    ],
)
async def test_each_model_is_told_to_think_in_its_own_way(loaded, server, family, abilities, settings, think):
    shown = {"details": {"family": family}, "capabilities": ["completion", *abilities]}
    scheduler, _ = await loaded(shown, **settings)
    reply = await ask(scheduler, schema={"type": "object", "properties": {"a": {"const": 1}}}, max_tokens=30)
    assert json.loads(reply.text) == {"a": 1}
    assert server.requests[-1]["think"] == think
    assert server.requests[-1]["options"]["num_predict"] == 30 + 2048 * bool(think)


@pytest.mark.parametrize(("typed", "sent"), [(None, None), ("2h", "2h"), ("90", "90s"), ("-1", -1)])
async def test_keep_alive_goes_with_every_request(loaded, server, typed, sent):
    scheduler, _ = await loaded(keep_alive=typed)
    await ask(scheduler)
    assert {body.get("keep_alive") for body in (*server.trials, *server.requests)} == {sent}


async def test_the_server_and_not_the_name_says_what_a_model_is(schedule, server):
    server.models = ["alias:9b", "vectors:8b", "albert:7b"]
    server.listed = {"alias:9b": {"remote_host": "https://far"}}
    server.shown = {"vectors:8b": {"capabilities": ["embedding"]}, "albert:7b": {"model_info": EIGHT_BILLION}}
    scheduler = schedule(llm="ollama", host=server.url, context_tokens=4096)
    assert (await ask(scheduler)).model == "albert:7b"
    assert scheduler.model_for("1").billions == 8


def on_cpu(slots=1):
    return lambda context: {"size": 5 * GIB + slots * context * 2**17, "size_vram": 0}


def on_gpu(gigabytes):
    return lambda context: (size := on_cpu()(context)) | {"size_vram": min(size["size"], gigabytes * GIB)}


def refusing(context):
    if context > 8192:
        raise Refuse(500, "model requires more system memory than is available")
    return on_cpu()(context)


@pytest.mark.parametrize(
    ("footprint", "free", "usual", "loads"),
    [
        (on_cpu(), 32, 4096, [4096, 32_768]),
        (on_cpu(), 8, 4096, [4096, 16_384]),
        (on_cpu(), 1, 4096, [4096]),
        (on_cpu(slots=4), 16, 4096, [4096, 32_768, 16_384, 8192]),
        (on_gpu(8), 1, 4096, [4096, 32_768, 16_384]),
        (on_gpu(4), 32, 4096, [4096]),
        (refusing, 32, 4096, [4096, 8192]),
        (on_gpu(48), 32, 65_536, [65_536]),
    ],
)
async def test_an_unset_context_is_as_large_as_memory_allows(
    loaded, server, monkeypatch, footprint, free, usual, loads
):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=free * GIB))
    server.footprint, server.usual_context = footprint, usual
    for _ in range(2):  # The second time finds it loaded, and leaves it so.
        scheduler, model = await loaded({"model_info": EIGHT_BILLION})
        await ask(scheduler)
        assert (model.context_tokens, server.loads) == (loads[-1], loads)


async def test_the_key_is_sent_and_is_in_no_error(loaded, server, monkeypatch):
    monkeypatch.setenv("OLLAMA_API_KEY", "sesame")
    scheduler, _ = await loaded()
    server.answer = Refuse(400, "bad request from sesame")
    with pytest.raises(ModelError, match=r"from \[key\]"):
        await ask(scheduler)
    assert server.headers["Authorization"] == "Bearer sesame"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8000", "http://127.0.0.1:8000"),
        ("[::1]", "http://[::1]:11434"),
        ("::1", "http://[::1]:11434"),
        ("::", "http://[::1]:11434"),
        ("[::]:8000", "http://[::1]:8000"),
        (' "box:8000" ', "http://box:8000"),
        ("'box'", "http://box:11434"),
        ("box:99999", "http://box:11434"),
        ("http://box", "http://box"),
        ("me:pw@box", "http://me:pw@box:11434"),
        ("ollama.com", "https://ollama.com"),
        ("https://box/ollama/v1/", "https://box/ollama"),
    ],
)
def test_ollama_host_is_read_as_ollama_reads_it(typed, meant, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", typed)
    assert address(None) == meant
