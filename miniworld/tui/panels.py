"""The panels beside the story, and the status line under it."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Static

from miniworld.commands.looking.shapes import Way
from miniworld.commands.maps.drawing import SMALL, TINY, shorten
from miniworld.sessions.protocol import Message
from miniworld.sessions.views.maps import Chart
from miniworld.sessions.views.places import Person, Surroundings
from miniworld.sessions.views.status import Status
from miniworld.tui.map_view import MapView
from miniworld.tui.narration import exit_span, name_span, thing_span
from miniworld.tui.spans import Span, content, emphasised, lines, printable
from miniworld.tui.themes import speaker

_LEVEL_INKS = {"ok": "faint", "busy": "soft", "warning": "lamp", "error": "bad"}
_PART_ORDER = ("memory", "model", "queue")
# Of the screen's rows.
_SHARE_FOR_PEOPLE = 0.42
# In the place panel: the columns beside its text, the blank rows between its parts, the rows that the map
# keeps before the description gets any, and the fewest in which a part of the description is shown.
_PADDING, _GAPS, _ROWS_FOR_MAP, _WORTH_SCROLLING = 2, 2, 11, 6
_DOT = Span("  ·  ", "rule")


def _joined(groups: Sequence[Span], separator: Span) -> list[Span]:
    return [span for group in groups for span in (separator, group)][1:]


class Sheet(VerticalScroll, can_focus=False):
    """Text that scrolls by the wheel, and never takes the keyboard."""

    def __init__(self, *, id: str | None = None) -> None:
        self._text, self._content = Static(markup=False), Content("")
        super().__init__(self._text, id=id)

    def show(self, text: Content, *, layout: bool = True) -> None:
        self._content = text
        self._text.update(text, layout=layout)

    def rows_at(self, width: int) -> int:
        """Count the rows that its text takes, if it wraps."""
        plain = self._content.plain
        return len(Text(plain).wrap(self.app.console, width)) if plain else 0


class PlacePanel(Vertical):
    def __init__(self) -> None:
        super().__init__()
        self._shown: object = None
        self._room: int | None = None
        self._is_watched_room = False
        self._description, self._ways = Sheet(id="description"), Sheet(id="ways")
        self._things = Sheet(id="things")
        self._map = MapView(SMALL, TINY)

    def compose(self) -> ComposeResult:
        yield from (self._description, self._ways, self._things, self._map)

    def show(self, place: Surroundings, *, watching: bool) -> None:
        shown = ({**place, "people": None, "more": None}, watching)
        if shown == self._shown:
            return
        self._shown = shown
        self.border_title = Content(shorten(place["name"], 200))
        self._description.show(
            content(emphasised([Span(place["description"], "soft")], place.get("emphasis")))
        )
        self._is_watched_room = watching and place["id"] is not None
        self.set_class(place["id"] is None, "-whole-world")
        if place["id"] != self._room:
            self._room = place["id"]
            self._description.scroll_home(animate=False)
        holdings = [
            [Span(lead, "faint"), *_joined([*map(thing_span, things)], Span(", ", "faint"))]
            for lead, things in (("Here: ", place["things"]), ("Carried: ", place.get("inventory")))
            if things
        ]
        for sheet, rows in ((self._ways, [*self._exits(place["exits"], watching)]), (self._things, holdings)):
            sheet.show(lines(rows))
            sheet.display = bool(rows)
        self.border_subtitle = f"score {place['score']:,}" if place.get("score") else ""

        self._share_rows()

    def show_map(self, chart: Chart) -> None:
        self._map.show(chart)
        self._share_rows()

    def on_resize(self) -> None:
        self._share_rows()

    def _share_rows(self) -> None:
        """Give the description what the map can spare. The story has it too, unless the room is watched."""
        width, height = self.size.width - _PADDING, self.size.height
        if width <= 0:
            return
        listed = sum(sheet.rows_at(width) for sheet in (self._ways, self._things))
        spare = height - listed - min(self._map.least_rows, _ROWS_FOR_MAP) - _GAPS
        wanted = self._description.rows_at(width)
        rows = wanted if wanted <= spare else 0
        if not rows and (self._is_watched_room or spare >= _WORTH_SCROLLING):
            rows = min(wanted, max(spare, height // 3))
        self._description.display = rows > 0
        self._description.styles.max_height = rows

    @staticmethod
    def _exits(exits: Sequence[Way], watching: bool) -> Iterator[list[Span]]:
        column = min(max((cell_len(way["name"]) for way in exits), default=0), 10)
        for way in exits:
            name = exit_span(way["name"])
            if watching:
                name = name._replace(link=f"@watch #{way['to_id']}" if way["to_id"] else "")
            gap = " " * max(column - cell_len(name.text) + 2, 1)
            yield [
                name,
                Span(gap + ("locked" if way.get("locked") else way["to"] or ""), "faint", link=name.link),
            ]


class PeoplePanel(Sheet):
    """Who is in sight, and what each is busy with or was last seen to do."""

    def __init__(self) -> None:
        super().__init__()
        self._place: Surroundings | None = None
        self._shown: list[list[Span]] = []
        # For each character, a room's name and what they did there.
        self._lately: dict[int, tuple[str, str]] = {}

    def note(self, event: Message) -> None:
        subject = f"{event['actor']} "
        if event["text"].startswith(subject) and event["kind"] != "leave":
            deed = event["text"].removeprefix(subject).removesuffix(".")
            self._lately[event["actor_id"]] = (event["room"], deed)

    def show_people(self, place: Surroundings) -> None:
        self._place = place
        everywhere = place["id"] is None
        title = "Who's where" if everywhere else "Who's here"
        if title != self.border_title:
            self.border_title = title
        others = [person for person in place["people"] if everywhere or not person["you"]]
        doings = [self._doing(person) for person in others]
        # A crowd gets one row each, so that more of it is seen.
        has_room = len(others) + sum(map(bool, doings)) <= self.screen.size.height * _SHARE_FOR_PEOPLE
        rows = []
        for person, doing in zip(others, doings, strict=True):
            rows.append(self._row(person, "" if has_room else doing, everywhere=everywhere))
            if doing and has_room:
                rows.append([Span("  " + shorten(doing, max(self.size.width - 3, 8)), "soft", "italic")])
        if place["more"]:
            rows.append([Span(f"  and {place['more']:,} more", "faint")])
        rows = rows or [[Span("Nobody but you." if place["people"] else "Nobody.", "faint")]]
        if rows != self._shown:
            self.show(lines(rows), layout=len(rows) != len(self._shown))
            self._shown = rows

    def on_resize(self) -> None:
        if self._place:
            self.show_people(self._place)

    def _doing(self, person: Person) -> str:
        room, deed = self._lately.get(person["id"], ("", ""))
        return "" if person["away"] else person["busy"] or (deed if room == person["room"] else "")

    def _row(self, person: Person, doing: str, *, everywhere: bool) -> list[Span]:
        states = {
            "thinking…": person["thinking"] and not everywhere,
            "steered": person["steered"],
            "you": person["you"],
            "offline": person["away"],
        }
        state = next((word for word, holds in states.items() if holds), "")
        width = max(self.size.width - 3, 8)
        spare = max(width - cell_len(person["name"]) - 2, width // 2)
        room = shorten(person["room"].removeprefix("The "), spare) if everywhere else ""
        spare -= cell_len(room) + 3 * bool(room)
        aside = state or " · ".join(filter(None, [shorten(doing, spare) if spare > 10 else "", room]))
        name = shorten(person["name"], width - cell_len(aside) - bool(aside))
        mark = "◌ " if person["thinking"] else "○ " if person["away"] else "● "
        return [
            Span(mark, speaker(person["id"])),
            name_span(name, person["id"])._replace(weight=""),
            Span(" " * (width - cell_len(name) - cell_len(aside))),
            Span(aside, "faint", "italic" if states["thinking…"] else ""),
        ]


class StatusLine(Widget):
    """Memory, model and queue, with the clock at the right. A long fault takes further rows."""

    def __init__(self) -> None:
        super().__init__()
        self._parts, self._pace = Static(markup=False, id="parts"), Static(markup=False, id="pace")
        self._shown: dict[Static, list[Span]] = {}
        self._status: Status | None = None
        self._options: Sequence[Span] = ()

    def compose(self) -> ComposeResult:
        yield from (self._parts, self._pace)

    def show(self, status: Status) -> None:
        self._status = status
        self._draw()

    def offer(self, options: Sequence[str], chosen: int | None = None) -> None:
        """Shows what Tab could complete in place of the parts, until called with none."""
        first = max((chosen or 0) - 3, 0)
        self._options = [
            Span(printable(option), *(("lamp", "bold") if at == chosen else ("soft", "")))
            for at, option in enumerate(options)
        ][first:]
        self._draw()

    def _draw(self) -> None:
        if (status := self._status) is None:
            return
        order = dict.fromkeys((*_PART_ORDER, *status["parts"]))
        entries = [status["parts"][part] for part in order if part in status["parts"]]
        parts = [Span(entry["text"], _LEVEL_INKS.get(entry["level"], "soft")) for entry in entries]
        pace = [Span("paused", "lamp", "bold")] if status["paused"] else []
        pace += [Span(f"×{status['speed']:g}", "lamp")] if status["speed"] != 1 else []
        pace += [Span(status["clock"][11:16], "soft")]
        left = _joined(self._options, Span("  ")) or _joined(parts, _DOT)
        for label, spans in ((self._parts, left), (self._pace, _joined(pace, Span("  ")))):
            before, text = self._shown.get(label, []), content(spans)
            if before != spans:
                self._shown[label] = spans
                label.update(text, layout=text.cell_length != content(before).cell_length)
