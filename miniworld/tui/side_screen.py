"""What the map and the mind inspector share."""

import asyncio

from textual import work
from textual.binding import Binding
from textual.screen import Screen

from miniworld.errors import UserError
from miniworld.sessions.protocol import Message, SessionLike
from miniworld.tui.spans import printable

_SOONEST = 0.3


class SideScreen(Screen[str | None]):
    """Stays current while it is open. It may close with a line for the home screen to send."""

    BINDINGS = [
        Binding("escape", "dismiss", "Back"),
        Binding("ctrl+d", "app.quit", "Quit", show=False),
    ]

    def __init__(self, session: SessionLike) -> None:
        super().__init__()
        self.session = session
        self.stale = asyncio.Event()

    def receive(self, message: Message) -> None:
        """Sets `stale` if the message bears on what is shown."""

    async def fetch(self) -> None:
        raise NotImplementedError

    def on_mount(self) -> None:
        self._keep_fresh()

    @work
    async def _keep_fresh(self) -> None:
        reported = ""
        while True:
            self.stale.clear()
            try:
                await self.fetch()
            except UserError as error:
                if reported != (reported := printable(error)):
                    self.notify(reported, severity="warning", markup=False)
            await asyncio.sleep(_SOONEST)
            await self.stale.wait()
