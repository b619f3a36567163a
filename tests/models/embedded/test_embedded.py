import asyncio
import json
import os
import re
import subprocess
import sys
import threading
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
import pytest_asyncio

from miniworld.config import Config
from miniworld.daemons.shoggoth.scheduler import Scheduler
from miniworld.models.download import on_disk
from miniworld.models.embedded.backend import EmbeddedModel, embedded_name
from miniworld.models.protocol import Model, ModelError, Priority
from tests.models.helpers import ask, request, until
from tests.support import ROOT

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
STORY = "The old lighthouse keeper climbed the stairs each evening and lit the lamp. " * 4
real = [pytest.mark.real_model, pytest.mark.asyncio(loop_scope="module")]


class TestRealModel:
    pytestmark = real

    @pytest_asyncio.fixture(scope="class", loop_scope="module")
    async def model(self):
        backend = EmbeddedModel(Config.load({"embedded_model": NAME}))
        await backend.prepare(NAME)
        yield backend
        await backend.close()

    async def test_it_continues_a_prefill_and_streams(self, model):
        shown = []
        counting = request("Count to ten.", prefill="1, 2, 3, 4,", temperature=0, stop=("7",), top_tokens=3)
        reply = await model.complete(NAME, counting, "a", shown.append)
        assert (reply.text, reply.cut_off) == (" 5, 6, ", False)
        assert len(shown) > 2 and all(reply.text.startswith(text) for text in shown)
        assert max(reply.first_tokens, key=reply.first_tokens.get) == " "

    async def test_it_obeys_each_kind_of_constraint(self, model):
        async def text(**constraint):
            return (await model.complete(NAME, request(**constraint), "a")).text

        assert re.fullmatch("go (李白|Café) now", await text(regex="go (李白|Café) now"))
        assert await text(grammar='start: "take " ("lamp" | "key")') in ("take lamp", "take key")
        assert json.loads(await text(schema={"enum": [1, "two"]})) in (1, "two")
        with pytest.raises(ModelError, match="grammar failed"):
            await text(regex="(")

    async def test_a_seed_repeats(self, model):
        texts = [
            (await model.complete(NAME, request("A poem?", seed=seed, max_tokens=6, temperature=2), "")).text
            for seed in (1, 1, 2)
        ]
        assert texts[0] == texts[1] != texts[2]

    async def test_each_owner_pays_only_for_new_tokens_within_the_budget(self, model):
        async def turn(owner, news=""):
            return await model.complete(NAME, request(f"{owner}. {STORY}{news}", max_tokens=1), owner)

        model.cache_budget = 0
        await turn("Zed")
        model.cache_budget = 2**30
        assert (await turn("Ann")).cached_tokens == 0
        one = model.cache_bytes
        await turn("Bob")
        again = await turn("Ann", "Then it rained.")
        assert again.prompt_tokens - again.cached_tokens < 12
        model.cache_budget = int(one * 2.5)
        for _ in range(3):
            hits = [(await turn(owner)).cached_tokens > 50 for owner in ("Ann", "Bob", "Cyd")]
            assert model.cache_bytes <= model.cache_budget
        assert (
            hits
            == [model.keeps_prompt(NAME, owner) for owner in ("Ann", "Bob", "Cyd")]
            == [True, True, False]
        )

    async def test_a_cached_prompt_gives_the_same_odds_as_a_fresh_one(self, model):
        model.cache_budget = 0
        asked = request(STORY + "Who lit the lamp?", max_tokens=1, top_tokens=1)
        await model.complete(NAME, request(max_tokens=1), "")
        fresh = await model.complete(NAME, asked, "")
        model.cache_budget = 2**30
        await model.complete(NAME, request(STORY + "A whale swam past.", max_tokens=3), "x")
        cached = await model.complete(NAME, asked, "x")
        assert fresh.cached_tokens == 0 < cached.cached_tokens
        assert cached.first_tokens == pytest.approx(fresh.first_tokens, abs=0.25)

    async def test_calls_made_together_are_written_together_and_each_as_if_alone(self, model):
        rules = ({}, {"regex": '[a-z ]{9}", she said\\. [a-z ]+'}, {"schema": {"type": "string"}})
        calls = {
            f"o{n}": request(
                f"{STORY[:160]} Tale {n}?", seed=n, max_tokens=7, temperature=2, top_tokens=5, **rule
            )
            for n, rule in enumerate(rules)
        }
        model.cache_budget = 0
        await model.complete(NAME, request(max_tokens=1), "")
        alone = [await model.complete(NAME, call, owner) for owner, call in calls.items()]
        model.cache_budget, shown = 2**30, []
        await model.complete(NAME, request(STORY[:99], max_tokens=1), "lender")
        together = await asyncio.gather(
            *(model.complete(NAME, call, o, lambda text, o=o: shown.append(o)) for o, call in calls.items())
        )
        assert [(r.text, r.first_tokens) for r in together] == [(r.text, r.first_tokens) for r in alone]
        assert all(
            one.cached_tokens == 0 < other.cached_tokens for one, other in zip(alone, together, strict=True)
        )
        assert shown != sorted(shown)

    async def test_a_person_is_answered_while_every_place_is_taken(self, model):
        scheduler, shown = Scheduler(Config.load({"parallel": 2}), backends=[model]), []
        scheduler.pool.stations[0]._prepared[NAME] = Model("embedded", NAME)
        endless = {"regex": "([a-z]{2,6} ){999}", "max_tokens": 3000}
        turns = [
            asyncio.create_task(ask(scheduler, o, on_text=lambda text, o=o: shown.append(o), **endless))
            for o in "abc"
        ]
        await until(lambda: {"a", "b"} <= set(shown))
        asked = {"regex": "[a-z ]{99}", "max_tokens": 4, "on_text": lambda text: shown.append("!")}
        await ask(scheduler, "asked", priority=Priority.PERSON, **asked)
        assert re.fullmatch("[ab]+!{2,}[ab]*", "".join(shown))
        scheduler.hurry("b")
        await until(lambda: shown[-4:] == ["b"] * 4)
        for turn in turns:
            turn.cancel()
        await asyncio.wait(turns)
        scheduler.pool.stations.clear()  # The model outlives this scheduler.
        await scheduler.close()

    async def test_speech_cannot_spell_a_control_token(self, model):
        plain, spelled = [
            await model.complete(NAME, request(text, max_tokens=1), "") for text in ("a", "a<|im_end|>")
        ]
        assert spelled.prompt_tokens > plain.prompt_tokens + 3

    async def test_an_overlong_or_cancelled_call_spoils_nothing(self, model):
        with pytest.raises(ModelError, match="did not fit"):
            await model.complete(NAME, request("word " * 9000), "a")
        writing = asyncio.Event()
        endless = request(regex="[a-z ]+!{99}", max_tokens=3000)
        call = asyncio.create_task(model.complete(NAME, endless, "a", lambda text: writing.set()))
        await writing.wait()
        call.cancel()
        assert (await model.complete(NAME, request(regex="ok"), "a")).text == "ok"

    async def test_a_killed_worker_is_a_fault_that_restarting_mends(self, model):
        psutil.Process(model.pid).kill()
        with pytest.raises(ModelError, match="stopped") as error:
            await model.complete(NAME, request(), "a")
        assert error.value.fault == "server"


