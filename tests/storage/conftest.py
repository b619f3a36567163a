import pytest

from tests.storage.inn import INN
from tests.support import open_world, write_files


@pytest.fixture
def folder(tmp_path):
    return write_files(tmp_path / "inn", INN)


@pytest.fixture
async def inn(folder):
    async with open_world(folder) as stage:
        yield stage
