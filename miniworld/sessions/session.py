"""A session on a world in this process."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from miniworld.commands.dialogue.dialogue import Dialogue
from miniworld.commands.dialogue.parts import MOST_PARTS, Origin, Part
from miniworld.commands.engine.inputs import LINE, Outcome
from miniworld.commands.following import LOG_OFF, has_ties
from miniworld.commands.looking.detail import at_detail
from miniworld.commands.requests import PassTime
from miniworld.daemons.hub import Message, Viewer
from miniworld.daemons.playthrough.daemon import REWOUND
from miniworld.daemons.world_keeper.daemon import Reply
from miniworld.errors import UserError
from miniworld.rules.wiring.beginning import BEGIN, awaits_opening
from miniworld.sessions.inbox import Inbox
from miniworld.sessions.presenting import add_emphasis, in_passing, joined, noting_absence, with_emphasis
from miniworld.sessions.services import Services
from miniworld.sessions.viewpoint import Viewpoint
from miniworld.sessions.views.places import is_away
from miniworld.storage.past.timeline import Move
from miniworld.world.components.actor import Actor
from miniworld.world.components.rules import LOST, Contestant
from miniworld.world.events import Event
from miniworld.world.objects import WorldObject

# World seconds that each line takes while the clock is not running by itself.
DEFAULT_STEP = 10.0
# How many characters of a line `undo` repeats.
_MOVE_SHOWN = 200


class Session(Inbox):
    """Sends lines as one character, and receives what that character perceives.

    With no character it is a spectator, who sees what any onlooker would, outside private rooms.
    """

    #: Whether it came in by a door, with no rights over the machine.
    guest = False

    def __init__(self, services: Services, character: int | None, *, wizard: bool = False) -> None:
        super().__init__()
        self._services = services
        self._hub, self._keeper, self._weaver = services.hub, services.keeper, services.weaver
        self._viewpoint = Viewpoint(services, self, character, wizard=wizard)
        self._sender: int | None = None
        self._dialogues: defaultdict[int, Dialogue] = defaultdict(
            partial(Dialogue, services.narrator.is_present)
        )
        self._has_built = False

    @property
    def character(self) -> WorldObject | None:
        """Whom it plays: its own character, unless `select` has taken another over."""
        return self._viewpoint.character

    @property
    def characters(self) -> set[int]:
        body = self._viewpoint.body
        return {*self._viewpoint.selected, *([] if body is None else [body])}

    @property
    def is_wizard(self) -> bool:
        return self._viewpoint.is_wizard

    async def send(self, line: str) -> Reply:
        """Runs `command args | reason`. A refusal is a reply whose `ok` is false."""
        if self.closed:
            raise UserError("This session is closed.")
        actors = self._viewpoint.senders_of(line)
        if not actors:
            return Reply(False, "You are only watching.")
        self._services.residents.note_presence()
        if not self._services.playthrough.is_game:
            return await self._send_by(actors, line)
        with self._services.vault.noting(Move(line[:_MOVE_SHOWN], self._keeper.clock.now()), actors):
            return await self._send_by(actors, line)

    async def _send_by(self, actors: list[int], line: str) -> Reply:
        if not self._keeper.is_an_aside(line):
            self._step_clock()
        if len(actors) == 1:
            return await self._send_as(actors[0], line)
        replies = [await self._send_as(actor, line) for actor in actors]
        output = "\n".join(f"({reply.actor}) {reply.output}" for reply in replies)
        return replace(replies[0], ok=all(reply.ok for reply in replies), output=output)

    def _step_clock(self) -> None:
        if not (self._hub.live or self._hub.world.is_being_built):
            self._keeper.clock.advance(self._hub.world.setting("step", DEFAULT_STEP))

    async def pace_line(self, line: str) -> None:
        """Waits until another line may be sent. Only the doors set a limit."""

    async def _opening(self, actor: int) -> list[Reply]:
        """Every door sends a line on arrival, so the game's opening goes in front of that reply."""
        person = self._hub.world.get(actor)
        if actor != self._viewpoint.body or person is None or not awaits_opening(person):
            return []
        if self._hub.world.is_being_built:
            return []
        with self.answering(actor):
            outcome = self._keeper.apply(BEGIN, actor=actor)
        return [with_emphasis(await self._keeper.finish(outcome, self), outcome.tx)]

    async def _send_as(self, actor: int, line: str) -> Reply:
        """Runs each command of the line as if it had been sent by itself."""
        # A screen sends `detail` by itself on arrival, and shows no reply to it.
        replies = [] if line.startswith("detail ") else await self._opening(actor)
        parts: Sequence[Part] = (Part(line),)
        while True:
            self._sender = actor
            try:
                data = self._viewpoint.input_data(actor)
                outcome, parts = self._keeper.understand(self._dialogues[actor], actor, parts, data)
            finally:
                self._sender = None
            reply = await self._keeper.finish(outcome, self)
            is_passing = bool(parts) and parts[0].origin is Origin.WALKED
            reply = in_passing(reply) if is_passing else self._as_read(reply, actor)
            replies.append(with_emphasis(reply, outcome.tx))
            if self._services.playthrough.is_game:
                replies += await self._in_a_game(actor, outcome, reply)
            if not parts or self.closed:
                return joined(replies) if replies[1:] else replies[0]
            await self.pace_line(parts[0].line)
            if len(replies) % MOST_PARTS == 0:
                await asyncio.sleep(0)  # A long walk must not hold up everybody else.
            self._step_clock()

    async def _in_a_game(self, actor: int, outcome: Outcome, reply: Reply) -> list[Reply]:
        """Give what a playthrough adds to a reply: where going back has led, or a word of advice."""
        world, command = self._hub.world, outcome.command
        if (person := world.get(actor)) is None:
            return []
        if reply.data.get(REWOUND):
            self._viewpoint.rooms_seen.clear()
            opening = await self._opening(actor)
            with self.answering(actor):
                seen = self._keeper.apply(LINE, actor=actor, line="look")
            return [
                *opening,
                with_emphasis(self._as_read(await self._keeper.finish(seen, self), actor), seen.tx),
            ]
        has_just_ended = any(change[:2] == (actor, Contestant.ending.key) for change in outcome.tx.changes)
        has_waited = any(isinstance(request, PassTime) for request in outcome.tx.requests)
        is_stuck = has_just_ended or has_waited or not outcome.ok
        note = "lost" if is_stuck and Contestant(person).ending == LOST else ""
        verb = outcome.tx.input.line.partition(" ")[0].lower()
        meant = None if outcome.ok or self.guest else self._hub.registry.find(verb)
        if not reply.ok and verb == "restore":
            note = "restore"
        elif meant and not Actor(person).has_role(meant.role):
            note = "source"
        elif reply.ok and command and command.category == "building" and not (self._has_built or self.guest):
            note, self._has_built = "building", True
        return [self._keeper.reply(actor, True, world.text(f"text:game.{note}.note"))] if note else []

    @contextmanager
    def answering(self, actor: int) -> Iterator[None]:
        self._sender = actor
        try:
            yield
        finally:
            self._sender = None

    def _as_read(self, reply: Reply, actor: int) -> Reply:
        """Words the reply's room, if it has one, for this reader."""
        scene, reader = reply.data.get("scene"), self._hub.world.get(actor)
        if not (scene and reader):
            return reply
        seen = self._viewpoint.rooms_seen
        text = at_detail(reader, scene, self._viewpoint.detail, seen_before=scene["id"] in seen)
        if self._hub.live:
            text = noting_absence(text, scene, reader, partial(is_away, self._services))
        if not scene.get("dark"):
            seen.add(scene["id"])
        if text == scene["text"]:
            return reply
        output = reply.output.replace(scene["text"], text)
        return replace(reply, output=output, data={**reply.data, "scene": {**scene, "text": text}})

    async def view(self, name: str, /, **args: Any) -> Message:
        if name not in self._services.views:
            raise UserError(f"There is no view called {name!r}.")
        self._weaver.note_view(self)
        return await self._services.views[name].serve(self._services, self._viewpoint, args)

    def catch_up(self, after: int) -> None:
        """Refills the inbox with the events still kept whose number is above `after`."""
        self._inbox.clear()
        for event in self._weaver.history:
            if event.number > after:
                self.perceive(event)

    async def close(self) -> None:
        self._seal()
        self._viewpoint.let_go()
        self._weaver.detach(self)
        # Outside live play a session ends with each `exec`, and nobody has gone anywhere.
        left = self.character if self._hub.live else None
        if left and not self._weaver.is_attended(left.id) and has_ties(left):
            self._keeper.apply(LOG_OFF, actor=left.id)

    def perceive(self, event: Event) -> None:
        if message := self._viewpoint.message_for(event):
            message["own"] = self._sender is not None and bool(event.text_for(self._sender))
            add_emphasis(message)
            self.push(message)


def viewpoint_of(viewer: Viewer | None) -> Viewpoint:
    if not isinstance(viewer, Session):
        raise UserError("That is for somebody at a screen.")
    return viewer._viewpoint
