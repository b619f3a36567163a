"""Text for a MUD client: wrapped to its window, and coloured if it can show colour."""

import wcwidth

from miniworld.sessions.emphasis import Emphasis, runs_of
from miniworld.sessions.protocol import Message, Reply
from miniworld.world.text import clean

BOLD, DIM, RED, CYAN = "1", "2", "31", "36"
# Only the first sixteen colours, which every client has and every theme adapts. Red is for refusals.
_SPEAKERS = ("32", "33", "35", "36", "92", "95", "94", "93")
_WEIGHTS = {"bold": BOLD, "italic": "3"}
_NARROWEST = 20
_NO_COLOUR = ("", "unknown", "dumb", "network")


def shows_colour(terminal: str) -> bool:
    return terminal.lower() not in _NO_COLOUR


class Screen:
    def __init__(self, width: int, colour: bool) -> None:
        # A client that reports no width wraps for itself.
        self._width = max(width, _NARROWEST) if width else 0
        self._colour = colour

    def text(self, text: str, style: str = "", emphasis: Emphasis | None = None) -> str:
        lines = (self._emphasised(line, style, emphasis) for line in clean(text).split("\n"))
        rows = [row for line in lines for row in self._wrapped(line)]
        return "".join(f"{self._styled(row, style)}\r\n" for row in rows)

    def reply(self, reply: Reply) -> str:
        if not reply.output:
            return ""
        if not reply.ok:
            return self.text(reply.output, RED, reply.data.get("emphasis"))
        title = reply.data.get("scene", {}).get("name")
        shown = ""
        for line in reply.output.split("\n"):
            style = BOLD if line == title else CYAN if title and line.startswith("Exits:") else ""
            shown += self.text(line, style, reply.data.get("emphasis"))
        return shown

    def event(self, event: Message, with_room: bool) -> str:
        speaker = _SPEAKERS[(event["actor_id"] or 0) % len(_SPEAKERS)]
        style = speaker if event["kind"] in ("say", "whisper", "emote") else DIM
        place = f"[{event['room']}] " if with_room and event["room"] else ""
        style = f"{BOLD};{speaker}" if event["to_me"] else style
        shown = self.text(place + event["text"], style, event.get("emphasis"))
        return shown + self.text(f"  | {event['reason']}", DIM) if "reason" in event else shown

    def _emphasised(self, line: str, style: str, emphasis: Emphasis | None) -> str:
        """Without colour the author's asterisks stay, since they are how plain text shows emphasis."""
        shown, usual = "", f"\x1b[0;{style}m" if style else "\x1b[0m"
        for words, weight in runs_of(line, emphasis if self._colour else None):
            codes = ";".join(_WEIGHTS[name] for name in weight.split())
            shown += f"\x1b[{codes}m{clean(words)}{usual}" if codes else clean(words)
        return shown

    def _wrapped(self, line: str) -> list[str]:
        if not self._width or wcwidth.width(line) <= self._width:
            return [line]
        indent = " " * min(len(line) - len(line.lstrip(" ")), self._width // 2)
        return list(wcwidth.wrap(line, self._width, subsequent_indent=indent, break_on_hyphens=False))

    def _styled(self, row: str, style: str) -> str:
        return f"\x1b[{style}m{row}\x1b[0m" if self._colour and style and row else row
