import asyncio
import csv
import json

import pytest
from click.testing import CliRunner

from miniworld.cli.eval import evaluate
from miniworld.errors import UserError
from miniworld.evaluation.records import read_rows
from miniworld.evaluation.results.arms import Estimate, Run, arms_of
from miniworld.evaluation.results.plots import _courses
from tests.fakes import FakeServer
from tests.support import ROOT, write_files

YARD = {
    "world.md": """
        ---
        format: 1
        clock: 2026-06-05T13:00:00
        props: {pot: 0, bonus: 0}
        ---
        ## Rules
        - When someone types "bid ..."
          - Add words + bonus to pot
          - Set actor.bid to words
          - Tell: You bid {words}.
    """,
    "rooms/Yard.md": "Cobbles.\n",
    "characters/Ada.md": "---\nmind: agent\nthink_interval: 60\n---\nTall.\n",
    "characters/Tom.md": "---\nmind: agent\nthink_interval: 60\n---\nShort.\n",
    "characters/Vi.md": "---\nmind: player\n---\nA visitor.\n",
}
STUDY = """
    ---
    world: yard
    turns: 6
    values: {much: 1}
    known: {pot: world.pot}
    policies:
      steady: bid {much}
      lucky: bid {1d1000}
    policy: steady
    conditions:
      low: {}
      "=high": {values: {much: 5}, policy: {Tom: lucky}}
    every: 2 turns
    measures:
      pot: pot
      bids: {value: bid, who: everyone, across: sum, over_time: max}
    ---
"""
OWN = STUDY.replace("policy: steady", "policy: counter")
COUNTER = """
    import itertools, pathlib
    calls = itertools.count()

    async def counter(seen):
        seen.state["n"] = seen.state.get("n", 0) + 1
        # No seed repeats this, so a fork must take it from the record.
        return f"bid {seen.state['n']} | {id(calls)} {next(calls)}"

    def turns_taken(run):
        return len(run["turns"]) + run["props"]["world"]["pot"] / 1000
"""


@pytest.fixture(autouse=True)
def yard(tmp_path):
    write_files(tmp_path / "yard", YARD)


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def lines(folder):
    return [(t["at"], t["actor"], t["command"], t["reason"]) for t in read_rows(folder / "turns.jsonl")]


def value(result, measure):
    return result["measures"][measure]["value"]


async def test_conditions_are_crossed_with_seeds_and_named_in_tidy_tables(study, tmp_path):
    results = await study(STUDY, seeds=[1, 2], models=["a", "b"], code=COUNTER, measure=["turns_taken"])
    assert list(results) == [("low", 1), ("low", 2), ("=high", 1), ("=high", 2)]
    assert [value(results["low", 2], name) for name in ("pot", "bids", "turns_taken")] == [6, 2, 6.006]
    assert results["=high", 1]["policies"] == {"Ada": "steady", "Tom": "lucky"}
    ids = {result["run_id"] for result in results.values()}
    for name in ("results", "measures", "samples"):
        rows = table(tmp_path / f"out/{name}.csv")
        assert {row["run_id"] for row in rows} == ids and len(ids) == 4
        assert {row["condition"] for row in rows} == {"low", "'=high"}
    pots = [(row["step"], row["value"]) for row in rows if row["measure"] == "pot"]
    assert pots[:3] == [("2", "2"), ("4", "4"), ("6", "6")]
    course = [row for row in table(tmp_path / "out/over_time.csv") if row["measure"] == "bids"]
    assert [course[0][key] for key in ("condition", "step", "n", "mean")] == ["low", "2", "2", "2"]  # A sum.
    one, other = (value(results["=high", seed], "pot") for seed in (1, 2))
    (summary,) = [
        r for r in table(tmp_path / "out/summary.csv") if r["compared_with"] and r["measure"] == "pot"
    ]
    assert one != other and float(summary["difference"]) == (one + other) / 2 - 6
    assert float(summary["ci_high"]) == pytest.approx(
        (one + other) / 2 + 12.7062 * abs(one - other) / 2, 1e-5
    )


def test_an_interval_is_students():
    assert Estimate.of([2, 4, 4, 4, 5, 5, 7, 9]).interval == pytest.approx((3.2125, 6.7875), abs=1e-4)
    assert Estimate.of([3]).interval == (None, None)


async def test_a_property_that_was_never_there_is_a_warning_and_no_zero(study, tmp_path):
    measures = "      typo: pott + 1\n      old: {property: bid}\n      unspent: bonus\n      pot: pot\n"
    (result,) = (await study(STUDY.replace("      pot: pot\n", measures), conditions=["low"])).values()
    assert [value(result, name) for name in ("typo", "old", "unspent")] == [None, None, 0]
    assert result["warnings"] == [
        "The measure `typo` never saw a property `pott` on the world. Did you mean `pot`?",
        "The measure `old` never saw a property `bid` on the world. Ada has one: say `who`.",
    ]
    for name in ("measures", "samples", "summary"):
        assert {row["measure"] for row in table(tmp_path / f"out/{name}.csv")} == {"unspent", "pot", "bids"}


