"""Turns events and replies into the paragraphs of the story."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from miniworld.commands.engine.parser import compose
from miniworld.commands.looking.shapes import Scene, Thing
from miniworld.sessions.protocol import Message, Reply
from miniworld.tui.spans import Span, emphasised, picked_out, printable
from miniworld.tui.themes import speaker

_SPEECH = ("say", "whisper")
_CODE = re.compile(r"`([^`\n]+)`")


class Paragraph(NamedTuple):
    spans: Sequence[Span]
    # Stands in the margin: of every row if it is a bar, else of the first.
    mark: Span = Span("")
    # Whether a blank row goes before it.
    apart: bool = False
    # If not None, a rule fills the rest of the row and ends in this.
    rule: str | None = None
    wraps: bool = True

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


BAR = "▎"


def name_span(name: str, id: int | None) -> Span:
    return Span(printable(name), speaker(id), "bold", f"#{id}")


def _hinting(text: str, ink: str) -> list[Span]:
    """Our own messages put commands in backticks. They are kept, in case the words are somebody's."""
    pieces = _CODE.split(text)
    return [
        Span(f"`{piece}`", "way") if at % 2 else Span(piece, ink) for at, piece in enumerate(pieces) if piece
    ]


def note(text: str, ink: str = "faint", *, apart: bool = False) -> list[Paragraph]:
    rows = printable(text).split("\n")
    return [Paragraph(_hinting(row, ink), apart=apart and not at) for at, row in enumerate(rows)]


def echo(line: str) -> list[Paragraph]:
    return [Paragraph([Span(printable(line), "faint")], Span("›", "lamp"), apart=True)]


def draft(message: Message) -> Paragraph:
    words = " ".join(printable(message["text"]).split())
    spans = [
        name_span(message["actor"], message["actor_id"]),
        Span(f" is saying, “{words}…", "faint", "italic"),
    ]
    return Paragraph(spans, Span("┆", speaker(message["actor_id"])))


class Narrator:
    """Remembers where the story stands, so that a room is named only when the scene changes."""

    def __init__(self) -> None:
        self._room: int | None = None
        self._after_reply = False
        self._leaver: int | None = None
        self.is_chronicle = False

    def heading(self, name: str, id: int | None, at: str = "") -> Paragraph:
        self._room = id
        return Paragraph([Span(printable(name), "lamp", "bold")], apart=True, rule=at[11:16])

    def event(self, message: Message) -> list[Paragraph]:
        paragraphs = []
        text, kind, actor = printable(message["text"]), message["kind"], message["actor_id"]
        left, self._leaver = self._leaver, actor if kind == "leave" else None
        if self.is_chronicle and kind == "arrive" and actor == left:
            return []  # The line before has said where they went.
        if kind != "happening" and message["room"] and message["room_id"] != self._room:
            paragraphs.append(self.heading(message["room"], message["room_id"], message["at"]))
        names = {printable(message["actor"]): name_span(message["actor"], actor)} if message["actor"] else {}
        emphasis = message.get("emphasis")
        for row in text.split("\n"):
            apart, self._after_reply = self._after_reply and not paragraphs, False
            if kind == "happening":
                spans = emphasised([Span(row, "lamp", "italic")], emphasis)
                paragraphs.append(Paragraph(spans, Span("✦", "lamp"), apart=True))
                self._after_reply = True
            elif kind in _SPEECH and '"' in row:
                lead, quote, words = row.partition('"')
                spans = [*picked_out(Span(lead, "soft"), names), Span(quote + words)]
                paragraphs.append(Paragraph(spans, Span(BAR, speaker(actor)), apart))
            else:
                runs = emphasised([Span(row, "soft")], emphasis)
                spans = [span for run in runs for span in picked_out(run, names)]
                paragraphs.append(Paragraph(spans, apart=apart))
        if reason := message.get("reason"):
            because = Span(" ".join(printable(reason).split()), "faint", "italic")
            paragraphs.append(Paragraph([because], Span("↳", speaker(actor))))
        return paragraphs

    def reply(self, reply: Reply, *, echoed: bool, width: int = 80) -> list[Paragraph]:
        output = printable(reply.output)
        scene, picture = reply.data.get("scene"), reply.data.get("map")
        special = printable(scene["text"] if scene else picture["text"] if picture else "")
        # Whole lines only: a room's bare name is also in the line that says you walk there.
        before, found, after = f"\n{output}\n".partition(f"\n{special}\n") if special else (output, "", "")
        before, found = before.strip("\n"), found and special
        ink = "ink" if reply.ok else "bad"
        paragraphs = note(before, "soft" if found else ink) if before.strip() else []
        if found and scene:
            paragraphs += self._scene(found, scene)
        elif found and picture:
            found = found if max(map(cell_len, found.split("\n"))) <= width else printable(picture["narrow"])
            paragraphs += [Paragraph([Span(row, "soft")], wraps=False) for row in found.split("\n")]
        paragraphs += note(after.strip("\n"), ink) if after.strip() else []
        if emphasis := reply.data.get("emphasis"):
            paragraphs = [each._replace(spans=emphasised(each.spans, emphasis)) for each in paragraphs]
        if paragraphs and not echoed:
            paragraphs[0] = paragraphs[0]._replace(apart=True)
        self._after_reply = self._after_reply or bool(paragraphs)
        return paragraphs

    def _scene(self, text: str, scene: Scene) -> list[Paragraph]:
        title, *rows = text.split("\n")
        described = printable(scene["description"]).split("\n")
        paragraphs = [self.heading(title, scene["id"])]
        for row in rows:
            spans = [Span(row)] if row in described else picked_out(Span(row, "soft"), _links(scene))
            paragraphs.append(Paragraph(spans))
        return paragraphs


def exit_span(name: str) -> Span:
    return Span(printable(name), "way", link=compose(f"go {name}"))


def thing_span(thing: Thing) -> Span:
    name = f"{thing['count']:,} {thing['plural']}" if "plural" in thing else thing["name"]
    return Span(printable(name), link=f"look #{thing['id']}")


def _links(scene: Scene) -> Mapping[str, Span]:
    spans = [
        *(exit_span(way["name"]) for way in scene["exits"]),
        *map(thing_span, scene["things"]),
        *(name_span(other["name"], other["id"]) for other in scene["here"]),
    ]
    return {span.text: span for span in spans}
