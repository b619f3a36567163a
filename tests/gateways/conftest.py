import pytest

from tests.gateways.support import INN, serve
from tests.support import write_files


@pytest.fixture
def vault(tmp_path):
    return write_files(tmp_path / "inn", INN)


@pytest.fixture
async def inn(vault):
    async with serve(vault, spectators=True) as served:
        yield served
