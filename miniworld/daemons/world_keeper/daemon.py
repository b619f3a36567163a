"""WorldKeeper: the one writer. It applies inputs one at a time."""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any

from miniworld.commands.dialogue.dialogue import Dialogue
from miniworld.commands.dialogue.parts import Part
from miniworld.commands.engine.inputs import LINE, TICK, Outcome, apply_input
from miniworld.commands.engine.registry import Registry
from miniworld.commands.engine.rights import Right
from miniworld.daemons.hub import Daemon, Hub, Viewer
from miniworld.daemons.world_keeper.clock import WorldClock
from miniworld.errors import UserError
from miniworld.rules.running.timers import next_alarm
from miniworld.world.clock import from_datetime
from miniworld.world.components.actor import Actor
from miniworld.world.components.rules import Contestant
from miniworld.world.events import Event
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Input, Transaction
from miniworld.world.watcher import actor_of

_TICK_SECONDS = 0.5
_MOST_STOPS = 100
_INTERNAL_FAULT = "Miniworld itself failed there ({error}). The details are in .miniworld/logs/."


def standard_registry() -> Registry:
    return Registry.of_packages("miniworld.commands", "miniworld.rules")


@dataclass(frozen=True, slots=True)
class Reply:
    """What came of a line. `data` holds extras, such as the `hits` of a recall."""

    ok: bool
    output: str
    actor: str | None = None
    actor_id: int | None = None
    room: str | None = None
    room_id: int | None = None
    data: dict[str, Any] = field(default_factory=dict)


class WorldKeeper(Daemon):
    def __init__(self, hub: Hub) -> None:
        super().__init__(hub)
        self.clock = WorldClock(hub.world, running=False)
        # Stores an input before it becomes final; raising `UserError` refuses it.
        self.journal: Callable[[Outcome], None] | None = None
        self.id_base: Callable[[], int] = lambda: 0
        self._seed = secrets.randbits(31) if hub.config.seed is None else hub.config.seed
        self.lines_applied = 0

    async def start(self) -> None:
        world = self.hub.world
        world.clock = world.clock or self.opening_time()
        if self.hub.live:
            self.clock.speed = 1.0
            self.spawn(self._keep_time())

    def opening_time(self) -> float:
        """Give the time at which a world begins if it states none."""
        now = datetime.now().replace(microsecond=0)
        # A seeded run must not depend on the hour at which it was started.
        seeded = self.hub.config.seed is not None
        return from_datetime(now.replace(hour=9, minute=0, second=0) if seeded else now)

    async def stop(self) -> None:
        await super().stop()
        self.clock.speed = 0.0

    async def _keep_time(self) -> None:
        while True:
            await asyncio.sleep(_TICK_SECONDS)
            if self.clock.speed:
                self.apply(TICK)

    def pass_time(self, seconds: float) -> Outcome:
        """Moves the clock on and lets whatever was due happen."""
        self.clock.advance(seconds)
        return self.apply(TICK)

    def sit_out(self, seconds: float, waiter: WorldObject | None = None) -> list[Event]:
        """Passes the time with a stop at each alarm on the way, so that its rules see the right hour.

        It goes no further once the waiter's game has ended.
        """
        end = self.clock.now() + seconds
        events: list[Event] = []
        for _ in range(_MOST_STOPS):
            if (alarm := next_alarm(self.hub.world)) >= end:
                break
            events += self.pass_time(alarm - self.clock.now()).tx.events
            if waiter and Contestant(waiter).ending:
                return events
        return events + self.pass_time(end - self.clock.now()).tx.events

    def apply(
        self, kind: str, *, actor: int | None = None, line: str = "", data: Mapping[str, Any] | None = None
    ) -> Outcome:
        """Applies, journals and delivers one input. A refusal is in the outcome, never raised."""
        # Only lines count, so that the dice do not depend on when an edit or a tick arrived.
        self.lines_applied += kind == LINE and not self.is_an_aside(line)
        return self._apply(kind, actor, data, line)

    def understand(
        self, dialogue: Dialogue, actor: int, parts: Sequence[Part], data: Mapping[str, Any] | None = None
    ) -> tuple[Outcome, Sequence[Part]]:
        """Applies the first command in what someone typed, however they worded it, and gives the rest."""
        # Once for all of its readings, so that none is a second throw of the dice.
        self.lines_applied += not self.is_an_aside(parts[0].line)
        hub, apply = self.hub, partial(self._apply, LINE, actor, data)
        sender = hub.world.get(actor) or actor_of(hub.world, Input(LINE, 0, actor=actor, data=data))
        try:
            if sender is None or not sender.has(Actor):
                return apply(parts[0].line), ()
            return dialogue.step(hub.registry, sender, parts, apply)
        except Exception as error:
            hub.log.exception("Could not read a line")
            return self._fault(Input(LINE, hub.world.clock, actor=actor, line=parts[0].line), error), ()

    def is_an_aside(self, line: str) -> bool:
        command = self.hub.registry.find(line.lstrip().partition(" ")[0].lower())
        return command is not None and Right.ASIDE in command.rights

    def _fault(self, input: Input, error: Exception) -> Outcome:
        """It has been rolled back, and one faulty command must not end everybody's world."""
        return Outcome(Transaction(self.hub.world, input), refusal=_INTERNAL_FAULT.format(error=repr(error)))

    def _apply(self, kind: str, actor: int | None, data: Mapping[str, Any] | None, line: str) -> Outcome:
        hub = self.hub
        at = self.clock.now()
        seed = hash((self._seed, self.lines_applied, hub.world.next_event)) & (2**48 - 1)
        input = Input(kind, at, seed, actor, line, data, self.id_base())
        try:
            outcome = apply_input(hub.world, hub.registry, input, self.journal)
        except Exception as error:
            hub.log.exception("Could not apply a %s", kind)
            return self._fault(input, error)
        if outcome.left_a_mark:
            for listener in hub.listeners:
                try:
                    listener(outcome)
                except Exception:
                    hub.log.exception("A listener failed")
                    hub.report("fault", "Something failed; see .miniworld/logs/", "error")
        return outcome

    async def perform(self, actor: int, line: str, viewer: Viewer | None = None) -> Reply:
        """Applies a line and waits for the slow work that it asked for."""
        return await self.finish(self.apply(LINE, actor=actor, line=line), viewer)

    async def finish(self, outcome: Outcome, viewer: Viewer | None = None) -> Reply:
        tx, ok = outcome.tx, outcome.ok
        parts, data = [outcome.output], tx.data
        for request in tx.requests:
            try:
                answer = await self.hub.answer(request, viewer)
            except UserError as refusal:
                ok = False
                parts.append(str(refusal))
            except Exception as error:
                self.hub.log.exception("Could not serve %s", type(request).__name__)
                ok = False
                parts.append(_INTERNAL_FAULT.format(error=repr(error)))
            else:
                parts.append(answer.text)
                data.update(answer.data)
        return self.reply(tx.input.actor, ok, "\n".join(filter(None, parts)), data)

    def reply(self, actor_id: int | None, ok: bool, output: str, data: dict[str, Any] | None = None) -> Reply:
        actor = self.hub.world.get(actor_id)
        room = actor.room if actor else None
        room_name, room_id = (room.name, room.id) if room else (None, None)
        return Reply(ok, output, actor.name if actor else None, actor_id, room_name, room_id, data or {})
