"""The app: it passes the session's messages to its screens, and opens one screen from another."""

import asyncio
from collections.abc import Iterable
from functools import partial

from textual.app import App, SystemCommand
from textual.binding import Binding
from textual.screen import Screen

from miniworld.commands.looking.detail import LEVELS
from miniworld.sessions.protocol import SessionLike
from miniworld.tui.home import HomeScreen
from miniworld.tui.palette import WorldCommands
from miniworld.tui.preferences import Preferences
from miniworld.tui.side_screen import SideScreen
from miniworld.tui.themes import DARK, LIGHT

_WIDTHS = [(0, "-narrow"), (64, "-medium"), (116, "-wide")]
_HEIGHTS = [(0, "-short"), (36, "-tall")]
# The listener yields after this many messages, so that a flood of them cannot hold up the keyboard.
_MESSAGES_AT_A_TIME = 50


class MiniworldApp(App[None]):
    TITLE = "Miniworld"
    CSS_PATH = "app.tcss"
    HORIZONTAL_BREAKPOINTS = _WIDTHS
    VERTICAL_BREAKPOINTS = _HEIGHTS
    COMMANDS = App.COMMANDS | {WorldCommands}
    BINDINGS = [Binding("ctrl+p", "command_palette", "More", priority=True)]

    def __init__(self, session: SessionLike, preferences: Preferences) -> None:
        super().__init__()
        self.session = session
        self.preferences = preferences
        self.animation_level = "none"
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        self.theme = (LIGHT if preferences.light else DARK).name

    def get_default_screen(self) -> HomeScreen:
        self.home = HomeScreen(self.session, self.preferences)
        # Textual would choose among the breakpoints only after drawing a first frame without them.
        for steps, length in zip((_WIDTHS, _HEIGHTS), self.size, strict=True):
            self.home.add_class(max(step for step in steps if step[0] <= length)[1], update=False)
        return self.home

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return DARK.variables

    def on_mount(self) -> None:
        # The session may still have a world to load, so nothing is asked of it before the first frame.
        self.home.call_after_refresh(self.run_worker, self._listen)

    async def _listen(self) -> None:
        await self.home.open_story()
        count = 0
        async for message in self.session.messages():
            self.home.receive(message)
            for screen in self.screen_stack:
                if isinstance(screen, SideScreen):
                    screen.receive(message)
            count += 1
            if count % _MESSAGES_AT_A_TIME == 0:
                await asyncio.sleep(0)
        self.exit()

    # The other screens are imported when they open, so that the first frame does not wait for them.

    def action_map(self, room: int | None = None) -> None:
        from miniworld.tui.map_screen import MapScreen

        self.push_screen(MapScreen(self.session, room), self._run_chosen)

    def action_chronicle(self) -> None:
        from miniworld.tui.chronicle_screen import ChronicleScreen

        self.push_screen(ChronicleScreen(self.session, wizard=self.home.status["wizard"]))

    def action_models(self) -> None:
        from miniworld.tui.model_picker import ModelPicker

        self.push_screen(ModelPicker(self.session), self._run_chosen)

    def on_home_screen_mind_asked(self, event: HomeScreen.MindAsked) -> None:
        from miniworld.tui.mind_screen import MindScreen

        self.push_screen(MindScreen(self.session, event.id), self._run_chosen)

    def on_home_screen_edit_asked(self, event: HomeScreen.EditAsked) -> None:
        from miniworld.tui.editor import source_editor

        self.push_screen(source_editor(self.session, event.source))

    def _run_chosen(self, line: str | None) -> None:
        if line:
            self.home.action_run(line)

    def action_switch_theme(self) -> None:
        self.preferences.light = not self.preferences.light
        self.theme = (LIGHT if self.preferences.light else DARK).name

    def type_in(self, text: str) -> None:
        self.home.input.put(text)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "quit" and self.screen.is_modal:
            return False  # The editor may hold text that is not saved.
        return action != "command_palette" or self.screen is self.home

    def get_system_commands(self, screen: Screen[object]) -> Iterable[SystemCommand]:
        home = self.home
        run = home.action_run
        yield SystemCommand("Map", "The rooms, and who is where (F3)", self.action_map)
        yield SystemCommand("Chronicle", "The day's best stories (F9)", self.action_chronicle)
        if home.status["wizard"]:
            yield SystemCommand("Why?", "Look into the mind of whoever acted last (F2)", home.action_why)
            yield SystemCommand(
                "Watch the whole world", "A chronicle of every room", partial(run, "@watch all")
            )
            yield SystemCommand("Choose a model", "Pick among those installed", self.action_models)
            yield SystemCommand("Edit this room", "Open its markdown", partial(run, "@edit"))
            yield SystemCommand("Faster", "Double the world's speed (F8)", partial(home.action_speed, 2))
            yield SystemCommand("Slower", "Halve the world's speed (F7)", partial(home.action_speed, 0.5))
        other = "Dark" if self.preferences.light else "Light"
        yield SystemCommand(f"{other} theme", "Change the colours", self.action_switch_theme)
        for level, gives in LEVELS.items():
            yield SystemCommand(
                f"Detail: {level}", f"A room gives {gives}", partial(run, f"detail {level}"), False
            )
        yield SystemCommand("Screenshot", "Save this screen as SVG", self._screenshot_soon)
        yield SystemCommand("Quit", "Save and leave (Ctrl-D)", self.exit)

    def _screenshot_soon(self) -> None:
        self.set_timer(0.1, self.deliver_screenshot)  # Once the palette has closed.
