"""`miniworld config`: the user's settings."""

import click

from miniworld.cli.common import Options, refusing, world_options
from miniworld.config import Config, show


def _reference() -> str:
    return "\b\nSettings:\n" + "\n".join(
        f"  {name:16} {each.help}" for name, each in Config.settings().items()
    )


@click.command(epilog=_reference(), context_settings={"ignore_unknown_options": True})
@click.argument("name", required=False)
@click.argument("value", nargs=-1)
@world_options(thinks=True)
def config(options: Options, name: str | None, value: tuple[str, ...]) -> None:
    """Show or change your settings.

    Alone it lists them, each with where it comes from. With a NAME it prints that value, and with a VALUE
    it saves it. The value `default` takes a choice back.
    """
    if name and "=" in name:
        name, _, first = name.partition("=")
        value = (first, *value)
    if value and name:
        with refusing():
            # Not `options.config`, which would stop at the very value that is to be put right.
            click.echo(Config().change(name, " ".join(value).removeprefix("= ")))
        return
    settings = options.config
    if name is None:
        click.echo(settings.table(Config.settings()))
        click.echo(f"\nThe file is {settings.path}\nChange a setting: miniworld config NAME VALUE")
        return
    with refusing():
        click.echo(show(settings.get(name)))
