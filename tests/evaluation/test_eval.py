import asyncio
import csv
import json
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from miniworld.bundled import bundled_worlds
from miniworld.cli.eval import evaluate
from miniworld.errors import UserError
from miniworld.evaluation.design.scenario import bundled_scenarios, read_scenario
from miniworld.evaluation.experiment import Experiment
from miniworld.evaluation.planning import Request
from miniworld.evaluation.running.measures import trace, turn_figures
from miniworld.evaluation.running.staging import read_world, set_stage, write_world
from miniworld.minds.aids import AIDS
from tests.fakes import FakeServer, ScriptedModel
from tests.hamlet import gossip
from tests.support import ROOT, open_world, write_files

MODELS = ("a:0.4b", "<b>&:0.4b")
PARTY = """
    ---
    world: hamlet
    clock: "16:50"
    turns: 45
    cast: {Ada: The Lane, Tom: , Vi: }
    variants:
      - {place: Café}
      - {place: Green}
    events:
      - {who: Ada, remember: "There is a party in the {place} at five."}
      - {at: "16:52", who: Vi, do: emote checks the time.}
      - {turn: 5, restart: true}
    measures:
      before: {ask: {"Where is the party?": {place}}, who: Tom, turn: 0}
      after: {ask: {"Where is the party?": {place}}, except: Ada}
      told: {heard: party}
      came: {present: The {place}, from: "17:00", among: told}
    score: after
    ---
""".replace("The {place}", '"The {place}"')


@pytest.fixture
def server():
    with FakeServer(answer=gossip, models=MODELS) as fake:
        yield fake


@pytest.fixture
def run(hamlet_folder, tmp_path, server):
    async def run(text=PARTY, report=lambda text: None, models=MODELS[:1], llm="ollama", **options):
        write_files(tmp_path, {"party.md": text})
        flags = {"llm": llm, "host": server.url}
        request = Request(tmp_path / "party.md", lambda named: named, flags, models, [1], **options)
        return [result async for result in Experiment(request, tmp_path / "out", report).run()]

    return run


def rows(tmp_path, name):
    (path,) = tmp_path.glob(f"out/*/seed-1/{name}.jsonl")
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def values(result):
    return {name: measure["value"] for name, measure in result["measures"].items()}


async def test_a_run_is_measured_and_kept_and_the_world_is_untouched(run, hamlet_folder, tmp_path):
    before = read_world(hamlet_folder)
    (result,) = await run()
    assert values(result) == {"before": 0, "after": 1, "told": 1, "came": 1}
    assert (result["score"], result["turns"], result["warnings"]) == (1, 45, [])
    assert result["measures"]["told"]["who"][0]["from"] == "Ada"
    assert [turn["turn"] for turn in rows(tmp_path, "turns")] == list(range(1, 46))
    events = rows(tmp_path, "events")
    assert next(e for e in events if e["kind"] == "say" and "party" in e["words"])["witnesses"][:2] == [
        "Ada",
        "Tom",
    ]
    assert [e["at"][11:16] for e in events if e["actor"] == "Vi"] == ["16:52"]
    (kept,) = tmp_path.glob("out/*/seed-1")
    manifest = json.loads((kept / "manifest.json").read_text("utf-8"))
    assert (manifest["model"], manifest["variant"]) == (MODELS[0], {"place": "Café"})
    assert len(manifest["prompt_hashes"]["interview"]) == 64 and "127.0.0.1" not in str(manifest)
    assert "Ada says" in (kept / "vault/memories/Tom/2026-06-05.md").read_text("utf-8")
    assert not (kept / "vault/characters/Una.md").exists()
    assert read_world(hamlet_folder) == before and not (hamlet_folder / ".miniworld").exists()


