import json
import shutil
import time

import pytest

from tests import real_ollama
from tests.fakes import FakeServer
from tests.support import cli

KEYS = {"turn", "actor", "actor_id", "command", "reason", "ok", "room", "room_id", "source", "calls"}


def run(vault, url, *args):
    done = cli("run", "--vault", vault, "--llm", "ollama", "--host", url, *args)
    assert done.returncode == 0, done.stderr
    return done


def story(done):
    turns = [json.loads(line) for line in done.stdout.splitlines()]
    assert all(set(turn) > KEYS | {"prompt_tokens", "output_tokens", "seconds"} for turn in turns)
    return [{**turn, "seconds": 0} for turn in turns]


def test_one_seed_gives_one_story_however_slow_the_server(village, tmp_path):
    twin = shutil.copytree(village, tmp_path / "twin")
    with FakeServer() as server:
        first = story(run(village, server.url, "--turns", 20, "--seed", 7, "--json"))
        server.answer = lambda request: time.sleep(0.02)
        assert story(run(twin, server.url, "--turns", 20, "--seed", 7, "--json")) == first
    assert [turn["turn"] for turn in first] == list(range(1, 21))
    assert (village / "memories/Ada").is_dir()


def test_a_question_left_by_exec_is_answered_first_and_a_duration_ends_the_run(village):
    assert cli("exec", "--vault", village, "say Bo, any eggs?").returncode == 0
    with FakeServer("None today.") as server:
        lines = run(village, server.url, "--duration", "2s").stdout.splitlines()
    assert lines[0].endswith('[Yard] Bo says to Pat, "None today."')


@pytest.mark.parametrize(
    ("args", "cause"), [(("--llm", "off"), "off"), (("--duration", "soon"), "such as 90s")]
)
def test_it_says_why_it_cannot_start(village, args, cause):
    done = cli("run", "--vault", village, "--turns", 1, *args)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr and "Traceback" not in done.stderr


@pytest.mark.real_model
def test_both_agents_act_through_the_embedded_model(starter):
    model = real_ollama.SOURCES[real_ollama.SMALLEST]
    flags = ("--llm", "embedded", "--model", model, "--turns", 3, "--seed", 1, "--json")
    turns = story(cli("run", "--vault", starter, *flags))
    assert {turn["actor"] for turn in turns} == {"Eliza", "Moss"}
    assert all(turn["ok"] for turn in turns)


@pytest.mark.real_model
@pytest.mark.skipif(not real_ollama.program(), reason=real_ollama.NO_PROGRAM)
def test_both_agents_act_through_a_real_ollama(starter):
    with real_ollama.RealOllama() as server:
        turns = story(
            run(starter, server.url, "--model", real_ollama.SMALLEST, "--turns", 4, "--seed", 1, "--json")
        )
    assert {turn["actor"] for turn in turns} == {"Eliza", "Moss"}
    assert all(turn["ok"] for turn in turns)
