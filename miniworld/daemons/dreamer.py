"""Dreamer: the model jobs that work on memory. These are dreams, summaries and `@interview`."""

from __future__ import annotations

import asyncio
import contextlib
import math
from collections.abc import Container, Sequence
from dataclasses import replace

from miniworld.commands import requests
from miniworld.commands.engine.inputs import Outcome
from miniworld.commands.selves.recalling import DREAMT
from miniworld.daemons.hub import Answer, Daemon, Hub, Viewer
from miniworld.daemons.librarian import Librarian
from miniworld.daemons.shoggoth.daemon import Shoggoth
from miniworld.daemons.shoggoth.lane import Lane
from miniworld.daemons.world_keeper.daemon import WorldKeeper
from miniworld.errors import UserError
from miniworld.minds.aids import aid_on
from miniworld.minds.discretion import Discretion
from miniworld.minds.policies.guided.interview import asked_aside, interview
from miniworld.minds.policy import Means
from miniworld.minds.recall.dreaming import compose, drowsy_from, last_source, most_important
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
        self.slept_at: dict[int, int] = {}
        # When each is next worth a look. Whoever is missing needs a new memory first.
        self._next_looks: dict[int, float] | None = None
        #: Those whom no model plays, and so none dreams for.
        self.sleepless: Container[int] = ()

    async def start(self) -> None:
        self.hub.serve(requests.Dream, self._answer_dream)
        self.hub.serve(requests.Interview, self._answer_interview)
        if self.hub.live:
            self.spawn(self._dream_when_idle())
        else:
            self.hub.listeners.append(self._notice)

    def _notice(self, outcome: Outcome) -> None:
        if (looks := self._next_looks) is not None:
            for _, owners in outcome.tx.memories:
                for owner in owners:
                    looks.setdefault(owner, -math.inf)
            for change in outcome.tx.changes:
                looks.setdefault(change.id, -math.inf)

    def next_to_sleep(self) -> WorldObject | None:
        """Give one idle agent who has enough to dream on. It counts as having tried."""
        world = self.hub.world
        if not aid_on(world, "dreaming"):
            return None
        # Live, memories also arrive by edits, and a look at everybody now and then costs little.
        if self._next_looks is None or self.hub.live:
            self._next_looks = {agent.id: -math.inf for agent in world.all_with(Thinker)}
        looks, now = self._next_looks, world.clock
        for id in sorted([id for id, due in looks.items() if due <= now]):
            agent = world.get(id)
            may_dream = (
                agent and agent.has(Thinker) and Thinker(agent).mind == AGENT and id not in self.sleepless
            )
            looks[id] = drowsy_from(agent, self.slept_at.get(id, 0)) if agent and may_dream else math.inf
            if looks[id] <= now:
                self.slept_at[id] = world.next_event
                return agent
            if looks[id] == math.inf:
                del looks[id]
        return None

    async def doze(self, dreamer: WorldObject, kind: str, lane: Lane) -> bool:
        """Dream, or summarise, unasked. Tell whether that went well. Only a lost model raises an error."""
        # Each of these is on the status line already, and none belongs in the world.
        try:
            await (self._dream if kind == DREAM else self._summarise)(dreamer, Priority.IDLE, lane)
        except (IndexUnavailable, UserError):
            return False
        except ModelError as error:
            if error.fault != "request":
                raise
            return False
        return True

    async def dream_if_due(self) -> None:
        """Lets one idle agent dream, if any has enough to dream on."""
        lane = Lane(self._shoggoth)
        with contextlib.suppress(ModelError):
            if (agent := self.next_to_sleep()) and await self.doze(agent, DREAM, lane):
                await self.doze(agent, SUMMARY, lane)

    async def _dream_when_idle(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_EVERY)
            if self._keeper.clock.speed and self._shoggoth.model_for("dream"):
                await self.dream_if_due()

    async def _answer_dream(self, request: requests.Dream, viewer: Viewer | None) -> Answer:
        dreamer = self._librarian.character(request.character)
        priority, lane = Priority.PERSON if viewer else Priority.TURN, Lane(self._shoggoth)
        try:
            told = await self._dream(dreamer, priority, lane)
            await self._summarise(dreamer, priority, lane)
            return Answer(told)
        except ModelError as error:
            raise _needs_model("Dreaming", error, viewer) from error
        except IndexUnavailable as error:
            raise self._librarian.refusal(error, viewer) from error

    async def _dream(self, dreamer: WorldObject, priority: Priority, lane: Lane) -> str:
        """Returns what to tell the dreamer."""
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
        return await self._keep(dreamer, DREAM, sources, sources, priority, lane)

    async def _summarise(self, dreamer: WorldObject, priority: Priority, lane: Lane) -> None:
        """Sums up one old stretch, if there is one."""
        index, holdings = self._librarian.recall.index, self._librarian.holdings(dreamer)
        summarised, tells = last_source(dreamer, SUMMARY), Discretion.of(dreamer, ()).would_tell
        if stretch := await index.call("stretch_after", holdings, summarised, _STRETCH, _OLD_AFTER):
            telling = most_important(
                (each for each in stretch if not tells(each.text)), dreamer.id, _SUMMARISED
            )
            if telling:
                await self._keep(
                    dreamer, SUMMARY, telling, [stretch[0], *telling, stretch[-1]], priority, lane
                )

    async def _keep(
        self,
        dreamer: WorldObject,
        kind: str,
        read: Sequence[Memory],
        cited: Sequence[Memory],
        priority: Priority,
        lane: Lane,
    ) -> str:
        text: str = await lane.submit(
            f"dream:{dreamer.id}",
            lambda seat: compose(seat, dreamer, kind, read),
            priority=priority,
            model=Thinker(dreamer).model or None,
        )
        await lane.decided()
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
