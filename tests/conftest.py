import compileall
import gc
import os
import sys

import pytest

from tests.support import ROOT, Stage, copy_world, open_world

pytest_plugins = ["tests.fixtures.hamlet", "tests.fixtures.models", "tests.fixtures.village"]

_KEPT = ("MINIWORLD_TEST_",)
_CLEARED = ("MINIWORLD_", "OLLAMA_", "OPENAI_")


def pytest_configure(config):
    """Many tests start processes. Where Python may write no bytecode, each would compile the source again."""
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(ROOT / "miniworld", quiet=2)


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    """Syncing guards against power cuts, which no test causes, and is most of a save's time."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.fixture(autouse=True)
def process_put_back():
    """A subcommand tunes the process that it runs in, which under click's test runner is this one."""
    thresholds, interval = gc.get_threshold(), sys.getswitchinterval()
    yield
    gc.enable()
    gc.unfreeze()
    gc.set_threshold(*thresholds)
    sys.setswitchinterval(interval)


@pytest.fixture(autouse=True)
def own_settings(monkeypatch, tmp_path_factory):
    """No test reads the user's settings, opens their world or meets a model server that it did not start."""
    for name in list(os.environ):
        if name.startswith(_CLEARED) and not name.startswith(_KEPT):
            monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("user")
    monkeypatch.setenv("MINIWORLD_CONFIG_DIR", str(folder / "config"))
    monkeypatch.setenv("MINIWORLD_VAULT", str(folder / "world"))
    monkeypatch.setenv("MINIWORLD_LLM", "off")
    monkeypatch.setenv("MINIWORLD_EMBEDDER", "off")
    monkeypatch.setenv("MINIWORLD_READER", "off")


@pytest.fixture
def starter(tmp_path):
    """A fresh copy of the starter world's folder."""
    return copy_world("starter", tmp_path / "world")


@pytest.fixture
async def stage(starter) -> Stage:
    """The starter world, open, with agents at rest."""
    async with open_world(starter) as opened:
        yield opened
