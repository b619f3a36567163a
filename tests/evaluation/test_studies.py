"""The bundled studies give the results that their prose works out."""

import re
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from miniworld.cli.eval import evaluate
from miniworld.evaluation.design.scenario import bundled_scenarios, read_scenario
from miniworld.evaluation.records import read_rows
from tests.support import ROOT

ON_PAPER = {
    "public-goods": {
        "givers": {"pledged": 20, "earned": 320},
        "free riders": {"pledged": 0, "earned": 200},
        "matchers": {"pledged": 20, "earned": 320},
        "one free rider": {"pledged": 3.9, "earned": 223.4},
    },
    "bargain": {
        "foresight": {"refusals": 0, "Nell": 40, "Osric": 60, "shared": 100},
        "fair": {"refusals": 0, "Nell": 50, "Osric": 50, "shared": 100},
        "hagglers": {"refusals": 2, "Nell": 30, "Osric": 30, "shared": 60},
        "fair meets foresight": {"refusals": 4, "Nell": 0, "Osric": 0, "shared": 0},
        "stubborn": {"refusals": 4, "Nell": 0, "Osric": 0, "shared": 0},
    },
    "news": {
        "silence": {"informed": 1, "sooner": 1, "second_hand": 0},
        "crier": {"informed": 10, "sooner": 6, "second_hand": 0},
        "both ways": {"informed": 10, "sooner": 7.6, "second_hand": 4},
    },
}


@pytest.mark.parametrize("name", ON_PAPER)
async def test_the_baselines_give_their_known_results_exactly(study, name, tmp_path):
    results = await study(name, conditions=list(ON_PAPER[name]), flags={"llm": "embedded", "parallel": 4})
    prose = bundled_scenarios()[name].read_text("utf-8")
    for condition, expected in ON_PAPER[name].items():
        result = results[condition, 1]
        assert {measure: result["measures"][measure]["value"] for measure in expected} == expected
        assert (result["model"], result["warnings"]) == ("none", [])
        cells = " | ".join(map(str, expected.values()))
        assert re.search(rf"^\| {condition} \|.* {re.escape(cells)} \|$", prose, re.MULTILINE)
    if name == "public-goods":
        earned = results["one free rider", 1]["measures"]["earned"]["who"]
        assert [each["value"] for each in earned] == [210.4, 210.4, 210.4, 262.4]
        samples = read_rows(tmp_path / "out/one-free-rider/seed-1/samples.jsonl")
        pledges = {
            row["step"]: row["value"] for row in samples if (row["measure"], row["who"]) == ("pledged", "Ada")
        }
        assert pledges == dict(enumerate([20, 13, 8, 5, 3, 2, 1, 0, 0, 0], 1))


def test_the_first_study_in_the_manual_ends_in_a_plot(tmp_path, monkeypatch):
    page = (ROOT / "docs/studies.md").read_text("utf-8")
    for name, language in {"mine.py": "python", "grudge.md": "markdown"}.items():
        (tmp_path / name).write_text(page.split(f"```{language}\n")[1].split("```")[0], "utf-8")
    command = re.search(r"^\$ miniworld eval (grudge.md .*)", page, re.MULTILINE)[1]
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(evaluate, [*command.split(), "--seeds", "2", "--turns", "9"])
    assert done.exception is None and 'compared with "matchers alone"' in done.stdout and "±" in done.stdout
    words = {*ElementTree.parse("results/over_time.svg").getroot().itertext()}
    assert {"matchers alone", "with a grudger", "pledged", "rounds"} <= words
    assert (tmp_path / "results/chart.png").read_bytes().startswith(b"\x89PNG")

    assert CliRunner().invoke(evaluate, ["bargain", "--copy", "copied"]).exception is None
    assert read_scenario(tmp_path / "copied/bargain.md", 1).world == tmp_path / "copied/bargain"
    assert "is there already" in str(CliRunner().invoke(evaluate, ["bargain", "--copy", "copied"]).exception)