async def test_an_interrupted_run_resumes_and_a_finished_one_is_not_run_again(run, tmp_path, server):
    def interrupt(text):
        if "turn 7 of" in text:
            asyncio.current_task().cancel()

    with pytest.raises(asyncio.CancelledError):
        await asyncio.create_task(run(report=interrupt, turns=12))
    done = rows(tmp_path, "turns")
    assert 7 <= len(done) < 12
    with next(tmp_path.glob("out/*/seed-1/turns.jsonl")).open("a") as file:
        file.write('{"turn": 8, "act')
    results = await run(turns=12)
    assert rows(tmp_path, "turns")[: len(done)] == done and results[0]["turns"] == 12
    assert [event["kind"] for event in rows(tmp_path, "events")].count("remember") == 1
    assert [row["measure"] for row in rows(tmp_path, "interviews")] == ["before", "after"]
    assert "before a time that the scenario names" in results[0]["warnings"][-1]
    server.stop()
    assert await run(turns=12) == results
    with pytest.raises(UserError, match="another number of turns"):
        await run(turns=13)
    with pytest.raises(UserError, match="another scenario"):
        await run(PARTY.replace("at five", "at six"), turns=12)


async def test_without_sharing_the_news_stays_put(run):
    (result,) = await run(turns=10, without=["sharing"])
    assert (result["without"], values(result)["told"]) == (["sharing"], 0)


@pytest.mark.parametrize("llm", ["ollama", "auto"])
async def test_no_other_model_stands_in(run, monkeypatch, llm):
    monkeypatch.setenv("MINIWORLD_FALLBACK_MODEL", MODELS[0])

    class Embedded(ScriptedModel):
        kind = "embedded"

        def __init__(self, config, on_progress):
            super().__init__(answer=gossip)

    # `auto` turns to the embedded model, which here is ready and willing.
    monkeypatch.setattr("miniworld.models.pool.EmbeddedModel", Embedded)
    with pytest.raises(UserError, match="missing:1b is not available" if llm == "auto" else "missing:1b"):
        await run(models=["missing:1b"], llm=llm)


async def test_a_property_ends_a_run_and_scores_it(run):
    (result,) = await run("""
        ---
        world: hamlet
        until: {property: points, who: Ada}
        events:
          - {who: Ada, do: go up}
          - {wait: 30d}
          - {turn: 2, who: Vi, do: "@set Ada points -> 7"}
        measures:
          points: {property: points, who: Ada}
        ---
    """)
    assert (result["score"], result["turns"], result["end"][:10]) == (7, 2, "2026-07-05")
    assert result["warnings"][0].startswith("Ada could not `go up`")


@pytest.mark.parametrize(
    ("typed", "mistake", "message"),
    [
        ("turns: 45", "turn: 45", "party.md:4: `turn` means nothing here. Did you mean `turns`"),
        ("turns: 45", "turns: lots", "party.md:4: `turns` takes a whole number"),
        ("turns: 45", "aids: {shering: off}", "Did you mean `sharing`"),
        ("world: hamlet", "world: nowhere", "party.md:2: `world` takes a world's folder"),
        ("Ada: The Lane", "Ada: The Moon", 'party.md:5: No room called "The Moon"'),
        ("except: Ada", "except: Una", 'party.md:15: No character called "Una"'),
        ('at: "16:52"', "at: 5", "party.md:11: `at` takes a time of day"),
        ("among: told", "among: came", "`among` takes the name of an earlier measure"),
        ("{place: Café}", "{spot: Café}", "Nothing stands for {place}"),
        ("restart: true", "who: Ada", "party.md:12: An event has exactly one of"),
        ("score: after", "score: fun", "`score` takes the name of one of the `measures`"),
    ],
)
async def test_a_mistake_is_named_with_its_line_before_any_model_is_asked(
    run, server, typed, mistake, message
):
    with pytest.raises(UserError, match=message):
        await run(PARTY.replace(typed, mistake))
    assert not server.requests


