"""What the screen remembers between runs. It belongs to the person, so it is not in the vault."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from miniworld.commands.looking.detail import LEVELS
from miniworld.config import config_dir

_LINES_KEPT = 500


@dataclass
class Preferences:
    # With none, nothing is saved.
    path: Path | None = None
    light: bool = False
    detail: str = "brief"
    welcomed: bool = False
    history: list[str] = field(default_factory=list)
    _unsaved: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, path: Path | None = None) -> Preferences:
        """Whatever is missing or damaged takes its default; none of it is worth refusing to start for."""
        path = path or config_dir() / "screen.json"
        try:
            stored = json.loads(path.read_bytes())
        except (OSError, ValueError):
            stored = {}
        stored = stored if isinstance(stored, dict) else {}
        history, detail = stored.get("history"), str(stored.get("detail"))
        return cls(
            path,
            light=stored.get("theme") == "light",
            detail=detail if detail in LEVELS else cls.detail,
            welcomed=stored.get("welcomed") is True,
            history=[line for line in history if isinstance(line, str)] if isinstance(history, list) else [],
        )

    def remember(self, line: str) -> None:
        if self.history[-1:] != [line]:
            self.history = [*self.history, line][-_LINES_KEPT:]
            self._unsaved = [*self._unsaved, line][-_LINES_KEPT:]

    def save(self) -> None:
        if self.path is None:
            return
        stored = {
            "theme": "light" if self.light else "dark",
            "detail": self.detail,
            "welcomed": self.welcomed,
            # Another window may have added lines of its own since this one opened.
            "history": [*self.load(self.path).history, *self._unsaved][-_LINES_KEPT:],
        }
        draft = self.path.with_suffix(f".{os.getpid()}.tmp")
        with suppress(OSError):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            draft.touch(0o600)  # The history holds whispers and notes.
            draft.write_text(json.dumps(stored, indent=1), encoding="utf-8")
            draft.replace(self.path)
            self._unsaved = []