async def test_runs_go_side_by_side_and_simultaneous_moves_are_hidden(study, tmp_path):
    code = """
        import asyncio
        everybody = asyncio.Barrier(4)

        async def counter(seen):
            await everybody.wait()  # Two characters in each of two runs.
            return f"say I have heard {len(seen.events)}."
    """
    scenario = OWN.replace("turns: 6", "turns: 4\n    simultaneous: on")
    await study(
        scenario, code=code, policy=["counter"], conditions=["low"], seeds=[1, 2], flags={"timeout": 20}
    )
    heard = [command for _, _, command, _ in lines(tmp_path / "out/low/seed-2")]
    assert heard == ["say I have heard 0."] * 2 + ["say I have heard 2."] * 2


async def test_a_fork_keeps_the_past_and_changes_what_follows(study, tmp_path):
    own = {"code": COUNTER, "policy": ["counter"], "conditions": ["low"]}
    await study(OWN, **own)
    results = await study(OWN, **own, fork=3, changes=["set: {bonus: 100}", "policy: {Tom: steady}"])
    parent, fork = results.values()
    assert (value(parent, "pot"), value(fork, "pot")) == (12, (1 + 1 + 2) + (101 + 103 + 101))
    assert fork["fork"] == {"of": "low", "turn": 3}
    (folder,) = tmp_path.glob("out/low-at-turn-3*/seed-1")
    assert lines(folder)[:3] == lines(tmp_path / "out/low/seed-1")[:3]


ROUNDS = STUDY.replace("turns: 6", "turns: 6\n    simultaneous: on")


async def test_a_fork_inside_a_simultaneous_round_waits_for_its_end(study):
    results = await study(ROUNDS, conditions=["low"], fork=3, changes=["set: {bonus: 100}"])
    parent, fork = results.values()
    assert (value(fork, "pot"), fork["fork"]["turn"], parent["warnings"]) == (4 + 2 * 101, 4, [])
    assert fork["warnings"] == [
        "Turn 3 is inside a simultaneous round, so the fork waited until after turn 4. "
        "To come before that round, name turn 2."
    ]


async def test_events_and_until_wait_for_the_end_of_a_round(study, tmp_path):
    more = "until: pot > 102\n    events: [{turn: 1, who: Vi, do: bid 100}]\n    every:"
    (result,) = (await study(ROUNDS.replace("every:", more), conditions=["low"])).values()
    assert (result["turns"], value(result, "pot")) == (4, 104)
    assert read_rows(tmp_path / "out/low/seed-1/samples.jsonl")[0]["value"] == 2
    assert len(result["warnings"]) == 1 and "an event waited until after turn 2" in result["warnings"][0]


async def test_a_run_cut_short_says_so_and_a_turn_let_go_by_is_no_failure(study, tmp_path):
    scenario = ROUNDS.replace("every:", "until: pot > 9\n    every:").replace(
        "policy: steady", "policy: idle"
    )
    code = "async def idle(seen):\n    return None if seen.name == 'Ada' else 'go nowhere'\n"
    (result,) = (await study(scenario, code=code, policy=["idle"], conditions=["low"], turns=3)).values()
    assert result["warnings"][-2:] == [
        "The run ended at turn 3, before its `until` held. Give it more `turns`.",
        "The run ended at turn 3, inside a simultaneous round. Give it more `turns`.",
    ]
    turns = read_rows(tmp_path / "out/low/seed-1/turns.jsonl")
    assert [(turn["ok"], bool(turn["refusal"])) for turn in turns[:2]] == [(True, False), (False, True)]
    listed = (ROOT / "docs/eval.md").read_text("utf-8").split("### Turns")[1].split("##")[0]
    assert [key for key in turns[0] if f"`{key}`" not in listed] == []


async def test_a_later_command_keeps_a_python_measure_and_says_which_runs_lack_it(study, tmp_path):
    await study(STUDY, code=COUNTER, measure=["turns_taken"], conditions=["low"])
    again = [str(tmp_path / "study.md"), "--condition", "low", "--fork", "2", "--out", str(tmp_path / "out")]
    done = await asyncio.to_thread(CliRunner().invoke, evaluate, again)
    assert "`turns_taken` is missing from 1 of the 2 runs" in done.stderr
    assert [row["turns_taken"] for row in table(tmp_path / "out/results.csv")] == ["6.006", ""]
    assert "turns_taken" in {row["measure"] for row in table(tmp_path / "out/summary.csv")}


def test_an_eval_that_fails_still_charts_the_runs_that_it_finished(tmp_path, monkeypatch):
    scenario = STUDY.replace("Tom: lucky", "Tom: broken")
    write_files(tmp_path, {"study.md": scenario, "mine.py": "async def broken(seen):\n    1 / 0\n"})
    monkeypatch.chdir(tmp_path)
    done = CliRunner().invoke(evaluate, ["study.md", "--policy=mine.py:broken", "--jobs=1", "--out=out"])
    assert "ZeroDivisionError" in str(done.exception)
    assert ">low<" in (tmp_path / "out/chart.svg").read_text("utf-8")