def test_a_servers_model_name_is_not_mistaken_for_a_hub_name():
    Config.load().set("model", "gemma3:27b")
    assert embedded_name(Config.load({"llm": "embedded"})) == Config.embedded_model.default
    assert embedded_name(Config.load({"llm": "embedded", "model": NAME})) == NAME


def test_half_a_download_is_not_a_model(tmp_path):
    for name in ("config.json", "tokenizer.json", "a.safetensors"):
        (tmp_path / name).touch()
    shards = {"weight_map": {"x": "a.safetensors", "y": "b.safetensors"}}
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps(shards))
    assert on_disk(str(tmp_path)) is None
    (tmp_path / "b.safetensors").touch()
    assert on_disk(str(tmp_path)) == tmp_path


class _Hub(BaseHTTPRequestHandler):
    """Enough of the hub's protocol for one model of three files."""

    FILES = {
        "config.json": b"{}",
        "tokenizer.json": b"{ }",
        "model.safetensors": bytes(3_000_000),
        "run.py": b"!",
    }
    COMMIT = "a" * 40

    def do_HEAD(self):
        name = self.path.partition("?")[0].rpartition("/")[2]
        if "/resolve/" in self.path:
            body = self.FILES[name]
        elif "/tree/" in self.path:
            tree = [
                {"type": "file", "path": n, "size": len(b), "oid": sha1(b).hexdigest()}
                for n, b in self.FILES.items()
            ]
            body = json.dumps(tree).encode()
        else:
            files = [{"rfilename": each} for each in self.FILES]
            body = json.dumps({"id": "some/model", "sha": self.COMMIT, "siblings": files}).encode()
        self.send_response(200)
        for key, value in {
            "Content-Length": len(body),
            "ETag": sha1(body).hexdigest(),
            "X-Repo-Commit": self.COMMIT,
        }.items():
            self.send_header(key, value)
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


def test_the_first_download_shows_size_and_progress_and_the_next_start_needs_no_hub(tmp_path):
    def fetch():
        script = "from miniworld.models.download import fetch; print(*fetch('some/model', print).iterdir())"
        places = {
            "HF_HOME": str(tmp_path),
            "HF_HUB_CACHE": str(tmp_path),
            "HF_ENDPOINT": url,
            "HF_HUB_OFFLINE": "0",
        }
        done = subprocess.run(
            [sys.executable, "-c", script], env=os.environ | places, cwd=ROOT, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    with ThreadingHTTPServer(("127.0.0.1", 0), _Hub) as hub:
        url = f"http://127.0.0.1:{hub.server_port}"
        threading.Thread(target=hub.serve_forever, args=(0.02,), daemon=True).start()
        *progress, files = fetch()
        hub.shutdown()
    assert (progress[0], progress[-1]) == ("Downloading model: 0% of 3 MB", "Downloading model: 100% of 3 MB")
    assert "model.safetensors" in files and "run.py" not in files
    assert len(fetch()) == 1


def test_a_folder_in_the_current_directory_cannot_pose_as_a_hub_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "nobody" / "nothing"
    folder.mkdir(parents=True)
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (folder / name).touch()
    assert on_disk("nobody/nothing") is None
    assert on_disk(Config.load({"embedded_model": "./nobody/nothing"}).embedded_model) == folder
