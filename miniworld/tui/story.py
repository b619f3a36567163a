"""The event scroll."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.selection import Selection
from textual.strip import Strip

from miniworld.tui.narration import BAR, Paragraph
from miniworld.tui.spans import Span

# Paragraphs kept, and how many more may gather before the oldest go all at once.
KEPT, _SLACK = 2_000, 200
_MARGIN = 2
# Prose is hard to follow on longer rows.
_WIDEST = 110
# `Text.wrap` asks for one, and prints nothing to it.
_CONSOLE = Console(quiet=True)


def _breaks(text: str, width: int) -> list[int]:
    """Find the offset at which each row after the first begins."""
    text = text.replace("\t", " ").replace("\n", " ")
    starts, at = [], 0
    for row in Text(text).wrap(_CONSOLE, width):
        at = max(at, text.find(words := row.plain.rstrip(), at))
        starts.append(at)
        at += len(words)
    return starts[1:]


class Row(NamedTuple):
    """Part of a paragraph, by character. Both ends are -1 for the blank row above one."""

    paragraph: int
    start: int
    end: int


class Story(ScrollView, can_focus=False):
    """Draws only the rows in sight. A paragraph keeps its number for ever, and selections are made
    of those numbers, so they outlast reflowing and copy without the breaks that wrapping added."""

    def __init__(self) -> None:
        super().__init__()
        self._paragraphs: list[Paragraph] = []
        self._first = 0
        self._drafts: dict[int, Paragraph] = {}
        self._rows: list[Row] = []
        self._draft_rows: list[Row] = []
        self.width = 0
        self._following = True
        self._unread = 0
        self._strips: dict[Row, Strip] = {}

    @property
    def text(self) -> str:
        return "\n".join(paragraph.text for paragraph in (*self._paragraphs, *self._drafts.values()))

    def tell(self, paragraphs: Iterable[Paragraph]) -> None:
        for paragraph in paragraphs:
            self._paragraphs.append(paragraph)
            self._rows += self._wrap(self._first + len(self._paragraphs) - 1)
            self._unread += not self._following
        # More is kept while the reader has scrolled back, so that what they are reading does not vanish.
        limit = KEPT + _SLACK if self._following else 5 * KEPT
        dropped = self._forget(len(self._paragraphs) - limit + _SLACK) if len(self._paragraphs) > limit else 0
        self._settle(self.scroll_y - dropped)

    def tell_from_the_top(self, paragraphs: Iterable[Paragraph]) -> None:
        """As `tell`, but what is too long for the screen, such as the help, is shown from its beginning."""
        first, was_following = self._first + len(self._paragraphs), self._following
        self.tell(paragraphs)
        top = bisect_left(self._rows, (first, 0))
        if was_following and top < self.max_scroll_y:
            self._following = False
            self._settle(top)

    def show_draft(self, speaker: int, paragraph: Paragraph | None) -> None:
        if paragraph:
            self._drafts[speaker] = paragraph
        elif self._drafts.pop(speaker, None) is None:
            return
        self._settle(self.scroll_y)

    def follow(self) -> None:
        self._following = True
        self._settle(self.scroll_y)

    def _forget(self, count: int) -> int:
        del self._paragraphs[:count]
        self._first += count
        rows = bisect_left(self._rows, (self._first,))
        del self._rows[:rows]
        return rows

    def _paragraph(self, number: int) -> Paragraph:
        at = number - self._first
        if at < len(self._paragraphs):
            return self._paragraphs[at]
        return list(self._drafts.values())[at - len(self._paragraphs)]

    def _wrap(self, number: int) -> list[Row]:
        if not self.width:
            return []
        paragraph = self._paragraph(number)
        text = paragraph.text
        fits = not paragraph.wraps or cell_len(text) <= self.width
        cuts = [0, *(() if fits else _breaks(text, self.width)), len(text)]
        gap = [Row(number, -1, -1)] if paragraph.apart and number else []
        return [*gap, *(Row(number, start, end) for start, end in zip(cuts, cuts[1:], strict=False))]

    def _settle(self, top: float) -> None:
        """Brings the scroll bar and the picture up to date, keeping the row `top` first unless following."""
        following, end = self._following, self._first + len(self._paragraphs)
        for row in self._draft_rows:
            self._strips.pop(row, None)
        self._draft_rows = [row for at in range(len(self._drafts)) for row in self._wrap(end + at)]
        self.virtual_size = Size(0, len(self._rows) + len(self._draft_rows))
        self.scroll_to(y=self.max_scroll_y if following else top, animate=False, force=True, immediate=True)
        self._note_place(following)
        self.refresh()

    def _note_place(self, following: bool) -> None:
        self._following = following
        self._unread *= not following
        hint = "" if following else f"↓ {self._unread:,} new" if self._unread else "↓ more"
        if hint != (self.border_subtitle or ""):
            self.border_subtitle = hint

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if new_value >= self.max_scroll_y or new_value < old_value:
            self._note_place(new_value >= self.max_scroll_y)

    def on_resize(self) -> None:
        top = round(self.scroll_y)
        width = min(max(self.scrollable_content_region.width - _MARGIN - 1, 4), _WIDEST)
        if width != self.width:
            reading = self._rows[top] if top < len(self._rows) else Row(self._first, -1, -1)
            self.width = width
            numbers = range(self._first, self._first + len(self._paragraphs))
            self._rows = [row for number in numbers for row in self._wrap(number)]
            top = max(bisect_left(self._rows, (reading.paragraph, reading.start + 1)) - 1, 0)
        self._strips.clear()
        self._settle(top)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()

    def selection_updated(self, selection: Selection | None) -> None:
        self._strips.clear()
        self.refresh()

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        pieces = []
        for number, paragraph in enumerate(self._paragraphs, self._first):
            if span := selection.get_span(number):
                pieces.append(paragraph.text[span[0] : None if span[1] < 0 else span[1]])
        return "\n".join(pieces), "\n"

    def render_line(self, y: int) -> Strip:
        at, width = y + self.scroll_offset.y, self.size.width
        if at >= len(self._rows) + len(self._draft_rows):
            return Strip.blank(width, self.rich_style)
        row = self._rows[at] if at < len(self._rows) else self._draft_rows[at - len(self._rows)]
        if row not in self._strips:
            if len(self._strips) > 4 * self.size.height:
                self._strips.clear()
            base = self.rich_style
            segments = (Segment(part.text, base + part.style) for part in self._segments(row))
            self._strips[row] = Strip(segments).adjust_cell_length(width, base)
        return self._strips[row]

    def _style(self, span: Span, **meta: object) -> Style:
        colour = self.app.theme_variables[span.ink]
        bold, italic = "bold" in span.weight, "italic" in span.weight
        return Style(color=colour, bold=bold, italic=italic, meta=meta or None)

    def _segments(self, row: Row) -> Iterator[Segment]:
        paragraph = self._paragraph(row.paragraph)
        if row.start < 0:
            yield Segment(" ", self._style(Span(""), offset=(0, row.paragraph)))
            return
        mark = paragraph.mark
        shown = mark.text if row.start == 0 or mark.text == BAR else ""
        for character in shown.ljust(_MARGIN):
            yield Segment(character, self._style(mark, offset=(row.start, row.paragraph)))
        selection = self.text_selection
        first, last = (selection.get_span(row.paragraph) if selection else None) or (0, 0)
        last = row.end if last < 0 else last
        chosen = Style(bgcolor=self.app.theme_variables["chosen"], reverse=self.app.no_color)
        at = 0
        for span in paragraph.spans:
            start, end = max(at, row.start), min(at + len(span.text), row.end)
            cuts = sorted({start, end, *(cut for cut in (first, last) if start < cut < end)})
            for left, right in zip(cuts, cuts[1:], strict=False) if start < end else ():
                style = self._style(span, offset=(left, row.paragraph), link=span.link)
                yield Segment(
                    span.text[left - at : right - at], style + chosen if first <= left < last else style
                )
            at += len(span.text)
        if paragraph.rule is not None and row.end == at:
            ending = f" {paragraph.rule}" if paragraph.rule else ""
            spare = self.width - cell_len(paragraph.text[row.start :]) - len(ending) - 1
            if spare > 0:
                yield Segment(" " + "─" * spare, self._style(Span("", "rule")))
                yield Segment(ending, self._style(Span("", "faint")))
