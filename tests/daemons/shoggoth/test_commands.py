"""The model as a user meets it: the status line, `@llm-status`, `@llm-config`, `config` and `doctor`."""

import pytest
from click.testing import CliRunner

from miniworld.cli import miniworld
from miniworld.commands.engine.inputs import LINE, run_line
from miniworld.commands.engine.registry import reaction
from miniworld.config import Config
from miniworld.errors import UserError
from miniworld.models.protocol import ModelError
from tests.fakes import Refuse
from tests.models.helpers import ask, until
from tests.real_ollama import SMALLEST
from tests.support import cli, open_world


def run(*words):
    result = CliRunner().invoke(
        miniworld, list(map(str, words)), standalone_mode=False, catch_exceptions=False
    )
    return result.return_value or 0, result.output


async def test_the_status_line_gives_the_cause_to_wizards_and_keeps_it_out_of_the_world(starter, server):
    async with open_world(starter, llm="ollama", host=server.url) as stage:
        shoggoth, status = stage.runtime.shoggoth, stage.hub.status
        stage.session()
        await ask(shoggoth)
        await until(lambda: status["model"]["text"] == "scripted (ollama)")
        server.stop()
        with pytest.raises(ModelError):
            await ask(shoggoth)
        cause = f"Ollama at 127.0.0.1:{server.port} is not answering. Start it: ollama serve"
        assert status["model"] == {"text": cause, "level": "error", "public": "Agents are resting."}
        assert cause in await stage.do("@llm-status")
        server.start()
        await until(lambda: status["model"]["level"] == "ok")
        assert stage.heard() == []


async def test_status_and_the_model_list_load_nothing(starter, server):
    server.models = ["small:1b", "large:8b", "an-embed:1b"]
    async with open_world(starter, llm="auto", host=server.url) as stage:
        assert "large:8b, not loaded yet" in await stage.do("@llm-status")
        listed = (await stage.session().view("models"))["models"]
        assert [model["name"] for model in listed] == ["large:8b", "small:1b"]
        assert not stage.runtime.shoggoth.pool.started
        await stage.do(listed[1]["line"])
        assert (await ask(stage.runtime.shoggoth)).model == "small:1b"
        assert "1 answered" in await stage.do("@llm-status")
        with pytest.raises(UserError):
            await stage.session("Eliza").view("models")


async def test_llm_config_holds_at_once_and_survives_a_restart(starter, server, monkeypatch):
    server.models = ["one:1b", "two:2b"]
    async with open_world(starter) as stage:
        await stage.play(f"""
            > @llm-status
            The language model is off
            > @llm-config host = {server.url}
            > @llm-config llm -> ollama
            $MINIWORLD_LLM will override
            > @llm-config temperature hot
            ! a number from 0 to 2
            Eliza> @llm-config model two:2b
            ! Only a wizard
        """)
        assert (await ask(stage.runtime.shoggoth)).model == "two:2b"
        assert "ollama pull three" in await stage.do("@llm-config model three")
        await stage.do("@llm-config model one:1b")
        assert (await ask(stage.runtime.shoggoth)).model == "one:1b"
    monkeypatch.delenv("MINIWORLD_LLM")
    assert "one:1b" in cli("exec", "--vault", starter, "@llm-status").stdout
    assert not [file for file in starter.rglob("*.md") if server.url in file.read_text("utf-8")]


async def test_neither_a_rule_nor_an_agent_can_choose_the_server(stage):
    line = "@llm-config host 127.0.0.1:9"
    with pytest.raises(UserError, match="types the command"):
        outcome = stage.runtime.keeper.apply(LINE, actor=stage.world.player.id, line=line)
        await stage.hub.answer(outcome.tx.requests[0])
    last = reaction(order=999)(lambda tx, registry: run_line(tx, registry, tx.world.player, line))
    stage.hub.registry.add(last)
    assert "a person types it" in await stage.refused("look")
    stage.hub.registry.at(reaction).remove(last)
    assert Config.load().host == ()


def test_config_shows_sets_and_mends(monkeypatch):
    assert run("config", "host", "a:1", "b:2") == (0, "host is now a:1, b:2.\n")
    assert run("config", "seed=4") == (0, "seed is now 4.\n")
    assert run("config", "seed") == (0, "4\n")
    assert run("config", "seed", "-1")[0] == 1
    rows = [" ".join(line.split()) for line in run("config", "--model", "m")[1].splitlines()]
    assert {"llm off environment", "model m flag", "seed 4 file", "think off default"} <= set(rows)
    Config().path.write_text("seed = 'lucky'")
    assert run("config", "seed", "default") == (0, "seed is now unset.\n")
    assert Config.load().seed is None


def test_doctor_gives_each_fault_its_remedy(server, starter, tmp_path):
    flags = ("doctor", "--vault", starter, "--llm", "ollama", "--host", server.url)
    status, said = run(*flags)
    assert (status, "scripted:latest writes" in said, said.splitlines()[-1]) == (0, True, "No faults found.")
    status, said = run(*flags, "--model", "gemma3")
    assert status == 1 and "ollama pull gemma3" in said
    server.answer = Refuse(500, "model requires more system memory")
    assert "Choose a smaller one" in run(*flags)[1]
    server.stop()
    status, said = run(*flags)
    assert status == 1 and "ollama serve" in said
    assert "neither a hub name nor a folder" in run("doctor", "--llm", "embedded", "--model", tmp_path)[1]
    Config().path.parent.mkdir(exist_ok=True)
    Config().path.write_text("seed = \n")
    status, said = run("doctor", "--vault", tmp_path)
    assert status == 1 and "line 1" in said and "miniworld init" in said


def test_doctor_takes_a_real_turn_and_is_not_content_with_small_talk(server, starter):
    server.models, server.version = ["tiny:360m"], "0.33.0"
    flags = ("doctor", "--vault", starter, "--llm", "ollama", "--host", server.url)
    status, said = run(*flags)
    assert status == 0 and "It took a turn" in said and "room for the prompts" not in said
    assert "Eliza" in str(server.requests[-1]) and "pattern" in server.requests[-1]["format"]
    server.answer = lambda body: (
        Refuse(400, "Failed to initialize samplers") if "format" in body else "Hello."
    )
    status, said = run(*flags)
    assert status == 1 and "Failed to initialize samplers" in said


@pytest.mark.real_model
def test_doctor_advises_more_slots_to_a_server_with_one(ollama, starter):
    status, said = run(
        "doctor", "--vault", starter, "--llm", "ollama", "--host", ollama().url, "--model", SMALLEST
    )
    assert status == 0 and "OLLAMA_NUM_PARALLEL=2" in said
