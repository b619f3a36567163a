"""What a player asks of a game: saves, `undo` and `restart`. Only a playthrough has these commands."""

import re
from collections.abc import Mapping
from typing import Any

from miniworld.commands import requests
from miniworld.commands.building.edits import tell_players
from miniworld.commands.building.making import free_name
from miniworld.commands.engine.call import Call
from miniworld.commands.engine.deeds import USES
from miniworld.commands.engine.inputs import LINE, TICK, Outcome
from miniworld.commands.engine.parser import split_arrow
from miniworld.commands.engine.registry import Registry, command, job, reaction
from miniworld.commands.engine.rights import Right
from miniworld.world.fields import CHARACTER
from miniworld.world.transaction import Transaction

GAME = "game"
PROPOSE = "propose"
_IDLE_EVENTS = ("reason", "examine", "read", "think", "recall", "debug")
# In `save the game as Crypt` and `load game`, these words are no part of a name.
_FILLER = re.compile(r"(?i)^(?:(?:(?:the|my|this|a) )?(?:saved )?(?:game|progress)(?: |$))?(?:as )?")


def is_a_move(outcome: Outcome) -> bool:
    """Tell whether `undo` should stop at this line. It passes over those that only showed something."""
    tx, command = outcome.tx, outcome.command
    if command is None or command.category in (GAME, "query"):
        return False
    deeds = (event for event in tx.events if event.actor == tx.input.actor and event.kind not in _IDLE_EVENTS)
    return bool(command.undoable or tx.scratch.get(USES) or any(deeds))


def _name_in(call: Call) -> str:
    return _FILLER.sub("", " ".join(call.args.split())).strip("\"'“”‘’ ")


@command("save", "[<title>]", category=GAME, rights=Right.WATCHING)
def save(call: Call) -> None:
    """Keep this moment of the game, to `load` later.

    `save before the crypt` names it, and saving under a name again replaces that save.
    You need none to stop playing: a game goes on from where you left it.
    """
    call.request(requests.SaveGame(_name_in(call)))


@command("saves", category=GAME, rights=Right.WATCHING)
def saves(call: Call) -> None:
    """List the saves of this playthrough."""
    call.request(requests.ListSaves())


@command("load", "[<title>]", category=GAME, rights=Right.WATCHING)
def load(call: Call) -> None:
    """Go back to a save: the one named, or the latest that you made.

    The moment that you leave is kept as `before load`. Whoever else is playing must agree.
    """
    call.request(requests.LoadGame(_name_in(call)))


@command("restart", category=GAME, rights=Right.WATCHING)
def restart(call: Call) -> None:
    """Begin the game again.

    Your saves stay, and the moment that you leave is kept as `before restart`.
    Whoever else is playing must agree.
    """
    call.request(requests.Restart())


@command("undo", category=GAME, rights=Right.WATCHING)
def undo(call: Call) -> None:
    """Take back your last move, and all that has happened since.

    Repeat it to go further back. Looking about is no move.
    """
    call.request(requests.UndoMove())


def add_player(call: Call) -> None:
    """Stand in for `@newplayer`, since in a game a newcomer starts with what the author gave the player."""
    name, description = split_arrow(call.required())
    call.request(requests.AddPlayer(free_name(call, name, CHARACTER), description or ""))


@reaction(order=900)
def keep_the_author_out_of_mind(tx: Transaction, registry: Registry) -> None:
    """What is remembered in a game's own files would be remembered in every playthrough."""
    if tx.world.is_being_built and tx.input.kind in (LINE, TICK):
        tx.memories.clear()


@job(PROPOSE, is_quiet=True)
def propose(tx: Transaction, data: Mapping[str, Any]) -> None:
    tell_players(tx, PROPOSE, data["to"], data["text"])
