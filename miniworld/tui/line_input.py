"""The line that you type, with history and completion."""

from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonprefix

from textual import events
from textual.binding import Binding
from textual.message import Message
from textual.widgets import Input

from miniworld.errors import UserError
from miniworld.sessions.protocol import SessionLike
from miniworld.sessions.views.completion import completions_view
from miniworld.tui.keys import act_at_once
from miniworld.tui.preferences import Preferences
from miniworld.tui.spans import printable


class LineInput(Input):
    BINDINGS = [
        Binding("up", "recall(-1)", "Earlier line", show=False),
        Binding("down", "recall(1)", "Later line", show=False),
        Binding("tab", "complete(1)", "Complete", show=False),
        Binding("shift+tab", "complete(-1)", "Complete backwards", show=False),
        Binding("escape", "clear", "Clear the line", show=False),
    ]

    @dataclass
    class Entered(Message):
        line: str

    @dataclass
    class Offered(Message):
        options: Sequence[str]
        chosen: int | None = None

    def __init__(self, session: SessionLike, preferences: Preferences) -> None:
        super().__init__(select_on_focus=False, compact=True)
        self.cursor_blink = False
        self._session = session
        self._preferences = preferences
        # How many lines back in the history it stands, and what was being typed before that.
        self._back = 0
        self._unsent = ""
        self._options: list[str] = []
        self._chosen: int | None = None
        self._around = ("", "")
        self._completed = ""

    @property
    def content_width(self) -> int:
        """A width that changed with each letter would have the whole screen laid out for each."""
        return max(super().content_width, self.size.width)

    async def on_key(self, event: events.Key) -> None:
        await act_at_once(self, event)

    def put(self, text: str, after: str = "") -> None:
        self.value = text + after
        self.cursor_position = len(text)

    async def action_submit(self) -> None:
        line = self.value.strip()
        self.action_clear()
        if line:
            self._preferences.remember(line)
        self.post_message(self.Entered(line))

    def action_clear(self) -> None:
        self._back = 0
        self.put("")

    def action_recall(self, step: int) -> None:
        history = self._preferences.history
        if not self._back:
            self._unsent = self.value
        self._back = min(max(self._back - step, 0), len(history))
        self.put(printable(history[-self._back]) if self._back else self._unsent)

    async def action_complete(self, step: int) -> None:
        """Fills in what all the options share, and then goes through them."""
        if self._options and self.value == self._completed:
            start = -1 if step > 0 else 0
            self._chosen = ((start if self._chosen is None else self._chosen) + step) % len(self._options)
            self._fill(self._options[self._chosen])
            return
        before, after = self.value[: self.cursor_position], self.value[self.cursor_position :]
        try:
            found = await completions_view.fetch(self._session, line=before)
        except UserError:
            return
        options, typed = [printable(option) for option in found["options"]], before[found["start"] :]
        self._around, self._chosen = (before[: found["start"]], after), None
        self._options = options if len(options) > 1 else []
        if len(options) == 1:
            self._fill(options[0] + ("" if after.startswith(" ") else " "))
        elif options:
            shared = commonprefix(options)
            self._fill(shared if shared.casefold().startswith(typed.casefold()) else typed)

    def _fill(self, words: str) -> None:
        self.put(self._around[0] + words, self._around[1])
        self._completed = self.value
        self.post_message(self.Offered(self._options, self._chosen))

    def on_input_changed(self) -> None:
        if self._options and self.value != self._completed:
            self._options = []
            self.post_message(self.Offered(()))

    def on_paste(self, event: events.Paste) -> None:
        """Input would keep the first line only, and with any escape codes in it."""
        event.prevent_default()
        event.stop()
        self.replace(" ".join(printable(event.text).splitlines()), *self.selection)
