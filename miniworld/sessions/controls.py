"""Serves the commands that act on a screen: what it shows and edits, whom it steers, and the pace."""

from functools import partial

from miniworld.commands import requests
from miniworld.commands.looking.detail import LEVELS
from miniworld.daemons.hub import Answer, Viewer
from miniworld.errors import UserError
from miniworld.sessions.chronicling import read_chronicle
from miniworld.sessions.services import Services
from miniworld.sessions.session import Session, viewpoint_of
from miniworld.sessions.suggesting import suggest
from miniworld.sessions.viewpoint import Viewpoint
from miniworld.sessions.views.declaring import WIZARDS_ONLY
from miniworld.sessions.views.files import Source, still_there
from miniworld.sessions.views.mind import impersonate
from miniworld.world.clock import to_datetime
from miniworld.world.components.actor import Actor
from miniworld.world.components.location import Location
from miniworld.world.components.rules import Contestant
from miniworld.world.components.thinker import AGENT, Thinker
from miniworld.world.text import listing
from miniworld.world.watcher import WATCHER_ID


def _steering(viewpoint: Viewpoint) -> Answer:
    names = [character.name for character in viewpoint.commanded]
    if not names:
        return Answer("You are only watching again." if viewpoint.body is None else "You are yourself again.")
    return Answer(f"You are now {listing(names)}. `select me` lets go.")


class Controls:
    def __init__(self, services: Services) -> None:
        self._services = services
        hub, self._world = services.hub, services.world
        self._keeper, self._weaver = services.keeper, services.weaver
        self._residents, self._vault = services.residents, services.vault
        hub.serve(requests.Watch, self.watch)
        hub.serve(requests.ShowReasons, self.reasons)
        hub.serve(requests.Steer, self.select)
        hub.serve(requests.SteerNext, self.cycle)
        hub.serve(requests.SetDetail, self.detail)
        hub.serve(requests.Pause, self.pause)
        hub.serve(requests.PassTime, self.pass_time)
        hub.serve(requests.PlayTurn, self.step)
        hub.serve(requests.SetSpeed, self.speed)
        hub.serve(requests.Rehearse, self.rehearse)
        hub.serve(requests.EditSource, self.edit)
        hub.serve(requests.ReadChronicle, self.chronicle)
        hub.serve(requests.Suggest, partial(suggest, services))
        hub.serve(requests.Impersonate, partial(impersonate, services))

    async def chronicle(self, request: requests.ReadChronicle, viewer: Viewer | None) -> Answer:
        return await read_chronicle(self._services, viewpoint_of(viewer), request.words)

    async def watch(self, request: requests.Watch, viewer: Viewer | None) -> Answer:
        viewpoint = viewpoint_of(viewer)
        viewpoint.watch(request.subject)
        watched = viewpoint.watched
        if watched is None:
            return Answer("You stop watching.")
        if watched.has(Actor):
            return Answer(f"You follow {watched.name}, unseen.")
        return Answer(f"You watch {watched.name if watched.has(Location) else 'the whole world'}, unseen.")

    async def reasons(self, request: requests.ShowReasons, viewer: Viewer | None) -> Answer:
        viewpoint = viewpoint_of(viewer)
        viewpoint.show_reasons(not viewpoint.reasons if request.on is None else request.on)
        return Answer(f"Private reasons are {'shown' if viewpoint.reasons else 'hidden'}.")

    async def select(self, request: requests.Steer, viewer: Viewer | None) -> Answer:
        viewpoint = viewpoint_of(viewer)
        viewpoint.select(request.characters)
        return _steering(viewpoint)

    async def cycle(self, request: requests.SteerNext, viewer: Viewer | None) -> Answer:
        viewpoint, world = viewpoint_of(viewer), self._world
        group = [id for id in viewpoint.selected if world.get(id)]
        if len(group) > 1:
            order = [*group, None]
            viewpoint.lead = order[order.index(viewpoint.lead) + 1] if viewpoint.lead in group else group[0]
            return _steering(viewpoint)
        taken = {*self._residents.suspended, viewpoint.body}
        free = [
            obj.id for obj in world.all_with(Thinker) if Thinker(obj).mind == AGENT and obj.id not in taken
        ]
        if not free:
            raise UserError("There is no other agent to take over.")
        viewpoint.select([next((id for id in free if id > max(group, default=0)), free[0])])
        return _steering(viewpoint)

    async def detail(self, request: requests.SetDetail, viewer: Viewer | None) -> Answer:
        viewpoint = viewpoint_of(viewer)
        level = viewpoint.detail = request.level or viewpoint.detail
        return Answer(f"Detail is {level}: a room gives {LEVELS[level]}.", {"detail": level})

    async def pause(self, request: requests.Pause, viewer: Viewer | None) -> Answer:
        viewpoint_of(viewer)  # An agent, even a wizard, could never undo a pause.
        if request.on:
            self._residents.pause()
            return Answer("The world holds still. `@step` plays one turn, and `@resume` goes on.")
        self._residents.resume()
        return Answer("The world runs.")

    async def pass_time(self, request: requests.PassTime, viewer: Viewer | None) -> Answer:
        """Skip ahead for someone who is playing alone. An agent's or a guest's wait is only a turn."""
        if not isinstance(viewer, Session):
            return Answer()
        viewpoint = viewpoint_of(viewer)
        own = {viewpoint.body, *viewpoint.selected}
        others = (obj.id for obj in self._world.all_with(Actor) if obj.id not in own)
        if (viewer.guest and not viewer.is_wizard) or any(map(self._weaver.is_attended, others)):
            return Answer("The clock is shared, so it keeps its own pace." if request.stated else "")
        waiter = viewpoint.character
        reader = waiter.id if waiter else WATCHER_ID
        with viewer.answering(reader):
            events = self._keeper.sit_out(request.seconds, waiter)
        tells_the_time = request.stated and not (waiter and Contestant(waiter).ending)
        now = f"It is now {to_datetime(self._world.clock):%H:%M}." if tells_the_time else ""
        return Answer("\n".join(filter(None, [*(event.text_for(reader) for event in events), now])))

    async def step(self, request: requests.PlayTurn, viewer: Viewer | None) -> Answer:
        viewpoint_of(viewer)
        self._residents.pause()
        record = await self._residents.step(self._world.get(request.agent))
        if record is None:
            raise UserError("Nobody took a turn.")
        turn = record.summary()
        return Answer(f"{turn['actor']} took a turn: {turn['command']}", {"turn": turn})

    async def speed(self, request: requests.SetSpeed, viewer: Viewer | None) -> Answer:
        viewpoint_of(viewer)
        self._residents.speed = request.factor or self._residents.speed
        return Answer(f"The world runs at ×{self._residents.speed:g}.")

    async def rehearse(self, request: requests.Rehearse, viewer: Viewer | None) -> Answer:
        viewpoint_of(viewer)
        agent = self._world.objects[request.agent]
        turn = (await self._residents.rehearse(agent)).for_inspector()
        because = f"\nBecause: {turn['reason']}" if turn["reason"] else ""
        return Answer(
            f"{agent.name} would: {turn['command']}{because}\nNothing has happened.", {"turn": turn}
        )

    async def edit(self, request: requests.EditSource, viewer: Viewer | None) -> Answer:
        if not viewpoint_of(viewer).is_wizard:
            raise UserError(WIZARDS_ONLY)
        obj = still_there(self._world, request.subject)
        path, text = await self._vault.source_of(obj)
        source = Source(id=obj.id, name=obj.name, path=path, text=text)
        return Answer(f"{obj.name} is kept in {path}.", {"edit": source})
