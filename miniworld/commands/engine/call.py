"""One use of a command: all that its function is given."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NoReturn

from miniworld.commands.engine.parser import split_arrow
from miniworld.commands.engine.refusals import Incomplete
from miniworld.commands.engine.registry import Command, Registry
from miniworld.errors import Refusal
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Request, Transaction
from miniworld.world.world import World


@dataclass(slots=True)
class Call:
    tx: Transaction
    registry: Registry
    command: Command
    actor: WorldObject
    args: str
    reason: str = ""

    @property
    def world(self) -> World:
        return self.tx.world

    @property
    def room(self) -> WorldObject:
        room = self.actor.room
        if room is None:
            raise Refusal("You are nowhere at all.")
        return room

    def reply(self, text: str) -> None:
        """Answers the actor alone. Nobody remembers it."""
        # A rule can make somebody else act, and what they read is not for the sender.
        if self.actor.id == self.tx.input.actor:
            self.tx.output.append(text)

    def announce(self, text: str) -> None:
        """Shows one line to everyone in the room, who will remember it."""
        self.tx.emit("announce", self.actor, actor_text=text, others_text=text)

    def request(self, request: Request) -> None:
        """Leaves slow work to the daemon that serves it. Its answer joins the reply."""
        # Work that a rule starts for somebody else is dropped, since its answer is not for the sender.
        if self.actor.id == self.tx.input.actor:
            self.tx.requests.append(request)

    def refuse_usage(self) -> NoReturn:
        raise Incomplete(f"Usage: {self.command.synopsis}")

    def required(self) -> str:
        return self.args or self.refuse_usage()

    def arrow(self) -> tuple[str, str]:
        """Both sides of `left -> right`."""
        left, right = split_arrow(self.args)
        return (left, right) if left and right else self.refuse_usage()

    def text(self) -> str:
        """The arguments of a command whose leading `->` is optional."""
        left, right = split_arrow(self.args)
        return (self.args if left else right) or self.refuse_usage()


def looked_at(call: Call) -> WorldObject:
    """The room that the sender is watching or standing in, or else the world itself."""
    return call.world.get((call.tx.input.data or {}).get("room")) or call.actor.room or call.world.root
