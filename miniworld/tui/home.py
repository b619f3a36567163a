"""The home screen: the story, the place, who is there, and a line to type on."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.message import Message as UiMessage
from textual.screen import Screen
from textual.widgets import Static

from miniworld.commands.maps.drawing import shorten
from miniworld.commands.wizardry.watching import FASTEST, SLOWEST
from miniworld.errors import UserError
from miniworld.sessions.protocol import Message, Reply, SessionLike
from miniworld.sessions.views.characters import recap_view
from miniworld.sessions.views.files import Source
from miniworld.sessions.views.maps import map_view
from miniworld.sessions.views.places import Person, surroundings_view
from miniworld.sessions.views.status import Status, status_view
from miniworld.tui import narration
from miniworld.tui.hints import placeholder, welcome
from miniworld.tui.key_bar import KeyBar
from miniworld.tui.line_input import LineInput
from miniworld.tui.panels import PeoplePanel, PlacePanel, StatusLine
from miniworld.tui.preferences import Preferences
from miniworld.tui.spans import Span, content
from miniworld.tui.story import Story
from miniworld.tui.themes import speaker
from miniworld.world.text import listing

# The least and the most seconds between two fetches of the panels.
_SOONEST, _LATEST = 0.15, 3.0
_ROOMS_ON_SMALL_MAP = 40
_SEND = "⏎"
_WIZARDS_ACTIONS = ("why", "steer", "speed")
# What is assumed until the world first answers.
_UNKNOWN = Status(
    world="", clock="", me=None, me_id=None, role=None, wizard=False, watching=None,
    steering=[], reasons=False, detail="", paused=False, speed=1.0, parts={},
)  # fmt: skip


def _stance(status: Status) -> tuple[object, ...]:
    return status["world"], status["me"], status["watching"], status["steering"], status["wizard"]


class HomeScreen(Screen[None]):
    AUTO_FOCUS = "LineInput"
    BINDINGS = [
        Binding("f1", "run('help')", "Help"),
        Binding("f2", "why", "Why?"),
        Binding("f3", "app.map", "Map"),
        Binding("f4", "steer('@reasons')", "Reasons"),
        Binding("f5", "steer('@pause')", "Pause"),
        Binding("f5", "steer('@resume')", "Resume"),
        Binding("f6", "steer('@step')", "Step"),
        Binding("f7", "speed(0.5)", "Slower", show=False),
        Binding("f8", "speed(2)", "Faster", show=False),
        Binding("f9", "app.chronicle", "Story"),
        Binding("pageup", "page(-1)", "Read back", show=False, priority=True),
        Binding("pagedown", "page(1)", "Read on", show=False, priority=True),
        Binding("ctrl+d", "app.quit", "Quit", show=False, priority=True),
    ]

    @dataclass
    class MindAsked(UiMessage):
        id: int

    @dataclass
    class EditAsked(UiMessage):
        source: Source

    def __init__(self, session: SessionLike, preferences: Preferences) -> None:
        super().__init__()
        self._session = session
        self._preferences = preferences
        self._narrator = narration.Narrator()
        self._stale = asyncio.Event()
        self._opened = asyncio.Event()
        self._people: list[Person] = []
        self._last_actor: int | None = None
        self.status = _UNKNOWN
        self.story = Story()
        self.input = LineInput(session, preferences)
        self._place_panel, self._people_panel = PlacePanel(), PeoplePanel()
        self.story.border_title, self.input.placeholder = "Miniworld", "Opening the world…"
        self._status_line = StatusLine()
        self._voice = Static("›", id="voice", markup=False)

    def compose(self) -> ComposeResult:
        with Horizontal(id="panels"):
            yield self.story
            with Vertical(id="side"):
                yield self._place_panel
                yield self._people_panel
        with Horizontal(id="typing"):
            yield self._voice
            yield self.input
            yield Static(content([Span("Send ⏎", "faint", link=_SEND)]), id="send")
        yield self._status_line
        yield KeyBar()

    async def open_story(self) -> None:
        with suppress(UserError):
            await self.fetch()
            await self._set_the_scene()
        self._opened.set()
        self._keep_fresh()

    async def _set_the_scene(self) -> None:
        if not self._preferences.welcomed:
            self._preferences.welcomed = True
            self.story.tell(narration.note(welcome(self.status), "soft"))
        if self.status["me"]:
            with suppress(UserError):
                if recap := (await recap_view.fetch(self._session))["text"]:
                    self.story.tell(narration.note(recap, apart=True))
            self.story.tell(self._narrator.reply(await self._session.send("look"), echoed=False))
        elif not self.story.text:
            self.story.tell(narration.note("You are watching. What happens will appear here."))

    # From the world

    def receive(self, message: Message) -> None:
        match message["type"]:
            case "event" if not message.get("own"):
                if message["actor_id"] not in (None, self.status["me_id"]):
                    self._last_actor = message["actor_id"]
                self.story.tell(self._narrator.event(message))
                self._people_panel.note(message)
                self._stale.set()
            case "draft":
                self.story.show_draft(
                    message["actor_id"], narration.draft(message) if message["text"] else None
                )
            case "notice":
                self.story.tell(narration.note(message["text"], apart=True))
            case "changed":
                self._stale.set()

    @work
    async def _keep_fresh(self) -> None:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(_LATEST):
                    await self._stale.wait()
            self._stale.clear()
            with suppress(UserError):  # A remote world is out of reach, and has said so in a notice.
                await self.fetch()
            await asyncio.sleep(_SOONEST)

    async def fetch(self) -> None:
        status, place = await status_view.fetch(self._session), await surroundings_view.fetch(self._session)
        before, self.status, self._people = self.status, status, place["people"]
        self._status_line.show(status)
        self._place_panel.show(place, watching=bool(status["watching"]))
        self._people_panel.show_people(place)
        if before is _UNKNOWN or _stance(before) != _stance(status):
            self._show_viewpoint()
        if (before["wizard"], before["paused"]) != (status["wizard"], status["paused"]):
            self.refresh_bindings()
        if not self.has_class("-narrow"):
            self._place_panel.show_map(await map_view.fetch(self._session, most=_ROOMS_ON_SMALL_MAP))
        # Checked each time, since a session that has reconnected begins afresh.
        if status["detail"] != self._preferences.detail and (status["me"] or status["wizard"]):
            await self._session.send(f"detail {self._preferences.detail}")

    def _show_viewpoint(self) -> None:
        status = self.status
        watched, steering = status["watching"], status["steering"]
        self._narrator.is_chronicle = bool(watched and watched["type"] == "world")
        doing = f"as {listing(steering)}" if steering else ""
        if watched:
            doing = {"character": "following {}", "room": "watching {}"}.get(watched["type"], "chronicle")
            doing = doing.replace("{}", watched["name"])
        title = [Span(shorten(status["world"] or "Miniworld", 60), "lamp", "bold")]
        self.story.border_title = content([*title, Span(f" · {shorten(doing, 60)}" if doing else "", "soft")])
        voice = (
            [Span(shorten(listing(steering), 24) + " ", speaker(status["me_id"]), "bold")] if steering else []
        )
        self._voice.update(content([*voice, Span("›", "lamp", "bold")]))
        self.input.placeholder = placeholder(status)
        self.app.title = f"Miniworld · {shorten(status['world'], 60)}"

    def on_resize(self) -> None:
        self._stale.set()

    # To the world

    def on_line_input_entered(self, event: LineInput.Entered) -> None:
        self.story.follow()
        if event.line:
            self._send(event.line, echoed=True)

    def on_line_input_offered(self, event: LineInput.Offered) -> None:
        self._status_line.offer(event.options, event.chosen)

    def action_run(self, line: str) -> None:
        """Sends a line that was not typed. A slow one, such as a dream, holds up nothing else."""
        self.story.follow()
        self._send(line, echoed=False)

    @work(description="a line")
    async def _send(self, line: str, *, echoed: bool) -> None:
        await self._opened.wait()  # A line typed ahead belongs after the opening scene.
        if echoed:
            self.story.tell(narration.echo(line))
        try:
            reply = await self._session.send(line)
        except UserError as error:
            reply = Reply(False, str(error))
        self._stale.set()
        data = reply.data
        if "detail" in data:
            self._preferences.detail = data["detail"]
        if data.get("quit"):
            self.app.exit()
        elif "mind" in data:
            self.post_message(self.MindAsked(data["mind"]))
        elif "edit" in data:
            self.post_message(self.EditAsked(data["edit"]))
        else:
            self._last_actor = data.get("turn", {}).get("actor_id", self._last_actor)
            tell = self.story.tell if "scene" in data else self.story.tell_from_the_top
            tell(self._narrator.reply(reply, echoed=echoed, width=self.story.width))

    async def on_click(self, event: events.Click) -> None:
        meta = event.style.meta
        link = meta.get("link", "")
        if link == _SEND:
            await self.input.action_submit()
        elif "room" in meta:
            await self.app.run_action(f"map({meta['room']})")
        elif self.get_selected_text() or event.chain > 1:
            return  # The second half of a double click would fall on the next room's exit.
        elif link.startswith("#") and self._is_at_hand(int(link[1:])):
            self.action_run(f"look {link}")
        elif link.startswith("#") and self.status["wizard"]:
            self.post_message(self.MindAsked(int(link[1:])))
        elif link and not link.startswith("#"):
            self.action_run(link)

    def _is_at_hand(self, id: int) -> bool:
        return not self.status["watching"] and any(person["id"] == id for person in self._people)

    # Keys

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in _WIZARDS_ACTIONS and not self.status["wizard"]:
            return False
        return action != "steer" or parameters != ("@pause" if self.status["paused"] else "@resume",)

    def action_why(self) -> None:
        """Opens the mind of whoever acted last, or else of somebody in sight."""
        watched = self.status["watching"]
        followed = watched["id"] if watched and watched["type"] == "character" else None
        in_sight = next((person["id"] for person in self._people if person["thinks"]), None)
        self.post_message(self.MindAsked(self._last_actor or followed or in_sight or 0))

    def action_steer(self, line: str) -> None:
        """As `action_run`, under a name that `check_action` offers to wizards alone."""
        self.action_run(line)

    def action_speed(self, factor: float) -> None:
        self.action_run(f"@speed {min(max(self.status['speed'] * factor, SLOWEST), FASTEST):g}")

    def action_page(self, direction: int) -> None:
        self.story.scroll_relative(y=direction * (self.story.size.height - 2), animate=False, immediate=True)
