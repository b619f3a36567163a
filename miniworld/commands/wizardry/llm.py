"""Seeing and changing the language model from inside the world."""

import re

from miniworld.commands import requests
from miniworld.commands.engine.call import Call
from miniworld.commands.engine.registry import command
from miniworld.commands.engine.rights import Right
from miniworld.world.fields import WIZARD


@command("@llm-status", category="admin", rights=Right.BODILESS, role=WIZARD)
def llm_status(call: Call) -> None:
    """Show the language model, its servers and its queue, and why agents rest if they do."""
    call.request(requests.ModelStatus())


@command(
    "@llm-config", "[<setting> [<value>]]", category="admin", rights=Right.BODILESS | Right.HOST, role=WIZARD
)
def llm_config(call: Call) -> None:
    """Show or change the language model's settings.

    A change holds at once and is saved with your own settings, not with the world.
    For example `@llm-config model gemma3:4b`; the value `default` takes a choice back.
    """
    words = (
        re.fullmatch(r"([\w-]*?)(?:\s*(?:->|=)\s*|\s+|$)(.*)", call.args, re.DOTALL) or call.refuse_usage()
    )
    call.request(requests.ConfigureModel(words[1], words[2]))
