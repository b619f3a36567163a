"""The command-line contract, each run in a process of its own."""

import asyncio
import json
import os
import subprocess
import sys

import pytest

from miniworld.cli import execute
from tests.support import ROOT, cli, write_files


def lines_of(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def markdown(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.md")}


def test_what_is_built_is_there_after_a_restart(starter):
    script = """
        @dig The Café -> Steam.
        @exit door to The Café
        door
        @dig Pantry
        @exit down to Pantry
        @dig 李白's Study?
        @exit up to 李白
        note Moss Observations -> Contemplative being, likes philosophy
        up
        say I was here | so that I remember
    """
    assert cli("exec", "--vault", starter, input=script).returncode == 0

    look, note, recall = lines_of(
        cli("exec", "--vault", starter, "--json", "look", "notes", "recall I was here")
    )
    assert look == {
        "ok": True,
        "actor": "The Traveler",
        "actor_id": 9,
        "output": "李白's Study?\nExits: down (The Café)",
        "room": "李白's Study?",
        "room_id": look["room_id"],
    }
    assert note["output"] == "Moss Observations"
    assert 'You say, "I was here"' in [hit["text"] for hit in recall["hits"]]

    (exported,) = lines_of(cli("export", "--vault", starter))
    objects = {obj["name"]: obj for obj in exported["objects"]}
    assert objects["The Café"] == {
        "id": objects["The Lobby"]["exits"]["door"],
        "type": "room",
        "name": "The Café",
        "description": "Steam.",
        "aliases": [],
        "location": None,
        "exits": {"door": 1, "down": objects["Pantry"]["id"], "up": look["room_id"]},
    }


def test_a_refused_line_sets_the_status_and_the_rest_still_run(starter):
    result = cli("--vault", starter, "exec", "--as", "moss", "--json", "@dig Hole", "where")
    assert result.returncode == 1
    assert [(line["ok"], line["actor"]) for line in lines_of(result)] == [(False, "Moss"), (True, "Moss")]


def test_each_line_from_standard_input_is_answered_at_once(starter):
    command = [sys.executable, "-m", "miniworld", "exec", "--json", "--vault", str(starter)]
    with subprocess.Popen(
        command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:
        for line, room in (("north", "The Garden"), ("quit", "The Garden")):
            print(line, file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["room"] == room
        assert process.wait(60) == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["exec", "--as", "Zed", "look"], 'no character called "Zed"'),
        (["exec", "--llm", "magic", "look"], "--llm"),
        (["exec", "--host", "ftp://localhost", "look"], "host must be an address"),
        (["exec", "--vault", ROOT / "vault", "look"], "Play a copy"),
        (["exec", "--vault", ROOT / "tests", "look"], "has no world.md"),
        (["init", "--world", "mars"], "Choose from: starter"),
    ],
)
def test_what_cannot_start_says_why(arguments, cause):
    result = cli(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr and "Traceback" not in result.stderr


def test_the_default_vault_is_made_at_home_unless_the_current_folder_is_one(tmp_path, starter, monkeypatch):
    monkeypatch.delenv("MINIWORLD_VAULT")
    monkeypatch.setenv("USERPROFILE" if os.name == "nt" else "HOME", str(tmp_path))
    assert cli("exec", "north", cwd=starter).returncode == 0
    assert not (tmp_path / "Miniworld").exists()
    assert "The Lobby" in cli("exec", "where", cwd=tmp_path).stdout
    assert (tmp_path / "Miniworld" / "world.md").is_file()


def test_init_leaves_what_is_there_alone(tmp_path):
    folder = write_files(tmp_path / "campaign", {"Session 1.md": "We met.", "rooms/The Garden.md": "Mine."})
    before = markdown(folder)
    assert "Kept your own" in cli("init", "--vault", folder).stderr
    after = markdown(folder)
    assert after.items() > before.items()
    assert cli("init", "--world", "empty", "--vault", folder).returncode == 1
    assert markdown(folder) == after


def test_a_scratch_copy_is_thrown_away_or_kept(starter, tmp_path):
    before = markdown(starter)
    assert cli("exec", "--vault", starter, "--scratch", "@dig Gone").returncode == 0
    assert cli("exec", "--vault", starter, "--keep", tmp_path / "kept", "@dig Kept").returncode == 0
    assert markdown(starter) == before
    assert (tmp_path / "kept/rooms/Kept.md").is_file() and not (tmp_path / "kept/rooms/Gone.md").exists()


def test_looking_imports_no_heavy_library(starter, monkeypatch):
    monkeypatch.delenv("MINIWORLD_EMBEDDER")
    monkeypatch.setenv("MINIWORLD_LLM", "embedded")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")  # Any worker process would inherit it.
    result = cli("exec", "--vault", starter, "look")
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "The Lobby" in result.stdout and "miniworld.runtime" in imported
    assert not imported & {"torch", "chromadb", "transformers", "sentence_transformers", "numpy", "textual"}


def test_help_lists_every_subcommand():
    listed = cli("--help").stdout
    for name in ("init", "exec", "run", "export", "config", "doctor", "check", "import", "serve", "eval"):
        assert f"\n  {name} " in listed


async def test_exec_tells_of_work_that_takes_a_while(stage, monkeypatch, capsys):
    monkeypatch.setattr(execute, "_PROGRESS_SECONDS", 0)
    stage.hub.report("memory", "memory: indexing, 40% of 5,000", "busy")
    showing = asyncio.create_task(execute._show_progress(stage.session()))
    for _ in range(10):
        await asyncio.sleep(0)
    showing.cancel()
    assert capsys.readouterr().err == "memory: indexing, 40% of 5,000\n"
