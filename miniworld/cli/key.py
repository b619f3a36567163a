"""`miniworld key`: who may come in, and as whom."""

import asyncio

import click

from miniworld.cli.common import REFUSED, Options, world_options
from miniworld.cli.output import print_json, warn
from miniworld.errors import UserError
from miniworld.gateways.admission.keys import Key, Keyring
from miniworld.sessions.protocol import Message, SessionLike
from miniworld.sessions.views.characters import Holder, character_view
from miniworld.world.fields import PLAYER, ROLES, WIZARD
from miniworld.world.text import clean
from miniworld.world.world import ROOT_ID


def _whereabouts(key: Key) -> str:
    return f' in the playthrough "{key.playthrough}"' if key.playthrough else ""


async def _must(session: SessionLike, line: str) -> Message:
    reply = await session.send(line)
    if not reply.ok:
        raise UserError(reply.output)
    return reply.data


async def _holder(options: Options, name: str, create: bool, role: str | None) -> Holder:
    from miniworld.commands.engine.parser import compose
    from miniworld.gateways.attach import join

    async with join(
        options.to_play(options.existing_vault()), options.config, bodiless=True, live=False
    ) as session:
        found = await character_view.fetch(session, words=name)
        if create and found.get("name", "").casefold() != name.strip().casefold():
            made = await _must(session, compose(f"@newplayer {name}"))
            found = {"id": made["created"]}
        elif not found:
            raise UserError(f'There is no character called "{name}". To make one, add --create.')
        if role:
            await _must(session, f"@role #{found['id']} -> {role}")
        return await character_view.fetch(session, words=f"#{found['id']}")


def _guest(
    options: Options, name: str, create: bool, role: str | None, party: str | None
) -> tuple[str, Key] | None:
    """Make the key of a game's guest. Give None if the name is rather that of a character."""
    from miniworld.commands.building.making import checked_name
    from miniworld.daemons.markdown_vault.closed import read_vault
    from miniworld.storage.playthroughs.places import MAIN, is_game, plain_name

    vault = options.existing_vault()
    if not is_game(vault):
        if party is not None:
            raise UserError("Parties are for games. This world's settings do not say `game: on`.")
        return None
    keyring, name = Keyring(vault), checked_name(name)
    playthrough = None if party is None else plain_name(party)
    earlier = next((key for key in keyring.all().values() if key.is_guests(name, playthrough)), None)
    if earlier:
        return keyring.add(ROOT_ID, earlier.character, earlier.playthrough, role or earlier.role)
    if read_vault(options.as_played(vault)).world.named(name):
        if party is not None:
            raise UserError(f"The game has a {name} of its own. Give the guest another name.")
        return None
    if not create and party is None:
        return None
    playthrough = playthrough or plain_name(name)
    if party is None and playthrough == MAIN:
        raise UserError("That is the name of your own playthrough. Name theirs with --party.")
    return keyring.add(ROOT_ID, name, playthrough, role or PLAYER)


@click.group()
@world_options()
def key(options: Options) -> None:
    """Make, list and revoke the keys that let others in."""


@key.command()
@click.argument("name")
@click.option("--create", is_flag=True, help="Make the character, in the start room, if there is none.")
@click.option("--role", type=click.Choice(ROLES), help="Give the character this role.")
@click.option("--party", metavar="NAME", help="In a game: the guest shares the playthrough of this name.")
@world_options()
def add(options: Options, name: str, create: bool, role: str | None, party: str | None) -> None:
    """Print a new key to the character NAME. It cannot be shown again.

    In a game, --create gives NAME a playthrough of their own.
    """
    if made := _guest(options, name, create, role, party):
        (secret, record), role = made, made[1].role
    else:
        holder = asyncio.run(_holder(options, name, create, role))
        (secret, record), role = Keyring(options.folder).add(holder["id"], holder["name"]), holder["role"]
    click.echo(secret)
    holder_is = f"{record.character}, a {role}{_whereabouts(record)}"
    warn(f"That is key {record.id}, to {holder_is}. It will not be shown again.")
    if role == WIZARD:
        warn("A wizard can read every mind and change everything in the world.")


@key.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each key.")
@world_options()
def list_keys(options: Options, as_json: bool) -> None:
    """List the keys of this world: id, date and character."""
    keys = Keyring(options.folder).all().values()
    for one in keys:
        if as_json:
            print_json(
                {
                    "id": one.id,
                    "character": one.character,
                    "character_id": one.character_id,
                    "created": one.created,
                    **({"playthrough": one.playthrough} if one.playthrough else {}),
                }
            )
        else:
            click.echo(clean(f"{one.id}  {one.created}  {one.character}{_whereabouts(one)}"))
    if not keys:
        warn(f"{options.folder} has no keys. Make one: miniworld key add NAME")


@key.command()
@click.argument("which", metavar="ID_OR_NAME")
@world_options()
def revoke(options: Options, which: str) -> int:
    """Revoke one key, or all of a character's. Whoever is using them is disconnected."""
    gone = Keyring(options.folder).revoke(which)
    for one in gone:
        click.echo(clean(f"Revoked key {one.id}, to {one.character}."))
    if not gone:
        warn("No key has that id or character. See: miniworld key list")
    return 0 if gone else REFUSED
