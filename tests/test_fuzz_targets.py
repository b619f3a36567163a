import pytest

from benchmarks.fuzz.run import TARGETS, load


@pytest.mark.parametrize("name", TARGETS)
def test_each_fuzz_target_passes_its_own_seeds(name):
    target = load(name)
    assert target.SEEDS
    for seed in target.SEEDS:
        target.check(seed)
