import pytest

from miniworld.evaluation.code import Loader
from miniworld.evaluation.design.scenario import find_scenario
from miniworld.evaluation.experiment import Experiment
from miniworld.evaluation.planning import Request
from tests.support import write_files


@pytest.fixture
def study(tmp_path):
    """Runs a bundled scenario or the text of one, and gives the results by condition and seed."""

    async def run(scenario, *, out="out", code="", policy=(), measure=(), report=lambda text: None, **asked):
        if "\n" in scenario:
            scenario = write_files(tmp_path, {"study.md": scenario, "mine.py": code}) / "study.md"
        loader = Loader()
        for flag, names in {"policies": policy, "measures": measure}.items():
            asked[flag] = loader.load(flag, [f"{tmp_path / 'mine.py'}:{name}" for name in names])
        # `embedded` would download a model, were one asked for.
        asked = {"flags": {"llm": "embedded"}, "models": [], "seeds": [1], **asked}
        experiment = Experiment(
            Request(find_scenario(str(scenario)), lambda named: named, **asked), tmp_path / out, report
        )
        return {(result["condition"], result["seed"]): result async for result in experiment.run()}

    return run
