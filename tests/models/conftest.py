import pytest

from miniworld.config import Config
from miniworld.daemons.shoggoth.scheduler import Scheduler
from tests import real_ollama
from tests.fakes import FakeServer


@pytest.fixture
def server():
    with FakeServer() as fake:
        yield fake


@pytest.fixture
async def schedule():
    """Makes schedulers from back ends and settings, and closes them afterwards."""
    made = []

    def make(*backends, **settings):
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
