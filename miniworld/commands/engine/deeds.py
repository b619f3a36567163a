"""How commands let rules object to a deed, or answer it, without knowing about rules."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.registry import Command, HookPoint
from miniworld.world.objects import WorldObject

DEEDS, USES = "deeds", "uses"
#: The verb of a rule that takes any line. What nothing else understood is sent again with this in front.
CATCH_ALL = "..."


class Deed(NamedTuple):
    """`subject` is what it is done to: the thing taken, the box filled, the room entered."""

    kind: str
    actor: WorldObject | None
    subject: WorldObject
    thing: WorldObject | None = None
    words: str = ""
    amount: int = 1


class Use(NamedTuple):
    """A markdown verb that was used in this input. `tx.scratch[USES]` lists them."""

    actor: WorldObject
    #: What has the verb. Of a copy that the verb used up, the original.
    holder: WorldObject
    #: The first word of the rule's first wording, whichever was typed.
    verb: str
    thing: WorldObject | None


@dataclass(frozen=True, eq=False)
class Verb(Command):
    """A command that an object supplies."""

    holder: WorldObject | None = None
    # Whether it is only another way to type the one before.
    synonym: bool = False
    # Whether its author wrote its help.
    explained: bool = False


# Sees each deed beforehand, and may raise `Refusal`.
objection = HookPoint[Callable[[Call, Deed], None]]()


def attempt(call: Call, deed: Deed) -> None:
    for check in call.registry.at(objection):
        check.function(call, deed)


def done(call: Call, deed: Deed) -> None:
    if call.actor.exists:  # A watcher with no body leaves no trace.
        call.tx.scratch.setdefault(DEEDS, []).append(deed)
