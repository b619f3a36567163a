from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from tests.release.recorded_runs import SMALL, Run, record, turns


def test_two_seeded_runs_match_prompts_included():
    run = Run("household", SMALL, (turns(70),))
    # Another process has another hash seed, so the order of a set would show.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        elsewhere = pool.submit(record, run)
        first, second = record(run), elsewhere.result()
    assert first.count("-- request") >= 20 and "|You are Bruno" in first
    assert "==== file memories/Bruno/" in first
    assert first.splitlines() == second.splitlines()
