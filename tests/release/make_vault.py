"""How `vault-0.1.0.zip` was made: `python -m tests.release.make_vault ZIP`.

The zip stands for what people have on their disks, so it is never made again. A later release adds its own.
"""

import json
import os
import sys
import tempfile
import zipfile
from pathlib import Path

from tests.release.shell import process, shell

FILES = {
    "world.md": """---
format: 1
name: The Old Mill
start: "[[Yard]]"
player: "[[Pat]]"
clock: 2026-06-05T12:00:00
settings:
  autosave: 86400
---
A mill that was left in a hurry.
""",
    "rooms/Yard.md": '---\nexits:\n  north: "[[Loft]]"\n---\nHens scratch around a pump.\n',
    "rooms/Loft.md": '---\nexits:\n  south: "[[Yard]]"\n---\nSacks lean in rows.\n',
    "characters/Pat.md": '---\nlocation: "[[Yard]]"\nmind: player\nrole: wizard\n---\nA visitor.\n',
    "characters/Ada.md": '---\nlocation: "[[Yard]]"\n---\nA miller.\n\n## Profile\nYou want a new wheel.\n',
    "items/Kettle.md": """---
location: "[[Yard]]"
---
Black with soot.

## Rules
- When someone types "boil it"
\t- Start boiling for 10 minutes
\t- Tell: You put the kettle on.
- When boiling runs out
\t- Announce everywhere: The kettle whistles.
""",
    "prompts/script.md": "You are {name}, of the old mill. {profile}\n",
    "text/mine.md": '- say.others: {actor} declares, "{text}"\n',
}
#: These are acknowledged, and then the process is killed before it has saved.
LAST_LINES = (
    "say The flour is in the blue sack.",
    "note Debts -> I owe Ada a shilling.",
    "north",
    "@dig Cellar -> Cold and dry.",
)


def make(folder):
    vault, settings = folder / "vault", folder / "settings"
    os.environ.update(MINIWORLD_CONFIG_DIR=str(settings), MINIWORLD_VAULT=str(vault))
    for name, text in FILES.items():
        (vault / name).parent.mkdir(parents=True, exist_ok=True)
        (vault / name).write_text(text, encoding="utf-8")
    for setting in ("llm off", "embedder off", "model miller:1b", "timeout 300", "parallel 2", "think on"):
        shell("config", *setting.split())
    shell("config", "host", "http://127.0.0.1:21098,http://127.0.0.1:21099")
    (folder / "key.txt").write_text(shell("key", "add", "Ann", "--create", "--role", "builder").out)

    shell("exec", "say Ada, my boat is called Heron.", "say There is a dance in the Loft at five.")
    thoughts = ("note Wheel -> The third paddle is cracked.", "@regard Pat -> I trust Pat, who pays.")
    shell("exec", "--as", "Ada", *thoughts, "plan Oil the gears", "@set-profile -> You want a quiet life.")
    shell("snapshot", "calm")
    shell("exec", "@create Lantern -> Dented tin.", "boil kettle")
    with process("exec", "--json") as running:
        for line in LAST_LINES:
            print(line, file=running.stdin, flush=True)
            assert json.loads(running.stdout.readline())["ok"]
        running.kill()

    (keys,) = settings.glob("keys/*.json")
    keys.write_text(keys.read_text().replace(str(vault), "VAULT"))
    keys.rename(folder / "keys.json")


def main(target):
    with tempfile.TemporaryDirectory() as name, zipfile.ZipFile(target, "x", zipfile.ZIP_DEFLATED) as archive:
        folder = Path(name).resolve()
        make(folder)
        for path in sorted(folder.rglob("*")):
            if path.is_file() and not {"logs", "keys"} & set(path.relative_to(folder).parts):
                assert name.encode() not in path.read_bytes(), path
                archive.write(path, path.relative_to(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
