"""The world's end of the wire protocol."""

import asyncio
import math
import random
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import fields

from miniworld.errors import UserError
from miniworld.gateways.admission.limits import Limits
from miniworld.gateways.admission.visit import Farewell, Visit
from miniworld.gateways.wire import protocol
from miniworld.gateways.wire.protocol import Channel, LineDead
from miniworld.sessions.protocol import Message, Reply
from miniworld.sessions.session import viewpoint_of

_REPLY_FIELDS = [field.name for field in fields(Reply)]
_MOST_IN_FLIGHT = 16
_LONGEST_STANCE = 4
_MESSAGES_PER_FRAME = 200
# How far back a spectator who has just come may look, so as not to begin with a blank page.
_EVENTS_LATELY = 60
# How long a closing world waits for slow work, such as a dream, and then for the client to hang up.
_FINISH_SECONDS, _LINGER_SECONDS = 3.0, 1.0


class TryLater(UserError):
    """A refusal at the door that may not last."""


async def relay(channel: Channel, admit: Callable[[Message], Awaitable[Visit]], limits: Limits) -> None:
    """Serves one client until either end hangs up. `admit` judges its hello, and may raise `UserError`."""
    with suppress(LineDead, TimeoutError):
        async with asyncio.timeout(limits.login_seconds):
            hello = await protocol.read(channel, dict)
        try:
            if hello.get("protocol") != protocol.PROTOCOL:
                raise UserError("That world runs another version of Miniworld. Use the same at both ends.")
            visit = await admit(hello)
        except UserError as refusal:
            await _say_goodbye(channel, Farewell(str(refusal), isinstance(refusal, TryLater)))
            return
        try:
            await _Relay(channel, visit, limits).run(hello)
        finally:
            await visit.leave()


async def _say_goodbye(channel: Channel, farewell: Farewell) -> None:
    async with asyncio.timeout(_LINGER_SECONDS):
        await protocol.write(channel, [{"type": "bye", **farewell._asdict()}])
        # Read until the client hangs up: closing on unread input resets the line and can lose the goodbye.
        while True:
            await channel.receive()


