"""Dreamer: the model jobs that work on memory. These are dreams, summaries and `@interview`."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Container, Sequence
from dataclasses import replace

from miniworld.commands import requests
from miniworld.commands.selves.recalling import DREAMT
from miniworld.daemons.hub import Answer, Daemon, Hub, Viewer
from miniworld.daemons.librarian import Librarian
from miniworld.daemons.shoggoth.daemon import Shoggoth
from miniworld.daemons.world_keeper.daemon import WorldKeeper
from miniworld.errors import UserError
from miniworld.minds.aids import aid_on
from miniworld.minds.discretion import Discretion
from miniworld.minds.policies.guided.interview import asked_aside, interview
from miniworld.minds.policy import Means
from miniworld.minds.recall.dreaming import compose, is_drowsy, last_source, most_important
from miniworld.minds.recall.voice import add_voice
from miniworld.models.protocol import ModelError, Priority
from miniworld.storage.index.client import IndexUnavailable
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import AGENT, Thinker
from miniworld.world.components.vector_store import DREAM, SUMMARY
from miniworld.world.events import Memory
from miniworld.world.objects import WorldObject

# A dream takes the best few of the latest memories, and draws as many from those before.
_LATEST, _FEW = 20, 3
# A summary covers a stretch that lies this far back, by way of its most important lines.
_STRETCH, _OLD_AFTER, _SUMMARISED = 100, 100, 16
_LOOK_EVERY = 20.0


class Dreamer(Daemon):
    def __init__(self, hub: Hub, keeper: WorldKeeper, shoggoth: Shoggoth, librarian: Librarian) -> None:
        super().__init__(hub)
        self._keeper = keeper
        self._shoggoth = shoggoth
        self._librarian = librarian
        # The next event's number when each agent last slept, so that a failed dream is not tried at once.
        self._slept_at: dict[int, int] = {}
        #: Those whom no model plays, and so none dreams for.
        self.sleepless: Container[int] = ()

    async def start(self) -> None:
        self.hub.serve(requests.Dream, self._answer_dream)
        self.hub.serve(requests.Interview, self._answer_interview)
        if self.hub.live:
            self.spawn(self._dream_when_idle())

    async def dream_if_due(self) -> None:
        """Lets one idle agent dream, if any has enough to dream on."""
        world = self.hub.world
        if not aid_on(world, "dreaming"):
            return
        for agent in world.all_with(Thinker):
            may_dream = Thinker(agent).mind == AGENT and agent.id not in self.sleepless
            if may_dream and is_drowsy(agent, self._slept_at.get(agent.id, 0)):
                self._slept_at[agent.id] = world.next_event
                # Each of these is on the status line already, and none belongs in the world.
                with contextlib.suppress(ModelError, IndexUnavailable, UserError):
                    await self._sleep(agent, Priority.IDLE)
                return

    async def _dream_when_idle(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_EVERY)
            if self._keeper.clock.speed and self._shoggoth.model_for("dream"):
                await self.dream_if_due()

    async def _answer_dream(self, request: requests.Dream, viewer: Viewer | None) -> Answer:
        dreamer = self._librarian.character(request.character)
        try:
            return Answer(await self._sleep(dreamer, Priority.PERSON if viewer else Priority.TURN))
        except ModelError as error:
            raise _needs_model("Dreaming", error, viewer) from error
        except IndexUnavailable as error:
            raise self._librarian.refusal(error, viewer) from error

    async def _sleep(self, dreamer: WorldObject, priority: Priority) -> str:
        """Dreams, and summarises one old stretch if there is one. Returns what to tell the dreamer."""
        index, holdings = self._librarian.recall.index, self._librarian.holdings(dreamer)
        # A note can come to mind in any company, so no whisper goes into one.
        latest = [memory for memory in list(Memories(dreamer).recent)[-_LATEST:] if memory.kind != "confided"]
        recent = most_important(latest, dreamer.id, _FEW)
        old = await index.call("sample", holdings, _FEW, _LATEST, self.hub.world.next_event)
        sources = list(
            {memory.text: memory for memory in [*old, *recent] if memory.kind != "confided"}.values()
        )
        tells = Discretion.of(dreamer, ()).would_tell
        sources = [memory for memory in sources if not tells(memory.text)]
        if not sources:
            raise UserError("You have nothing to dream of yet.")
        told = await self._keep(dreamer, DREAM, sources, sources, priority)
        summarised = last_source(dreamer, SUMMARY)
        if stretch := await index.call("stretch_after", holdings, summarised, _STRETCH, _OLD_AFTER):
            telling = most_important(
                (each for each in stretch if not tells(each.text)), dreamer.id, _SUMMARISED
            )
            if telling:
                await self._keep(dreamer, SUMMARY, telling, [stretch[0], *telling, stretch[-1]], priority)
        return told

    async def _keep(
        self,
        dreamer: WorldObject,
        kind: str,
        read: Sequence[Memory],
        cited: Sequence[Memory],
        priority: Priority,
    ) -> str:
        text: str = await self._shoggoth.submit(
            f"dream:{dreamer.id}",
            lambda seat: compose(seat, dreamer, kind, read),
            priority=priority,
            model=Thinker(dreamer).model or None,
        )
        if not text:
            return "You dream, but nothing of it stays with you."
        at = read[0].at if kind == SUMMARY and read[0].at is not None else self.hub.world.clock
        sources = sorted({memory.id for memory in cited if memory.id is not None})
        data = {"character": dreamer.id, "kind": kind, "text": text, "sources": sources, "at": at}
        outcome = self._keeper.apply(DREAMT, data=data)
        if not outcome.ok:
            raise UserError(outcome.output)
        return f'You dream: {text}\nIt is kept as the note "{outcome.tx.data["title"]}".'

    async def _answer_interview(self, request: requests.Interview, viewer: Viewer | None) -> Answer:
        character, question = self._librarian.character(request.character), request.question
        librarian, interviewer = self._librarian, viewer.character if viewer else None
        asked = asked_aside(character, interviewer, question)
        means = Means(
            self.hub.registry, [add_voice], librarian.meanings, librarian.recalled, librarian.finder
        )
        try:
            await self._shoggoth.warm_up()
            # It waits for what is not yet indexed, which the finder does not.
            searched = await librarian.search(character, question, 1)
            found = await librarian.finder.find(asked)
            # Under another owner, so that it disturbs neither the agent's cached prompt nor its seeds.
            answer: str = await self._shoggoth.submit(
                f"interview:{character.id}",
                lambda seat: interview(replace(means, seat=seat, attempts=[]), asked, found, interviewer),
                priority=Priority.PERSON,
                model=Thinker(character).model or None,
            )
        except ModelError as error:
            raise _needs_model("An interview", error, viewer) from error
        except IndexUnavailable as error:
            raise self._librarian.refusal(error, viewer) from error
        said = f'{character.name} answers, "{answer}"' if answer else f"{character.name} has no answer."
        return Answer(f"{said}\n{self._librarian.shortfall(searched, viewer)}".strip(), {"answer": answer})


def _needs_model(what: str, error: ModelError, viewer: Viewer | None) -> UserError:
    return UserError(f"{what} needs a language model. {error if viewer and viewer.is_wizard else ''}".strip())
