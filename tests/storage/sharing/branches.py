"""Real git repositories that hold a world."""

import os
import shutil
import subprocess

import pytest

from tests.storage.inn import INN
from tests.support import open_world, write_files

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="there is no git program")
_NO_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}

BELL = """---
location: "[[Hall]]"
---
A bell with no id.

## Rules
- When someone types "ring":
  - Add 1 to it.rings.
  - Add 1 to world.noise.
  - Score 1 for ringing.
  - Start echo for 20 seconds.
  - Move it to [[Yard]].
- When echo runs out:
  - Add 1 to it.echoes.
- Every 30 seconds:
  - Add 1 to world.beats.
"""
WORLD = INN | {
    "world.md": INN["world.md"].replace("next_id", "clock: 2026-03-01T23:57:00\nnext_id"),
    "rooms/Attic.md": "An attic with no front matter.\n",
    "items/Bell.md": BELL,
    "items/Bag.md": '---\nid: 11\nlocation: "[[Hall]]"\ncontainer: open\n---\nA bag.\n',
    "items/Box.md": '---\nid: 12\nlocation: "[[Hall]]"\ncontainer: open\n---\nA box.\n',
    "items/Coin.md": '---\nid: 13\nlocation: "[[Hall]]"\ncount: 20\n---\nA coin.\n',
    "characters/Moss.md": (
        '---\nid: 14\nlocation: "[[Hall]]"\n---\nA porter.\n\n'
        "## Goals\n- [ ] Oil the gate\n\n## Relationships\n- Ada: a guest\n"
    ),
    "notes/Eliza/Weeds.md": "Dock by the wall.\n",
    "memories/Eliza/Childhood.md": "- I was born at sea.\n",
}


def git(folder, *arguments, check=True):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    done = subprocess.run(
        ["git", *identity, *map(str, arguments)],
        cwd=folder,
        capture_output=True,
        text=True,
        env=os.environ | _NO_SETTINGS,
    )
    assert not (check and done.returncode), done.stdout + done.stderr
    return done.stdout


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", "Play")


def repository(folder, files=WORLD):
    write_files(folder, files)
    git(folder, "init", "-q", "-b", "main")
    commit(folder)
    return folder


def clones(tmp_path, files=WORLD):
    origin = repository(tmp_path / "origin", files)
    for name in ("ours", "theirs"):
        git(tmp_path, "clone", "-q", origin, name)
    return tmp_path / "ours", tmp_path / "theirs"


def pull(folder, other, check=True):
    return git(folder, "pull", "--no-rebase", "--no-edit", other, "main", check=check)


async def play(folder, *lines, **settings):
    """Runs lines, or (name, line) pairs, and commits."""
    async with open_world(folder, **settings) as stage:
        for line in lines:
            await (stage.do(line) if isinstance(line, str) else stage.do(line[1], by=line[0]))
    commit(folder)