def test_the_command_compares_models(hamlet_folder, tmp_path, server):
    write_files(tmp_path, {"quiet.md": "---\nturns: 3\nmeasures: {'=sum': {present: Lane}}\n---\n"})
    args = [tmp_path / "quiet.md", "--vault", hamlet_folder, "--llm", "ollama", "--host", server.url]
    args += ["--model", MODELS[0], "--model", MODELS[1], "--seeds", 2, "--out", tmp_path / "out"]
    done = CliRunner().invoke(evaluate, [*map(str, args)])
    assert done.exception is None
    assert " ".join(done.stdout.split()[:9]) == "model seed turns legal repeats tokens seconds =sum score"
    assert done.stdout.count(" median ") == 2 and "█" in done.stdout
    with (tmp_path / "out/results.csv").open(encoding="utf-8") as file:
        table = list(csv.DictReader(file))
    assert {(row["model"], row["seed"]) for row in table} == {(m, seed) for m in MODELS for seed in "12"}
    assert all(row["'=sum"] == row["score"] != "" for row in table)
    assert MODELS[1] in ElementTree.parse(tmp_path / "out/chart.svg").getroot().itertext()
    printed = CliRunner().invoke(evaluate, [*map(str, args), "--json"]).stdout
    again = [json.loads(line) for line in printed.splitlines()]
    saved = json.loads((tmp_path / "out/results.json").read_text("utf-8"))["runs"]
    assert len(again) == 4 and all(result in saved for result in again)


def test_hops_follow_the_first_telling():
    def said(actor, words, *hearers):
        return {"actor_id": actor, "actor": str(actor), "words": words, "hearer_ids": hearers, "at": ""}

    events = [said(1, "A party!", 3), said(1, "Party at the Café.", 2), said(2, "The cafe party", 1, 3)]
    chain = trace([*events, said(1, "A party in the cafe", 3, 4)], ["party", "Cafe"])
    assert {id: link["hops"] for id, link in chain.items()} == {1: 0, 2: 1, 3: 2, 4: 1}


def test_legal_moves_and_repeats_are_shares_of_the_models_decisions():
    def turn(command, speech="", room=1, ok=True, source="model"):
        sizes = {"prompt_tokens": 10, "output_tokens": 2, "seconds": 1, "actor_id": 1}
        return {"command": command, "speech": speech, "room_id": room, "ok": ok, "source": source, **sizes}

    rain = "I think that it will rain today"
    spoken = [turn("say", rain), turn("say", f"Yes, {rain}"), turn("say", rain, room=2), turn("say", "No.")]
    deeds = [
        turn("go east"),
        turn("go east"),
        turn("go east", source="route"),
        turn("", ok=False),
        turn("look"),
    ]
    figures = turn_figures(spoken + deeds)
    assert (figures["turns"], figures["decisions"], figures["legal"], figures["repeats"]) == (
        9,
        8,
        0.875,
        0.25,
    )


@pytest.mark.parametrize("name", bundled_scenarios())
async def test_bundled_scenarios_fit_their_worlds(name, tmp_path):
    first = read_scenario(bundled_scenarios()[name], 1)
    write_world(read_world(first.world), tmp_path / "copy")
    async with open_world(tmp_path / "copy") as stage:
        assert not stage.runtime.vault.faults
        for seed in (1, 2, 3):
            set_stage(stage.runtime, read_scenario(bundled_scenarios()[name], seed))
    assert first.score


def test_the_rumour_starts_fair():
    scenarios = [read_scenario(bundled_scenarios()["rumour"], seed) for seed in (1, 2, 3)]
    rooms = [part.location.name() for part in scenarios[0].cast]
    assert len(rooms) == 10 and max(map(rooms.count, rooms)) <= 3
    places = {f"The {scenario.variant['place']}" for scenario in scenarios}
    assert len(places) == 3 and not places & set(rooms)
    town = read_world(scenarios[0].world)
    assert sum(b"mind: agent" in text for text in town.values()) == 25
    assert not any(b"party" in text for text in town.values())


async def test_the_scenario_in_the_manual_runs(run):
    manual = (ROOT / "docs/eval.md").read_text("utf-8")
    (result,) = await run(manual.split("```markdown\n")[1].split("```")[0], turns=2)
    assert result["measures"]["told"]["who"][0]["from"] == "The Traveler"
    assert all(f"| `{name}` |" in manual for name in (*AIDS, *bundled_scenarios()))


def test_a_bundled_world_comes_with_its_kits():
    assert any(path.startswith("items/kits/") for path in read_world(bundled_worlds()["shop"]))
