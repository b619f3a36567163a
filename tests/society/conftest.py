import pytest

from tests.society.helpers import VILLAGE
from tests.support import open_world, write_files


@pytest.fixture
def folder(tmp_path):
    return write_files(tmp_path / "village", VILLAGE)


@pytest.fixture
async def village(folder):
    async with open_world(folder) as stage:
        yield stage


@pytest.fixture
def add_to(village):
    """Types more text into a character's file while the world runs."""

    async def add(name, text):
        await village.runtime.vault.save()
        path = village.path / "characters" / f"{name}.md"
        path.write_bytes(path.read_bytes() + b"\n" + text.encode())
        await village.runtime.vault.refresh()

    return add


@pytest.fixture
def file_of(village):
    async def read(name):
        await village.runtime.vault.save()
        return (village.path / "characters" / f"{name}.md").read_text("utf-8")

    return read