def test_a_plot_shows_the_whole_of_each_band():
    def run(seed, values):
        result = {"scenario": "s", "condition": "c", "model": "none", "without": [], "fork": None}
        samples = [
            {"measure": "m", "step": n, "turn": n, "seconds": n, "value": v} for n, v in enumerate(values)
        ]
        return Run(result | {"seed": seed, "every": "turns", "measures": {"m": {"value": 0}}}, samples)

    runs = [run(1, [0, 0]), run(2, [0, 2])]
    low, high = _courses(runs, arms_of(runs)).axes[0].get_ylim()
    assert low < 1 - 12.7 and high > 1 + 12.7


async def test_a_fork_with_no_change_equals_its_parent_and_asks_the_model_nothing(study, tmp_path):
    scenario = "---\nworld: yard\nturns: 5\naids: {recall: off}\n---\n"
    with FakeServer(models=["a:0.4b"]) as server:
        flags = {"llm": "ollama", "host": server.url, "parallel": 2}
        await study(scenario, flags=flags)
        asked = len(server.requests)
        await study(scenario, flags=flags, fork=3)
        assert 0 < asked == len(server.requests)
    parent, fork = (lines(folder) for folder in tmp_path.glob("out/*/seed-1"))
    assert parent == fork and len(fork) == 5


@pytest.mark.parametrize("crashed", [False, True])
async def test_a_stopped_run_goes_on_with_its_policies_state(study, tmp_path, crashed):
    def interrupt(text):
        if "turn 3 of" in text:
            asyncio.current_task().cancel()

    own = {"code": COUNTER, "policy": ["counter"], "conditions": ["low"]}
    with pytest.raises(asyncio.CancelledError):
        await asyncio.create_task(study(OWN, **own, report=interrupt))
    folder = tmp_path / "out/low/seed-1"
    before = lines(folder)
    if crashed:
        (folder / "vault/.miniworld/run.json").unlink()
    await study(OWN, **own)
    assert lines(folder)[:3] == before
    assert [command[-1] for _, _, command, _ in lines(folder)] == [*"112233"]
    assert [row["value"] for row in read_rows(folder / "samples.jsonl") if row["measure"] == "pot"] == [
        2,
        6,
        12,
    ]
    assert json.loads((folder / "manifest.json").read_text("utf-8"))["resumed_after"] == [3]


async def test_results_of_other_code_are_not_passed_off_as_this_codes(study):
    own = {"policy": ["counter"], "conditions": ["low"]}
    with pytest.raises(UserError, match=r"`counter`, playing Ada, raised NameError.*mine.py:7"):
        await study(OWN, code=COUNTER.replace("next(", "nxt("), **own)
    first = await study(OWN, code=COUNTER, **own)
    assert await study(OWN, code=COUNTER.replace("1000", "10  # Not the policy."), **own) == first
    with pytest.raises(UserError, match="another version of the condition `low`.*--redo"):
        await study(OWN, code=COUNTER.replace("+ 1", "+ 2"), **own)
    assert (
        value((await study(OWN, code=COUNTER.replace("+ 1", "+ 2"), redo=True, **own))["low", 1], "pot") == 24
    )


@pytest.mark.parametrize(
    ("typed", "mistake", "asked", "message"),
    [
        ("Tom: lucky", "Tom: mine.py:counter", {}, "study.md:12: There is no policy `mine.py:counter`"),
        ("Tom: lucky", "Tim: lucky", {}, 'study.md:12: No character called "Tim"'),
        ("{1d1000}", "{world.pot}", {}, "study.md:8: A script can use only `known` values"),
        ("{much: 5}", "{mch: 5}", {}, "Nothing in the scenario uses {mch}"),
        ("low: {}", "low: {set: {bonsu: 1}}", {}, "no rule mentions one. Did you mean `bonus`"),
        ("low: {}", "low: {like: high}", {}, "`like` takes the name of an earlier condition"),
        ("pot: pot", "pot: pot +", {}, "study.md:15: `pot \\+` is not a value"),
        ("across: sum", "across: all", {}, "`across` takes mean, sum, min or max"),
        ("", "", {"conditions": ["lo"]}, "no condition `lo`. Did you mean `low`"),
        ("", "", {"policy": ["counter"]}, "Nobody is given the policy `counter`"),
        ("", "", {"policy": ["countr"]}, "has no function `countr`. Did you mean `counter`"),
        ("", "", {"changes": ["polcy: steady"]}, "--change: `polcy` means nothing here"),
        ("", "", {"changes": ["values: {much: 2}"], "fork": 2}, "A fork cannot change `values`"),
        ("", "", {"fork": 7}, "A run of 6 turns cannot be forked at turn 7"),
    ],
)
async def test_a_mistake_is_named_before_anything_is_run(study, tmp_path, typed, mistake, asked, message):
    with pytest.raises(UserError, match=message):
        await study(STUDY.replace(typed, mistake), code=COUNTER, **asked)
    assert not (tmp_path / "out").exists()
