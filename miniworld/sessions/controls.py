"""Serves the commands that change how a session sees the world, or how fast the world runs."""

from miniworld.commands.looking.detail import LEVELS
from miniworld.daemons.hub import Answer, Hub, Viewer
from miniworld.daemons.residents.daemon import Residents
from miniworld.errors import UserError
from miniworld.sessions.session import viewpoint_of
from miniworld.sessions.viewpoint import Viewpoint
from miniworld.world.components.actor import Actor
from miniworld.world.components.location import Location
from miniworld.world.components.thinker import AGENT, Thinker
from miniworld.world.text import listing
from miniworld.world.transaction import Request


def _steering(viewpoint: Viewpoint) -> Answer:
    names = [character.name for character in viewpoint.commanded]
    if not names:
        return Answer("You are only watching again." if viewpoint.body is None else "You are yourself again.")
    return Answer(f"You are now {listing(names)}. `select me` lets go.")


class Controls:
    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        hub.handlers.update(
            watch=self.watch,
            reasons=self.reasons,
            select=self.select,
            cycle=self.cycle,
            detail=self.detail,
            pause=self.pause,
            step=self.step,
            speed=self.speed,
            rehearse=self.rehearse,
        )

    @property
    def _residents(self) -> Residents:
        return self._hub.get(Residents)

    async def watch(self, request: Request, viewer: Viewer | None) -> Answer:
        viewpoint = viewpoint_of(viewer)
        viewpoint.watch(request.data["id"])
        watched = viewpoint.watched
        if watched is None:
            return Answer("You stop watching.")
        if watched.has(Actor):
            return Answer(f"You follow {watched.name}, unseen.")
        return Answer(f"You watch {watched.name if watched.has(Location) else 'the whole world'}, unseen.")

    async def reasons(self, request: Request, viewer: Viewer | None) -> Answer:
        viewpoint = viewpoint_of(viewer)
        on = request.data["on"]
        viewpoint.show_reasons(not viewpoint.reasons if on is None else on)
        return Answer(f"Private reasons are {'shown' if viewpoint.reasons else 'hidden'}.")

    async def select(self, request: Request, viewer: Viewer | None) -> Answer:
        viewpoint = viewpoint_of(viewer)
        viewpoint.select(request.data["ids"])
        return _steering(viewpoint)

    async def cycle(self, request: Request, viewer: Viewer | None) -> Answer:
        viewpoint, world = viewpoint_of(viewer), self._hub.world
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

    async def detail(self, request: Request, viewer: Viewer | None) -> Answer:
        viewpoint = viewpoint_of(viewer)
        level = viewpoint.detail = request.data["level"] or viewpoint.detail
        return Answer(f"Detail is {level}: a room gives {LEVELS[level]}.", {"detail": level})

    async def pause(self, request: Request, viewer: Viewer | None) -> Answer:
        if request.data["on"]:
            self._residents.pause()
            return Answer("The world holds still. `@step` plays one turn, and `@resume` goes on.")
        self._residents.resume()
        return Answer("The world runs.")

    async def step(self, request: Request, viewer: Viewer | None) -> Answer:
        self._residents.pause()
        record = await self._residents.step(self._hub.world.get(request.data["id"]))
        if record is None:
            raise UserError("Nobody took a turn.")
        turn = record.summary()
        return Answer(f"{turn['actor']} took a turn: {turn['command']}", {"turn": turn})

    async def speed(self, request: Request, viewer: Viewer | None) -> Answer:
        self._residents.speed = request.data["factor"] or self._residents.speed
        return Answer(f"The world runs at ×{self._residents.speed:g}.")

    async def rehearse(self, request: Request, viewer: Viewer | None) -> Answer:
        agent = self._hub.world.objects[request.data["id"]]
        turn = (await self._residents.rehearse(agent)).summary()
        because = f"\nBecause: {turn['reason']}" if turn["reason"] else ""
        return Answer(
            f"{agent.name} would: {turn['command']}{because}\nNothing has happened.", {"turn": turn}
        )
