"""Commands for a world with visitors, and the guard on those that reach beyond the world."""

from miniworld.commands import requests
from miniworld.commands.building.making import create_owned
from miniworld.commands.building.properties import read_value
from miniworld.commands.engine.call import Call
from miniworld.commands.engine.matching import find_anywhere
from miniworld.commands.engine.parser import parse, split_arrow
from miniworld.commands.engine.registry import command, guard
from miniworld.commands.engine.rights import Right
from miniworld.errors import Refusal
from miniworld.world.components.actor import Actor
from miniworld.world.components.identity import Identity
from miniworld.world.components.thinker import PERSON, Thinker
from miniworld.world.fields import CHARACTER, WIZARD


@guard(order=10)
def typed_by_a_person(call: Call) -> None:
    """A world is data: its rules and agents can make a wizard act, but never on the host."""
    if Right.HOST in call.command.rights:
        given = call.tx.input
        verb, args, _ = parse(given.line)
        typed = (
            given.actor == call.actor.id and call.registry.find(verb) is call.command and args == call.args
        )
        if not typed or not Thinker(call.actor).is_person:
            raise Refusal(f"{call.command.name} works only when a person types it, as their own character.")


@command(
    "@newplayer",
    "<name> [-> <description>]",
    category="admin",
    rights=Right.BODILESS,
    role=WIZARD,
    undoable=True,
)
def new_player(call: Call) -> None:
    """Create a character for a person to play, in the start room.

    To let them in, the host makes them a key: `miniworld key add <name>`.
    """
    name, description = split_arrow(call.required())
    room = call.world.start or call.room
    fields = {"location": room.id, "mind": PERSON, "description": description or None}
    newcomer = create_owned(call, CHARACTER, name, fields)
    call.tx.set(newcomer, Identity.owner, None)  # A person is nobody's property.
    call.tx.narrate("arrive.newcomer", newcomer)
    call.reply(f"{newcomer.label} is in {room.name}, ready to be played.")
    call.tx.data["created"] = newcomer.id


@command("@online", category="query", rights=Right.BODILESS)
def online(call: Call) -> None:
    """List who is connected, and by which door."""
    call.request(requests.ListOnline())


@command(
    "@role", "<character> -> <role>", category="admin", rights=Right.BODILESS, role=WIZARD, undoable=True
)
def give_role(call: Call) -> None:
    """Make somebody a player, a builder or a wizard.

    A builder makes things up to a quota, and changes what they own. A wizard changes anything, and
    reads and steers any mind.
    """
    words, role = call.arrow()
    character = find_anywhere(call.actor, words, [CHARACTER])
    call.tx.set(character, Actor.stated_role, read_value(call, Actor.stated_role, role))
    call.reply(f"{character.name} is now a {Actor(character).role}.")
