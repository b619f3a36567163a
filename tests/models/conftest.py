import os

import pytest

from miniworld.config import Config
from miniworld.daemons.shoggoth_scheduler import Scheduler
from tests import real_ollama
from tests.fakes import FakeServer


@pytest.fixture(autouse=True)
def own_settings(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("MINIWORLD_", "OPENAI_", "OLLAMA_")) and not name.startswith("MINIWORLD_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("MINIWORLD_CONFIG_DIR", str(tmp_path / "settings"))
    monkeypatch.setenv("MINIWORLD_EMBEDDER", "off")


@pytest.fixture
def server():
    with FakeServer() as fake:
        yield fake


@pytest.fixture
async def schedule():
    """Makes schedulers from back ends and settings, and closes them afterwards."""
    made = []

    def make(*backends, **settings):
        assert backends or settings.get("host") or settings["llm"] != "auto", "no default address in tests"
        made.append(Scheduler(Config.load(settings), backends=backends))
        return made[-1]

    yield make
    for scheduler in made:
        await scheduler.close()


@pytest.fixture
def ollama():
    """Starts real Ollama servers, and ends them afterwards."""
    if not real_ollama.program():
        pytest.skip(real_ollama.NO_PROGRAM)
    started = []

    def start(slots=1):
        started.append(real_ollama.RealOllama(slots=slots))
        return started[-1].start()

    yield start
    for each in started:
        each.kill()
