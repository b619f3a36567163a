"""Narrator: has a model rule on what no verb covers, and stir a scene that has gone quiet."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import Any

from miniworld.commands import requests
from miniworld.commands.engine.inputs import LINE, Outcome
from miniworld.daemons.event_weaver import EventWeaver
from miniworld.daemons.hub import Answer, Daemon, Hub, Viewer
from miniworld.daemons.shoggoth.daemon import Shoggoth
from miniworld.daemons.world_keeper.daemon import WorldKeeper
from miniworld.errors import UserError
from miniworld.language.retelling import i_as_they
from miniworld.minds.narrating import Told, rule_on, stir
from miniworld.models.protocol import ModelError, Priority, Seat
from miniworld.rules.running.scoring import require_game_on
from miniworld.rules.wiring.rulings import RULING, STIR, choices_for
from miniworld.world.objects import WorldObject
from miniworld.world.text import fill

_OWNER = "narrator"
_LOOK_EVERY, _USUAL_QUIET = 5.0, 120.0


class Narrator(Daemon):
    def __init__(self, hub: Hub, keeper: WorldKeeper, weaver: EventWeaver, shoggoth: Shoggoth) -> None:
        super().__init__(hub)
        self._keeper, self._weaver, self._shoggoth = keeper, weaver, shoggoth
        # Those who have done something since their last stirring, so that an idle screen gets only one.
        self._active: set[int] = set()
        self._last_event_in: dict[int | None, float] = {}

    async def start(self) -> None:
        self.hub.serve(requests.Narrate, self._answer_action)
        self.hub.serve(requests.Stir, self._answer_stir)
        self.hub.listeners.append(self._notice)
        if self.hub.live:
            self.spawn(self._stir_when_quiet())

    def is_present(self) -> bool:
        """Tell whether lines should be left to it. Without a model, the ordinary replies are better."""
        if not self.hub.world.setting("narrator", False) or self._shoggoth.problem:
            return False
        # Live, nobody waits for a model that is still loading. A script does, or its replies would vary.
        return not self.hub.live or self._shoggoth.model_for(_OWNER) is not None

    def _notice(self, outcome: Outcome) -> None:
        tx = outcome.tx
        if self.hub.world.setting("narrator", False):
            self._last_event_in.update((event.room, event.at) for event in tx.events)
            if (
                tx.input.kind in (LINE, RULING)
                and tx.input.actor
                and self._weaver.is_attended(tx.input.actor)
            ):
                self._active.add(tx.input.actor)

    async def _stir_when_quiet(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_EVERY)
            if self._keeper.clock.speed:
                await self.stir_if_due()

    async def stir_if_due(self) -> None:
        for id in sorted(self._active):
            if (person := self.hub.world.get(id)) and self.is_present() and self._is_bored(person):
                self._active.discard(id)
                # A model's failure is on the status line already, and does not belong in the story.
                with contextlib.suppress(ModelError, UserError):
                    data = await self._decide(STIR, person, "", Priority.IDLE, stir)
                    if data["text"] and self._is_bored(person):
                        self._keeper.apply(STIR, actor=id, data=data)

    def _is_bored(self, person: WorldObject) -> bool:
        quiet, now = self.hub.world.setting("stir", _USUAL_QUIET), self._keeper.clock.now()
        if not (quiet and person.exists and person.room and self._weaver.is_attended(person.id)):
            return False
        return now - self._last_event_in.get(person.room.id, now) >= quiet

    async def _decide(
        self,
        kind: str,
        actor: WorldObject,
        words: str,
        priority: Priority,
        ask: Callable[[Seat, WorldObject, list[str]], Awaitable[Told]],
    ) -> dict[str, Any]:
        """Give the input for what the model makes of it. That holds all that a replay needs."""
        require_game_on(actor)

        async def work(seat: Seat) -> dict[str, Any]:
            if not actor.exists or actor.room is None:
                raise UserError(self.hub.world.text("text:narrator.too-late"))
            room, choices = actor.room.id, choices_for(self.hub.registry, actor, kind, words)
            told = await ask(seat, actor, [choice.label for choice in choices])
            chosen = next((choice.as_data() for choice in choices if choice.label == told.effect), None)
            return {"room": room, "text": told.text, "choice": chosen}

        await self._shoggoth.warm_up()
        data: dict[str, Any] = await self._shoggoth.submit(_OWNER, work, priority=priority)
        return data

    async def _answer_action(self, request: requests.Narrate, viewer: Viewer | None) -> Answer:
        actor, text, action = self._character(request.actor), self.hub.world.text, request.action
        try:
            data = await self._decide(
                RULING,
                actor,
                action,
                Priority.PERSON,
                lambda seat, who, some: rule_on(seat, who, action, some),
            )
        except ModelError as error:
            raise self._silent(error, viewer) from error
        if not (data["text"] or data["choice"]):
            data["text"] = text("text:narrator.nothing")
        data["seen"] = fill(text("text:narrator.others"), {"actor": actor.name, "action": i_as_they(action)})
        return self._commit(RULING, actor, data, viewer)

    async def _answer_stir(self, request: requests.Stir, viewer: Viewer | None) -> Answer:
        actor = self._character(request.actor)
        try:
            data = await self._decide(STIR, actor, "", Priority.PERSON, stir)
        except ModelError as error:
            raise self._silent(error, viewer) from error
        if not (data["text"] or data["choice"]):
            raise UserError("The model wrote nothing that could be used. Try again.")
        return self._commit(STIR, actor, data, viewer)

    def _character(self, id: int) -> WorldObject:
        if (actor := self.hub.world.get(id)) is None:
            raise UserError("That character is no longer in the world.")
        return actor

    def _commit(self, kind: str, actor: WorldObject, data: dict[str, Any], viewer: Viewer | None) -> Answer:
        with viewer.answering(actor.id) if viewer else contextlib.nullcontext():
            outcome = self._keeper.apply(kind, actor=actor.id, data=data)
        if not outcome.ok:
            raise UserError(outcome.output)
        return Answer(outcome.output, outcome.tx.data)

    def _silent(self, error: ModelError, viewer: Viewer | None) -> UserError:
        cause = error if viewer and viewer.is_wizard else ""
        return UserError(f"{self.hub.world.text('text:narrator.silent')} {cause}".strip())
