"""Makes the game of docs/authoring.md from the page's own text, and compares what each command says."""

import re

from click.testing import CliRunner

from miniworld.cli import miniworld
from tests.support import ROOT, copy_world, open_world, write_files

PAGE = (ROOT / "docs" / "authoring.md").read_text("utf-8")


def test_the_game_is_checked_tested_packed_and_won(tmp_path, monkeypatch):
    files = {
        name: text for name, _, text in re.findall(r"(?s)`([^`\n]+\.md)`\n\n(`+)markdown\n(.*?)\2\n", PAGE)
    }
    monkeypatch.delenv("MINIWORLD_VAULT")
    monkeypatch.chdir(write_files(copy_world("empty", tmp_path / "last-ferry"), files))
    shown = dict(re.findall(r"(?s)```console\n\$ miniworld (\w+)\n(.*?)```", PAGE))
    assert list(shown) == ["check", "test", "pack"]
    said = {command: CliRunner().invoke(miniworld, [command]).output for command in shown}
    assert (said["test"], said["pack"]) == (shown["test"], shown["pack"])
    assert said["check"].startswith("The game can be won. This way") and said["check"].endswith(
        "no faults.\n"
    )
    way = re.split(r";\s+", shown["check"].partition(":")[2].strip().rpartition("\n")[0])
    played = CliRunner().invoke(miniworld, ["exec", "--vault", "../The Last Ferry.miniworld", *way])
    assert "You have won" in played.stdout


async def test_an_empty_world_says_what_to_do_until_its_room_is_described(tmp_path):
    said = CliRunner().invoke(miniworld, ["init", str(tmp_path), "--world", "empty"]).output
    assert all(f"miniworld {command}" in said for command in ("check", "test", "pack"))
    async with open_world(tmp_path) as stage:
        for line in re.findall(r"`(@[^`]+)`", await stage.do("look")):
            await stage.do(line)
        await stage.play("> look\nYour own words.\n~ miniworld pack\n> down\nThe Cellar")
