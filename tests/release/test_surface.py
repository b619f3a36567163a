"""A later release may add to what is public, and never take away."""

from pathlib import Path

import pytest

from tests.release.surface import PARTS, facts


@pytest.mark.parametrize("part", PARTS)
def test_all_that_was_released_is_still_there(part, tmp_path):
    released = {
        line
        for path in Path(__file__).parent.glob("surface-*.txt")
        for line in path.read_text("utf-8").splitlines()
        if line.startswith(f"{part.__name__}: ")
    }
    assert released
    assert sorted(released - facts(part, tmp_path)) == []
