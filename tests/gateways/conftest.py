import pytest

from tests.gateways import browser
from tests.gateways.support import INN, serve
from tests.support import write_files


@pytest.fixture
def vault(tmp_path):
    return write_files(tmp_path / "inn", INN)


@pytest.fixture
async def inn(vault):
    async with serve(vault, spectators=True) as served:
        yield served


@pytest.fixture(scope="session")
def chromium_address(tmp_path_factory):
    if not browser.PROGRAM:
        pytest.skip("Chromium is not installed")
    with browser.launched(tmp_path_factory.mktemp("chromium")) as address:
        yield address


@pytest.fixture
async def chromium(chromium_address):
    """The one browser that all tests share. A test's tabs close when it ends."""
    async with browser.driving(chromium_address) as driven:
        yield driven
