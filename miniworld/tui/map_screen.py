"""The map, with a cursor that walks it."""

from contextlib import suppress

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Input

from miniworld.commands.engine.parser import compose
from miniworld.commands.looking.shapes import MappedRoom
from miniworld.commands.maps.drawing import FULL, shorten
from miniworld.errors import UserError
from miniworld.sessions.protocol import Message, SessionLike
from miniworld.sessions.views.maps import Chart, find_room_view, map_view
from miniworld.sessions.views.status import status_view
from miniworld.tui.key_bar import KeyBar
from miniworld.tui.map_view import MapView
from miniworld.tui.panels import Sheet
from miniworld.tui.side_screen import SideScreen
from miniworld.tui.spans import Span, lines, printable
from miniworld.tui.themes import speaker
from miniworld.world.text import counted


class MapScreen(SideScreen):
    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("up", "move(0, -1)", "Move", key_display="↑↓←→"),
        Binding("down", "move(0, 1)", show=False),
        Binding("left", "move(-1, 0)", show=False),
        Binding("right", "move(1, 0)", show=False),
        Binding("enter", "go", "Go there"),
        Binding("w", "watch", "Watch"),
        Binding("slash", "find", "Find"),
        Binding("escape", "back", "Back"),
        Binding("f3", "dismiss", show=False),
    ]

    def __init__(self, session: SessionLike, room: int | None = None) -> None:
        super().__init__(session)
        self._wizard = self._walks = False
        # The map is laid out from one room, and from another only when the cursor nears its edge.
        self._centre = self.cursor = room
        self._survey: Chart = {"here": None, "rooms": []}
        self._map, self._details = MapView(FULL), Sheet(id="details")
        self._finder = Input(placeholder="Find a room", compact=True, disabled=True)
        self._frame = Vertical(self._map, self._finder, id="chart")

    def compose(self) -> ComposeResult:
        yield Horizontal(self._frame, self._details, id="atlas")
        yield KeyBar()

    def receive(self, message: Message) -> None:
        if message["type"] == "changed":
            self.stale.set()

    async def fetch(self) -> None:
        # Asked for here, since the map may be opened before the home screen has its first status.
        status = await status_view.fetch(self.session)
        self._wizard, self._walks = status["wizard"], bool(status["me"]) and not status["watching"]
        self.refresh_bindings()
        self._survey = await map_view.fetch(self.session, centre=self._centre)
        known = (await find_room_view.fetch(self.session))["known"]
        self._frame.border_title = f"Map · {counted(known, 'room')}"
        if rooms := self._survey["rooms"]:
            self._centre = rooms[0]["id"]
        self._draw()

    def _room(self, id: int | None) -> MappedRoom | None:
        return next((room for room in self._survey["rooms"] if room["id"] == id), None)

    def _draw(self) -> None:
        room = self._room(self.cursor) or self._room(self._centre)
        if room is None:
            return
        self.cursor = room["id"]
        self._map.show(self._survey, self.cursor)
        self._details.border_title = Content(shorten(room["name"], 200))
        people = [[Span(f"● {person['name']}", speaker(person["id"]))] for person in room["people"]]
        exits = [
            [Span(way["name"], "way", link=str(way["to_id"] or "")), Span(f" {way['to'] or '?'}", "faint")]
            for way in room["exits"]
        ]
        if self.has_class("-wide"):
            rows = [*people, *([[]] if people else []), *exits]
        else:
            rows = [
                [span for row in group for span in (*row, Span("   "))] for group in (people, exits) if group
            ]
        self._details.show(lines(rows))

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw)

    async def _point_at(self, id: int) -> None:
        self.cursor, room = id, self._room(id)
        edge = room is None or any(way["to_id"] and not self._room(way["to_id"]) for way in room["exits"])
        if edge:
            self._centre = id
            with suppress(UserError):
                await self.fetch()
        self._draw()

    async def action_move(self, dx: int, dy: int) -> None:
        """To the nearest room that way, preferring one in line."""
        cells = self._map.cells
        if self.cursor not in cells:
            return
        x, y = cells[self.cursor]
        reach = {
            id: ((cx - x) * dx + (cy - y) * dy, abs((cx - x) * dy + (cy - y) * dx))
            for id, (cx, cy) in cells.items()
        }
        if ahead := [(along + 2 * aside, id) for id, (along, aside) in reach.items() if along > 0]:
            await self._point_at(min(ahead)[1])

    async def on_click(self, event: events.Click) -> None:
        meta = event.style.meta
        if id := meta.get("room") or meta.get("link"):
            await self._point_at(int(id))
            if event.chain > 1:
                self.action_go()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {"watch": self._wizard, "go": self._wizard or self._walks}.get(action, True)

    def action_go(self) -> None:
        here = self._room(self._survey["here"])
        way = next((way for way in here["exits"] if way["to_id"] == self.cursor), None) if here else None
        if not self._walks:
            self.action_watch()
        elif self.cursor == self._survey["here"]:
            self.dismiss()
        elif self._wizard:
            self.dismiss(f"@teleport #{self.cursor}")
        elif way:
            self.dismiss(compose(f"go {way['name']}"))
        else:
            self.notify("No exit leads there from where you stand.")

    def action_watch(self) -> None:
        if self._wizard and self.cursor is not None:
            self.dismiss(f"@watch #{self.cursor}")

    def action_find(self) -> None:
        self._finder.disabled = False
        self._finder.focus()

    def action_back(self) -> None:
        if self._finder.disabled:
            self.dismiss()
        self._finder.disabled = True
        self._finder.clear()

    async def on_input_changed(self, event: Input.Changed) -> None:
        if not event.value.strip():
            return
        with suppress(UserError):
            found = (await find_room_view.fetch(self.session, words=printable(event.value)))["rooms"]
            self._finder.set_class(not found, "-invalid")
            if found:
                await self._point_at(found[0]["id"])

    def on_input_submitted(self) -> None:
        self.action_back()
