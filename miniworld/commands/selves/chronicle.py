"""Asking for the chronicle. A session serves it, since what it may tell depends on who reads."""

from miniworld.commands import requests
from miniworld.commands.engine.call import Call
from miniworld.commands.engine.registry import command
from miniworld.commands.engine.rights import Right


@command("chronicle", "[<day> | <number> | about <name> | people]", category="memory", rights=Right.WATCHING)
def chronicle(call: Call) -> None:
    """Read the best stories of the day, as far as you may know them.

    chronicle yesterday   or 2026-06-05, all, or away for what you missed
    chronicle about Moss  only those of one person, thing or room
    chronicle 2           the events behind each sentence of the second
    chronicle people      who likes whom, and who told whom
    chronicle retell 2    a model's version, if one of 3B or more is in use
    chronicle write       keep the day as a note in the vault (wizards)
    """
    call.request(requests.ReadChronicle(call.args))
