"""Line mode: no colour, no cursor movement and nothing redrawn, so a screen reader reads each line once."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from miniworld.errors import UserError
from miniworld.sessions.protocol import Message, Reply, SessionLike
from miniworld.sessions.views.characters import recap_view
from miniworld.sessions.views.status import Status, status_view
from miniworld.tui.hints import welcome
from miniworld.tui.preferences import Preferences
from miniworld.world.text import clean

_STATUS_SECONDS = 0.5


class LineMode:
    def __init__(self, session: SessionLike, preferences: Preferences, write: Callable[[str], None]) -> None:
        self._session = session
        self._preferences = preferences
        self._write = write
        self._room: int | None = None
        self._announced: dict[str, str] = {}
        self._stale = asyncio.Event()

    def _say(self, text: str) -> None:
        if text:
            self._write(clean(text))

    async def run(self, lines: AsyncIterator[str]) -> None:
        """Ends with the input, on `quit`, or when the session closes."""
        await self._open()
        tasks = [
            asyncio.create_task(work) for work in (self._listen(), self._read(lines), self._keep_status())
        ]
        try:
            done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                task.result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _open(self) -> None:
        status = await status_view.fetch(self._session)
        if not self._preferences.welcomed:
            self._preferences.welcomed = True
            self._say(welcome(status, keys=False))
        if status["me"] or status["wizard"]:
            await self._session.send(f"detail {self._preferences.detail}")
        if status["me"]:
            with suppress(UserError):
                self._say((await recap_view.fetch(self._session))["text"])
            self._show(await self._session.send("look"))
        else:
            self._say(f"You are watching {status['world']}.")
        self._announce(status)

    async def _read(self, lines: AsyncIterator[str]) -> None:
        async for line in lines:
            try:
                reply = await self._session.send(line)
            except UserError as error:
                reply = Reply(False, str(error))
            self._show(reply)
            if reply.data.get("quit"):
                return
            await asyncio.sleep(0)

    def _show(self, reply: Reply) -> None:
        self._say(reply.output)
        self._room = reply.data.get("scene", {}).get("id", self._room)
        self._preferences.detail = reply.data.get("detail", self._preferences.detail)

    async def _listen(self) -> None:
        async for message in self._session.messages():
            if message["type"] == "event" and not message["own"]:
                self._tell(message)
            elif message["type"] == "notice":
                self._say(message["text"])
            elif message["type"] == "changed":
                self._stale.set()

    def _tell(self, event: Message) -> None:
        if event["room"] and event["room_id"] != self._room and event["kind"] != "happening":
            self._room = event["room_id"]
            self._say(f"In {event['room']}:")
        self._say(event["text"])
        if event.get("reason"):
            self._say(f"  Privately: {event['reason']}")

    async def _keep_status(self) -> None:
        while True:
            await self._stale.wait()
            self._stale.clear()
            with suppress(UserError):
                self._announce(await status_view.fetch(self._session))
            await asyncio.sleep(_STATUS_SECONDS)

    def _announce(self, status: Status) -> None:
        """Reads out faults and the model's state, each once, and never the figures that keep changing."""
        for part, entry in status["parts"].items():
            faulty = entry["level"] in ("warning", "error")
            gist = entry["text"] if faulty else entry["level"]
            if gist != self._announced.get(part) and (faulty or part == "model"):
                self._say(f"Status: {entry['text']}")
            self._announced[part] = gist
