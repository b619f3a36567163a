import os

import pytest

from tests.storage.inn import INN
from tests.support import open_world, write_files


@pytest.fixture(autouse=True)
def no_waiting_for_the_disk(monkeypatch):
    """Syncing guards against power cuts, which no test here causes, and is most of a save's time."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.fixture
def folder(tmp_path):
    return write_files(tmp_path / "inn", INN)


@pytest.fixture
async def inn(folder):
    async with open_world(folder) as stage:
        yield stage