class _Relay:
    def __init__(self, channel: Channel, visit: Visit, limits: Limits) -> None:
        self._channel = channel
        self._visit = visit
        self._limits = limits
        self._in_flight: dict[asyncio.Task[None], object] = {}
        self._writing_since = math.inf
        self._stance: list[str] = []

    async def run(self, hello: Message) -> None:
        visit = self._visit
        await self._end_earlier_visit(hello.get("ticket"))
        refusals = await self._take_stance(hello.get("stance"))
        await protocol.write(self._channel, [{**self._welcome(hello), "refusals": refusals}])
        reader, writer = asyncio.create_task(self._read()), asyncio.create_task(self._write())
        try:
            endings, patience = (reader, writer, visit.dismissed), self._limits.stall_seconds
            # Checking now and then for a stalled writer costs far less than a timeout around each frame.
            # The interval is random, so that clients who joined together are not all checked together.
            while not any(ending.done() for ending in endings):
                await asyncio.wait(
                    endings, timeout=patience * random.uniform(0.2, 0.4), return_when=asyncio.FIRST_COMPLETED
                )
                if time.monotonic() - self._writing_since > patience:
                    return
            if visit.dismissed.done():
                reader.cancel()
                await self._finish(_FINISH_SECONDS if visit.dismissed.result().retry else 0)
                await visit.close()
                if await asyncio.wait_for(writer, _FINISH_SECONDS):
                    await _say_goodbye(self._channel, visit.dismissed.result())
        finally:
            tasks = [reader, writer, *self._in_flight]
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    async def _end_earlier_visit(self, ticket: object) -> None:
        """A line that was cut can seem open at this end, and would keep hold of whoever it was steering."""
        for other, presence in list(self._visit.doorkeeper.present.items()) if ticket else ():
            is_theirs = presence.ticket == ticket and presence.character == self._visit.character_id
            if is_theirs and isinstance(other, Visit):
                await other.close()

    async def _take_stance(self, lines: object) -> list[str]:
        """Has a client that comes back watch and steer as before. Returns why any of that cannot be."""
        refusals = []
        for line in map(str, lines[:_LONGEST_STANCE]) if isinstance(lines, list) else ():
            await self._visit.pace_line(line)
            if not (reply := await self._visit.send(line)).ok:
                refusals.append(reply.output)
        self._stance = viewpoint_of(self._visit).stance
        return refusals

    def _welcome(self, hello: Message) -> Message:
        visit, runtime = self._visit, self._visit.runtime
        after = hello.get("after")
        if isinstance(after, int):
            history = runtime.weaver.history
            same_run = hello.get("run") == visit.doorkeeper.run
            # All that a restarted world remembers has happened since this client left.
            after = after if same_run else 0
            visit.catch_up(after)
            forgotten = len(history) == history.maxlen and history[0].number > after + 1
            if visit.overflowed or forgotten:
                missed, visit.overflowed = visit.drain()[-_MESSAGES_PER_FRAME:], False
                for message in [
                    {"type": "notice", "text": "Too much has happened to repeat it all."},
                    *missed,
                ]:
                    visit.push(message)
        else:
            after = runtime.world.next_event - 1
            if hello.get("lately") and visit.character_id is None:
                visit.catch_up(after - _EVENTS_LATELY)
        # The client adds this to its next hello, and keeps `after` up to date.
        resume = {"run": visit.doorkeeper.run, "after": after, "stance": self._stance}
        resume["ticket"] = visit.presence.ticket
        if visit.character_id is not None:
            resume["character"] = f"#{visit.character_id}"
        return {"type": "welcome", "resume": resume}

    async def _read(self) -> None:
        visit = self._visit
        with suppress(LineDead):
            while True:
                request = await protocol.read(self._channel, dict)
                if not isinstance(request.get("id"), int):
                    return
                if isinstance(line := request.get("line"), str):
                    await visit.pace_line(line)
                else:
                    await visit.pace_view(len(str(request)))
                if len(self._in_flight) >= _MOST_IN_FLIGHT:
                    await asyncio.wait(self._in_flight, return_when=asyncio.FIRST_COMPLETED)
                # Tasks begin in the order of their making, so lines apply in the order sent.
                task = asyncio.create_task(self._answer(request))
                self._in_flight[task] = request["id"]
                task.add_done_callback(self._in_flight.pop)

    async def _answer(self, request: Message) -> None:
        answer: Message = {"type": "answer", "id": request["id"]}
        try:
            answer["result"] = await self._serve(request)
        except UserError as refusal:
            answer["error"] = str(refusal)
        except Exception:
            # A view's arguments are a stranger's JSON, and whatever they cause must end here.
            self._visit.runtime.hub.log.exception("Could not answer a client")
            answer["error"] = "The world could not make sense of that request."
        if (stance := viewpoint_of(self._visit).stance) != self._stance:
            answer["stance"] = self._stance = stance
        # Through the inbox, so that it follows the events that it caused.
        self._visit.push(answer)

    async def _serve(self, request: Message) -> Message:
        match request:
            case {"type": "line", "line": str(line)}:
                reply = await self._visit.send(line)
                return {name: getattr(reply, name) for name in _REPLY_FIELDS}
            case {"type": "view", "name": str(name), "args": dict(args)}:
                return await self._visit.view(name, **args)
        raise UserError("That is neither a line nor a view.")

    async def _write(self) -> bool:
        """Whether it delivered everything up to the session's close."""
        visit = self._visit
        with suppress(LineDead):
            while not visit.overflowed:
                await visit.wait()
                if visit.overflowed:
                    break
                messages = visit.drain()
                if not messages and visit.closed:
                    return True
                for start in range(0, len(messages), _MESSAGES_PER_FRAME):
                    self._writing_since = time.monotonic()
                    await protocol.write(self._channel, messages[start : start + _MESSAGES_PER_FRAME])
                self._writing_since = math.inf
        return False

    async def _finish(self, seconds: float) -> None:
        """Answers all that was begun, so that the client can tell it from what was not."""
        if self._in_flight:
            await asyncio.wait(self._in_flight, timeout=seconds)
        for task, id in list(self._in_flight.items()):
            if task.cancel():
                self._visit.push({"type": "answer", "id": id, "error": "The session ended before that did."})
