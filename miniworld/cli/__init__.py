"""The `miniworld` command."""

import io
import os
import sys
from importlib import import_module

import click

from miniworld.cli.common import CANNOT_START, INTERRUPTED, Options, world_options
from miniworld.cli.output import warn
from miniworld.errors import UserError

# Each is imported when it is used, so that one subcommand does not wait for another's libraries.
_SUBCOMMANDS = {
    "init": "init:init",
    "kit": "kit:kit",
    "play": "play:play_pack",
    "exec": "execute:execute",
    "run": "run:run",
    "chronicle": "chronicle:chronicle",
    "export": "export:export",
    "import": "import_:import_",
    "check": "check:check",
    "test": "walk:walk",
    "pack": "pack:pack",
    "doctor": "doctor:doctor",
    "config": "config:config",
    "snapshot": "snapshots:snapshot",
    "restore": "snapshots:restore",
    "replay": "snapshots:replay",
    "serve": "serve:serve",
    "connect": "connect:connect",
    "mcp": "mcp:mcp",
    "key": "key:key",
    "eval": "eval:evaluate",
}


class _Subcommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUBCOMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _SUBCOMMANDS:
            return None
        module, _, name = _SUBCOMMANDS[cmd_name].partition(":")
        found: click.Command = getattr(import_module(f"{__name__}.{module}"), name)
        return found


@click.group(
    cls=_Subcommands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(package_name="miniworld-moo", prog_name="miniworld")
@click.option("--plain", is_flag=True, help="Play in plain lines, for screen readers and simple terminals.")
@click.option("--watch", is_flag=True, help="Watch the world with no body in it.")
@world_options(thinks=True, scratch=True, plays=True)
def miniworld(options: Options, plain: bool, watch: bool) -> None:
    """A living text world, kept as a folder of markdown. With no subcommand, it opens to play."""
    if click.get_current_context().invoked_subcommand is None:
        from miniworld.cli.play import play

        play(options, plain=plain, watch=watch)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # A pipe on Windows would otherwise get the ANSI code page, which cannot hold most names.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        status = miniworld.main(prog_name="miniworld", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        status = error.exit_code
    except (click.Abort, KeyboardInterrupt):
        status = INTERRUPTED
    except UserError as error:
        warn(str(error))
        status = CANNOT_START
    except OSError as error:
        warn(f"{error.strerror or error}" + (f": {os.fsdecode(error.filename)}" if error.filename else ""))
        status = CANNOT_START
    sys.exit(status)
