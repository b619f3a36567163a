"""Searching memories, dreaming on them, and asking after them."""

from collections.abc import Mapping
from typing import Any

from miniworld.commands import requests
from miniworld.commands.engine.call import Call
from miniworld.commands.engine.matching import find_anywhere
from miniworld.commands.engine.registry import command, job
from miniworld.commands.engine.rights import Right
from miniworld.errors import Refusal
from miniworld.world.clock import to_datetime
from miniworld.world.components.memory import Memories
from miniworld.world.fields import CHARACTER, WIZARD
from miniworld.world.rights import may_read_mind
from miniworld.world.transaction import Transaction

DREAMT = "dreamt"


@command("recall", "<query>", category="memory", rights=Right.LOOKUP)
def recall(call: Call) -> None:
    """Search your notes and everything that you have witnessed.

    It goes by meaning as well as by words, and heeds names and dates:
      recall who enjoys deep questions
      recall what did Eliza plant in May
    The search itself is not remembered.
    """
    call.request(requests.SearchMemory(call.actor.id, call.required()))
    call.tx.narrate("recall", call.actor, remembered=False)


@command("dream", category="memory")
def dream(call: Call) -> None:
    """Mix recent memories with old ones, and keep the insight as a note.

    It needs a language model. Idle agents dream by themselves.
    """
    call.request(requests.Dream(call.actor.id))
    call.tx.narrate("dream", call.actor, remembered=False)


@job(DREAMT)
def keep_dream(tx: Transaction, data: Mapping[str, Any]) -> None:
    """Saves a finished dream or summary under a title that no other note has."""
    dreamer = tx.world.get(data["character"])
    if dreamer is None or not dreamer.has(Memories):
        raise Refusal("The dreamer is no longer in the world.")
    title = name = f"{data['kind'].capitalize()} of {to_datetime(data['at']):%Y-%m-%d}"
    copies = 1
    while (key := Memories(dreamer).note_key(title)) in dreamer.fields:
        copies += 1
        title = f"{name} ({copies})"
    tx.put(dreamer.id, key, {"text": data["text"], "kind": data["kind"], "sources": list(data["sources"])})
    tx.data["title"] = title


@command(
    "@interview",
    "<character> -> <question>",
    category="admin",
    rights=Right.BODILESS | Right.ASIDE,
    role=WIZARD,
)
def interview(call: Call) -> None:
    """Ask a character something, to be answered from their memory.

    Neither they nor anyone else remembers the question or the answer.
    """
    name, question = call.arrow()
    call.request(requests.Interview(find_anywhere(call.actor, name, (CHARACTER,)).id, question))


@command("@memory-status", "[<character>]", category="memory")
def memory_status(call: Call) -> None:
    """Check memory files against the search index.

    A wizard is told of everyone, and of the RAM that caches use.
    """
    character = find_anywhere(call.actor, call.args, (CHARACTER,)) if call.args else None
    if character and not may_read_mind(call.actor, character):
        raise Refusal("Only a wizard may look into the memory of another.")
    call.request(requests.MemoryStatus(call.actor.id, character.id if character else None))
