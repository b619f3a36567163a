"""What release 0.1.0 left on disk still works. `make_vault.py` says what is in it."""

import hashlib
import json
import os
import zipfile
from pathlib import Path

import pytest

import miniworld
from tests.release.shell import announced, process, shell


@pytest.fixture
def vault(tmp_path, monkeypatch):
    with zipfile.ZipFile(Path(__file__).with_name("vault-0.1.0.zip")) as archive:
        archive.extractall(tmp_path)
    vault = (tmp_path / "vault").resolve()
    # Keys go by the vault's path: it is in the file, and its hash is the file's name.
    path = os.path.normcase(vault)
    keys = tmp_path / "settings" / "keys" / f"{hashlib.sha256(path.encode()).hexdigest()[:16]}.json"
    keys.parent.mkdir()
    keys.write_text((tmp_path / "keys.json").read_text().replace('"VAULT"', json.dumps(path)))
    monkeypatch.setenv("MINIWORLD_CONFIG_DIR", str(tmp_path / "settings"))
    monkeypatch.setenv("MINIWORLD_VAULT", str(vault))
    return vault


def typed(*lines, by="Pat"):
    return shell("exec", "--as", by, *lines).out


def names():
    return {each["name"] for each in shell("export").json[0]["objects"]}


def markdown(vault):
    return "\n".join(f"{path.name}\n{path.read_text('utf-8')}" for path in vault.rglob("*.md"))


def test_it_opens_whole_with_the_commands_that_only_its_journal_holds(vault):
    unsaved = ("blue sack", "shilling", "Cold and dry.")
    assert not any(text in markdown(vault) for text in unsaved)
    assert names() >= {"Yard", "Loft", "Cellar", "Pat", "Ada", "Ann", "Kettle", "Lantern"}

    look, inventory, note = shell("exec", "--json", "look", "inventory", "notes Debts").json
    assert look["room"] == "Loft"
    assert "Lantern" in inventory["output"] and "I owe Ada a shilling." in note["output"]
    assert all(text in markdown(vault) for text in unsaved)
    assert not (vault / "miniworld-conflicts.md").exists()


def test_a_mind_is_as_it_was_left(vault):
    expected = {
        "recap": ("my boat is called Heron", "blue sack"),
        "notes Wheel": ("The third paddle is cracked.",),
        "goals": ("Oil the gears", "17:00, Loft"),
        "relationships": ("I trust Pat, who pays.",),
        "@my-profile": ("You want a quiet life.",),
        "@profile-history 1": ("You want a new wheel.",),
    }
    for line, reply in zip(expected, shell("exec", "--json", "--as", "Ada", *expected).json, strict=True):
        assert all(text in reply["output"] for text in expected[line]), reply


def test_check_passes(vault):
    assert shell("check", "--json").out == ""


def test_replay_agrees_before_and_after_more_play(vault):
    assert 'declares, "The flour is in the blue sack."' in shell("replay").out
    typed("south")
    shell("replay", "--quiet")
    shell("replay", "calm", "--quiet")


def test_undo_reaches_back_through_the_crash(vault):
    assert "Undone: @dig Cellar" in typed("@undo")
    assert "Undone: @create Lantern" in typed("@undo")
    assert not names() & {"Cellar", "Lantern"}


def test_the_snapshot_restores(vault):
    assert "calm" in shell("snapshot", "--list").out
    shell("restore", "calm")
    assert not names() & {"Cellar", "Lantern"}
    assert "Heron" in markdown(vault) and "blue sack" not in markdown(vault)
    shell("restore", "before-restore")
    assert names() >= {"Cellar", "Lantern"} and "blue sack" in markdown(vault)


def test_the_pending_timer_runs_out_on_time(vault):
    # It was set for ten minutes, four lines ago, and a line takes ten seconds.
    assert "kettle whistles" not in typed(*["time"] * 54, "recap")
    assert "The kettle whistles." in typed("time", "recap")


def test_its_own_prompts_and_wording_are_used(vault):
    report = typed("south", "say Good evening.", "@impersonate Ada")
    assert "You are Ada, of the old mill." in report
    assert 'Pat declares, "Good evening."' in typed("recap", by="Ada")


def test_the_settings_are_read(vault):
    expected = {"model": "miller:1b", "timeout": "300", "parallel": "2", "think": "on"}
    assert {name: shell("config", name).out.strip() for name in expected} == expected
    hosts = shell("config", "host")
    assert ":21098" in hosts.out and ":21099" in hosts.out and not hosts.err


async def test_the_key_lets_its_holder_in(vault):
    with process("serve", "--port", 0, "--no-telnet") as serving:
        url = announced(serving, r"browser +(\S+)")
        async with miniworld.connect(url, (vault.parent / "key.txt").read_text().strip()) as ann:
            reply = await ann.send("@create Basket")
            assert (reply.ok, reply.actor) == (True, "Ann")
        serving.terminate()
        serving.wait()
