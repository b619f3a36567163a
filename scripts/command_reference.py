"""Writes docs/commands.md from the command registry and the command line's own help.

python -m scripts.command_reference
"""

# ruff: noqa: E501 (a row of a markdown table cannot be wrapped)

from pathlib import Path

import click

from miniworld.cli import miniworld
from miniworld.commands.engine.registry import Command
from miniworld.commands.engine.rights import Right
from miniworld.commands.help import by_category
from miniworld.daemons.world_keeper.daemon import standard_registry
from miniworld.world.fields import PLAYER

PAGE = Path(__file__).resolve().parent.parent / "docs" / "commands.md"
_SHARED_OPTIONS = {"vault", "scratch", "keep", "llm", "model", "host", "seed", "playthrough", "source"}

_OPENING = """\
# Commands

<!-- Written by `python -m scripts.command_reference`. -->

People and agents type the same line: `command args | reason`. The reason is optional, and only its
author remembers it. `\\|` is a literal bar. A line may have 16,000 characters.

| Type | For |
|---|---|
| `'text` or `"text` | `say text` |
| `:text` | `emote text` |
| `north`, `n`, or any exit's name | `go` that way |
| `me`, `here`, `#7` | Yourself, the room, the object with that id |
| `lobby`, `eli` | A name or an alias, a word of one, or its beginning. Articles, letter case, accents and a final full stop do not matter |

Nobody can write another's line. A quotation mark that could seem to end a speech becomes a single one, and an `emote`
that has someone else speak or act is shown after `(As Tom tells it)`.

These are the plain forms. [Playing](playing.md) has the looser ones: speech without `say`, pronouns, several commands
to a line, and the standard verbs. A mistyped command gets a suggestion and is not run.
`help <command>` gives examples. Things can have [verbs of their own](building.md), which `help` lists
while they are within reach.

A **player** can use the commands with no role beside them. A **builder** also makes things, and changes
what they own. A **wizard** changes anything and reads any mind. The world's own player is a wizard.
What is marked **host** is for a wizard on the vault's own machine, and is refused to [guests](hosting.md).
"""

_SHELL = """\
## In the shell

`miniworld` alone opens the [screen](tui.md). `miniworld <subcommand> --help` explains each option.

| Option | Meaning |
|---|---|
| `--vault DIR` | The world. By default `$MINIWORLD_VAULT`, else the current folder if it holds a `world.md`, else `~/Miniworld`. A new or empty folder is given the starter world |
| `--llm`, `--model`, `--host`, `--seed` | The [model](models.md), for subcommands that think |
| `--scratch` | The screen, `exec`, `run`, `serve` and `mcp` work on a copy, which is thrown away. In a terminal, all but the last two first offer to keep it |
| `--keep DIR` | The same, on a copy that stays in that folder |
| `--playthrough NAME`, `--source` | Of a [game](games.md): another playthrough than your main one, or the game's own files |

Results go to standard output and warnings to standard error. The exit status is 0 for success, 1 for a
refused command or a failed check, and 2 when it cannot start.
"""

_JSON = """\
JSON output is one object to a line. Later versions may add keys.

| From | Keys |
|---|---|
| `exec --json` | `ok`, `actor`, `actor_id`, `output`, `room`, `room_id`; after `recall`, `hits`; after `@interview`, `answer` |
| `run --json` | See [Runs](minds.md#runs) |
| `export` | `format`, and `objects`, each with `id`, `type`, `name`, `description`, `aliases`, `location` and `exits` |

Unless `exec` joins a world that is already open, agents take no turns in it, and each line moves the world
clock by `step` under `settings:` in `world.md`, 10 seconds by default.
"""


def _cell(text: str) -> str:
    return text.replace("|", "\\|")


def _world_row(entry: Command) -> str:
    names = ", ".join(f"`{name}`" for name in (entry.synopsis, *entry.aliases))
    role = "host" if Right.HOST in entry.rights else "" if entry.role == PLAYER else entry.role
    return f"| {_cell(names)} | {_cell(entry.summary)} | {role} |"


def _shell_row(name: str, command: click.Command, context: click.Context) -> str:
    usage = [name]
    if isinstance(command, click.Group):
        usage.append("|".join(command.list_commands(context)))
    for parameter in command.params:
        if isinstance(parameter, click.Argument):
            usage += parameter.get_usage_pieces(context)
        elif isinstance(parameter, click.Option) and parameter.name not in _SHARED_OPTIONS:
            usage.append(f"[{parameter.opts[0]}]")
    return f"| `{_cell(' '.join(usage))}` | {_cell(command.get_short_help_str(200))} |"


def page() -> str:
    parts = [_OPENING]
    for category, entries in by_category(standard_registry().commands.values()).items():
        rows = ["| Command | Does | Role |", "|---|---|---|", *map(_world_row, entries)]
        parts.append(f"## {category.capitalize()}\n\n" + "\n".join(rows) + "\n")
    context = click.Context(miniworld)
    subcommands = {name: miniworld.get_command(context, name) for name in miniworld.list_commands(context)}
    rows = [_shell_row(name, command, context) for name, command in subcommands.items() if command]
    parts += [_SHELL, "\n".join(["| Subcommand | Does |", "|---|---|", *rows, ""]), _JSON]
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
