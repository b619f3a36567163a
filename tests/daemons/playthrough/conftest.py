import pytest

from tests.games import MANOR
from tests.support import write_files


@pytest.fixture
def manor(tmp_path):
    return write_files(tmp_path / "manor", MANOR)
