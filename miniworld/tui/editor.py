"""Editing markdown, here or in the person's own editor."""

from __future__ import annotations

import asyncio
import os
import shlex
import sys
import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path

from textual import events
from textual.app import ComposeResult, SuspendNotSupported
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static, TextArea

from miniworld.commands.maps.drawing import shorten
from miniworld.errors import UserError
from miniworld.sessions.protocol import SessionLike
from miniworld.sessions.views.files import Source, save_source_view
from miniworld.tui.key_bar import KeyBar
from miniworld.tui.keys import act_at_once
from miniworld.tui.spans import Span, content
from miniworld.world.text import clean

Save = Callable[[str], Awaitable[None]]


def source_editor(session: SessionLike, source: Source) -> Editor:
    async def save(text: str) -> None:
        # A file keeps the line ends that it came with.
        text = text.replace("\n", "\r\n") if "\r\n" in source["text"] else text
        await save_source_view.fetch(session, id=source["id"], text=text, base=source["text"])

    return Editor(source["path"], source["text"], save)


async def edit_outside(text: str) -> str:
    """Runs $VISUAL or $EDITOR on a copy, while the world goes on."""
    named = (
        os.environ.get("VISUAL")
        or os.environ.get("EDITOR")
        or ("notepad" if sys.platform == "win32" else "vi")
    )
    with tempfile.TemporaryDirectory(prefix="miniworld-") as folder:
        copy = Path(folder) / "edit.md"
        copy.write_text(text, encoding="utf-8")
        try:
            words = [word.strip('"') for word in shlex.split(named, posix=sys.platform != "win32")]
            editor = await asyncio.create_subprocess_exec(*words, copy)
            if status := await editor.wait():
                raise UserError(f"{named} ended with status {status}, so its changes were not taken.")
            return copy.read_text(encoding="utf-8-sig")
        except (OSError, ValueError) as error:
            raise UserError(f"Could not edit with {named}: {error}") from None


class Page(TextArea):
    async def on_key(self, event: events.Key) -> None:
        await act_at_once(self, event)


class Editor(ModalScreen[None]):
    """It stays open, with the text in it, until that has been saved or given up twice over."""

    AUTO_FOCUS = "TextArea"
    BINDINGS = [
        Binding("ctrl+s", "save", "Save"),
        Binding("ctrl+o", "outside", "Open in $EDITOR"),
        Binding("escape", "leave", "Cancel", priority=True),
        Binding("ctrl+q", "leave", show=False, priority=True),
    ]

    def __init__(self, title: str, text: str, save: Save) -> None:
        super().__init__()
        self._save = save
        self._opened = self._warned_about = clean(text)
        self._area = Page(self._opened, soft_wrap=True, show_line_numbers=True, compact=True)
        self._area.cursor_blink = False
        self._problem = Static(markup=False, id="problem")
        self._frame = Vertical(self._area, self._problem, id="sheet")
        self._frame.border_title = Content(shorten(title, 200))

    def compose(self) -> ComposeResult:
        yield self._frame
        yield KeyBar()

    def _complain(self, text: str) -> None:
        self._problem.update(content([Span(text, "bad")]))
        self._problem.display = True

    async def action_save(self) -> None:
        if self._area.text != self._opened:
            try:
                await self._save(self._area.text)
            except UserError as error:
                self._complain(str(error))
                return
            self.notify("Saved.", timeout=2)
        self.dismiss()

    def action_leave(self) -> None:
        if self._area.text in (self._opened, self._warned_about):
            self.dismiss()
        else:
            self._warned_about = self._area.text
            self._complain("Not saved. Ctrl-S saves; Esc again throws the changes away.")

    async def action_outside(self) -> None:
        problem = ""
        try:
            # `suspend` gives the terminal back only if nothing is raised through it.
            with self.app.batch_update(), self.app.suspend():
                try:
                    self._area.text = clean(await edit_outside(self._area.text))
                except UserError as error:
                    problem = str(error)
        except SuspendNotSupported:
            problem = "This screen cannot make way for another program."
        if problem:
            self._complain(problem)
        else:
            await self.action_save()
