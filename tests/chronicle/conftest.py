import pytest

from tests.chronicle.lodge import LODGE
from tests.support import open_world, write_files


@pytest.fixture
def folder(tmp_path):
    return write_files(tmp_path / "lodge", LODGE)


@pytest.fixture
async def lodge(folder):
    async with open_world(folder) as stage:
        yield stage
