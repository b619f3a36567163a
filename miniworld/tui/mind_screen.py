"""The mind inspector: why somebody acted, and what they will be asked next."""

from typing import Literal

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Tab, Tabs

from miniworld.commands.engine.parser import compose
from miniworld.commands.maps.drawing import shorten
from miniworld.daemons.residents.log import TurnSummary
from miniworld.errors import UserError
from miniworld.sessions.protocol import Message, SessionLike
from miniworld.sessions.views.characters import Portrait, portrait_view
from miniworld.sessions.views.mind import MindReport, mind_view
from miniworld.tui import mind_pages
from miniworld.tui.key_bar import KeyBar
from miniworld.tui.panels import Sheet
from miniworld.tui.side_screen import SideScreen
from miniworld.tui.spans import Span, content
from miniworld.tui.themes import speaker

_PAGES = {"now": "Now", "prompt": "Prompt", "self": "Profile and goals"}


class MindScreen(SideScreen):
    AUTO_FOCUS = "Tabs"
    BINDINGS = [
        Binding("t", "try", "Try a turn"),
        Binding("e", "edit", "Edit profile"),
        Binding("n", "neighbour('next')", "Next mind"),
        Binding("p", "neighbour('previous')", "Previous mind", show=False),
        Binding("w", "watch", "Follow"),
        Binding("up", "scroll_page(-1)", show=False),
        Binding("down", "scroll_page(1)", show=False),
        Binding("pageup", "scroll_page(-12)", show=False),
        Binding("pagedown", "scroll_page(12)", show=False),
        Binding("shift+up", "scroll_turns(-3)", show=False),
        Binding("shift+down", "scroll_turns(3)", show=False),
        Binding("f2", "dismiss", show=False),
    ]

    def __init__(self, session: SessionLike, id: int) -> None:
        super().__init__(session)
        self._id_shown = id
        self._mind: MindReport | None = None
        self._portrait: Portrait | None = None
        self._trial: TurnSummary | str | None = None
        self._turns, self._page = Sheet(id="turns"), Sheet(id="page")
        self._tabs = Tabs(*(Tab(label, id=name) for name, label in _PAGES.items()))
        self._frame = Vertical(self._tabs, self._page, id="pages")

    def compose(self) -> ComposeResult:
        yield Horizontal(self._turns, self._frame)
        yield KeyBar()

    def receive(self, message: Message) -> None:
        # Only this mind's own acts, so that the page does not shift while it is being read.
        if message["type"] == "event" and message["actor_id"] == self._id_shown:
            self.set_timer(0.2, self.stale.set)  # The turn is recorded just after its act is seen.

    async def fetch(self) -> None:
        asked = self._id_shown
        portrait = await portrait_view.fetch(self.session, id=asked)
        mind = await mind_view.fetch(self.session, who=f"#{portrait['id']}")
        if asked == self._id_shown:
            self._portrait, self._mind, self._id_shown = portrait, mind, mind["id"]
            self._draw()

    def _draw(self) -> None:
        if not (self._portrait and (mind := self._mind)):
            return
        name = Span(shorten(mind["name"], 60), speaker(mind["id"]), "bold")
        self._turns.border_title = content([name, Span(" · why", "soft")])
        self._frame.border_title = Content("The next turn" if self._tabs.active != "self" else "Self")
        self._turns.show(mind_pages.turns(mind, self._trial))
        if self._tabs.active == "self":
            self._page.show(mind_pages.portrait(self._portrait["sections"]))
        else:
            self._page.show(
                mind_pages.prompt(mind) if self._tabs.active == "prompt" else mind_pages.now(mind)
            )

    def on_tabs_tab_activated(self) -> None:
        self._page.scroll_home(animate=False)
        self._draw()

    def action_scroll_page(self, rows: int) -> None:
        self._page.scroll_relative(y=rows, animate=False)

    def action_scroll_turns(self, rows: int) -> None:
        self._turns.scroll_relative(y=rows, animate=False)

    def action_neighbour(self, side: Literal["next", "previous"]) -> None:
        if self._portrait:
            self.workers.cancel_group(self, "trial")
            self._id_shown, self._trial = self._portrait[side], None
            self.stale.set()

    def action_watch(self) -> None:
        if self._mind:
            self.dismiss(f"@watch #{self._id_shown}")

    def action_try(self) -> None:
        if self._mind:
            self._try()

    @work(group="trial", exclusive=True)
    async def _try(self) -> None:
        self._trial = "Thinking…"
        self._draw()
        self._turns.scroll_home(animate=False)
        try:
            reply = await self.session.send(f"@try #{self._id_shown}")
            self._trial = reply.data.get("turn") or reply.output
        except UserError as error:
            self._trial = str(error)
        self._draw()

    def action_edit(self) -> None:
        from miniworld.tui.editor import Editor

        if not (mind := self._mind):
            return

        async def save(text: str) -> None:
            reply = await self.session.send(compose(f"@edit-profile #{mind['id']} -> {text}"))
            if not reply.ok:
                raise UserError(reply.output)
            self.stale.set()

        self.app.push_screen(Editor(f"{mind['name']} · profile", mind["profile"], save))
