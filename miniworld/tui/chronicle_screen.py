"""The chronicle: the day's stories, with the events behind the sentence under the cursor."""

from collections.abc import Iterator

from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, VerticalScroll
from textual.content import Content
from textual.widgets import Static

from miniworld.chronicle.forms import plain
from miniworld.chronicle.shapes import MOST_STORIES, Account, Person, Sentence, Story
from miniworld.errors import UserError
from miniworld.sessions.protocol import SessionLike
from miniworld.sessions.views.chronicle import chronicle_view
from miniworld.tui.key_bar import KeyBar
from miniworld.tui.panels import Sheet
from miniworld.tui.side_screen import SideScreen
from miniworld.tui.spans import Span, content, lines
from miniworld.tui.themes import speaker
from miniworld.world.fields import CHARACTER

_BEHIND = "Behind this sentence"


def _sentences(story: Story) -> list[Sentence]:
    return [story["title"], *story["sentences"]]


def _sentence(sentence: Sentence, link: str, *, is_title: bool, is_chosen: bool) -> Content:
    spans = []
    for part in sentence["parts"]:
        ink = speaker(part["id"]) if part.get("type") == CHARACTER else "ink"
        spans.append(Span(part["text"], "lamp" if is_title else ink, "bold" * is_title, link))
    return content(spans).stylize("on $chosen underline") if is_chosen else content(spans)


def _story(story: Story, place: int, chosen: int | None, *, dated: bool) -> Content:
    title, *rest = (
        _sentence(sentence, f"{place} {index}", is_title=not index, is_chosen=index == chosen)
        for index, sentence in enumerate(_sentences(story))
    )
    hours = content([Span(f"  {plain.hours_of(story, dated=dated)}\n", "faint")])
    return title + hours + Content(" ").join(rest)


def _sources(sentence: Sentence) -> Content:
    rows = [
        [Span(f"{each['at'][11:]} ", "faint"), Span(f"{each['room']}  ", "way"), Span(each["text"], "soft")]
        for each in sentence["events"]
    ]
    if sentence["more"]:
        rows.insert(-1, [Span(f"… {sentence['more']:,} more", "faint")])
    return lines(rows)


def _name(person: Person, width: int = 0) -> Span:
    return Span(person["name"].ljust(width), speaker(person["id"]))


def _drawings(account: Account) -> Iterator[list[Span]]:
    yield [Span("Who likes whom", "lamp", "bold"), Span("  now, from -10 to +10", "faint")]
    width = max((len(each["who"]["name"]) for each in account["regards"]), default=0)
    for is_first, arrow, felt in plain.by_feeling(account["regards"]):
        ink = "good" if arrow == plain.LIKES else "bad"
        row = [_name(felt[0]["who"], width) if is_first else Span(" " * width), Span(f" {arrow} ", ink)]
        yield row + [
            span for each in felt for span in (_name(each["whom"]), Span(f" {each['regard']:+}  ", ink))
        ]
    if not account["regards"]:
        yield [Span("Feelings are private, and are known only as they stand today.", "soft")]
    yield from ([], [Span("Who told whom", "lamp", "bold")])
    for rumour in account["rumours"]:
        yield [Span(f"“{rumour['words']}”", "ink", "italic")]
        for branch, hearer in plain.branches(rumour):
            yield [Span(branch, "faint"), _name(hearer), Span(f" {hearer['at'][11:16]}", "faint")]
        yield []
    if not account["rumours"]:
        yield [Span("Nobody has been heard to pass anything on.", "soft")]


class ChronicleScreen(SideScreen):
    """It is fetched only when asked, so that the page does not shift while it is being read."""

    AUTO_FOCUS = ""
    BINDINGS = [
        Binding("down", "move(1)", "Sentence", key_display="↑↓"),
        Binding("up", "move(-1)", show=False),
        Binding("pagedown", "skip(1)", show=False),
        Binding("pageup", "skip(-1)", show=False),
        Binding("right", "day(1)", "Day", key_display="←→"),
        Binding("left", "day(-1)", show=False),
        Binding("shift+down", "scroll_sources(3)", show=False),
        Binding("shift+up", "scroll_sources(-3)", show=False),
        Binding("p", "people", "People"),
        Binding("m", "more", "More"),
        Binding("r", "retell", "Retell"),
        Binding("w", "write", "Write note"),
        Binding("f9", "dismiss", show=False),
    ]

    def __init__(self, session: SessionLike, *, wizard: bool) -> None:
        super().__init__(session)
        self._is_wizard = wizard
        self._account: Account | None = None
        self._span, self._most = "", 0
        self._story = self._sentence = 0
        self._tales = VerticalScroll(id="tales", can_focus=False)
        self._sources, self._people = Sheet(id="sources"), Sheet(id="drawings")
        self._tales.border_title, self._sources.border_title = "Reading the journal…", _BEHIND

    def compose(self) -> ComposeResult:
        yield Container(self._tales, self._sources, self._people, id="annals")
        yield KeyBar()

    @property
    def _stories(self) -> list[Story]:
        return self._account["stories"] if self._account else []

    async def fetch(self) -> None:
        account = self._account = await chronicle_view.fetch(self.session, span=self._span, most=self._most)
        self._story, self._sentence = min(self._story, max(len(account["stories"]) - 1, 0)), 0
        self._tales.border_title = self._people.border_title = content(
            [Span(account["title"], "lamp", "bold")]
        )
        self._tales.border_subtitle = Content(plain.lesser(account))
        await self._tales.remove_children()
        await self._tales.mount_all(Static(markup=False) for _ in range(len(account["stories"]) or 1))
        self._tales.query(Static).first().update(content([Span(account["remark"], "soft")]))
        self._people.show(lines(_drawings(account)))
        self._sources.show(Content(""))
        self._draw()

    def _draw(self) -> None:
        if not (self._account and self._stories):
            return
        dated = plain.is_dated(self._account)
        for place, (story, widget) in enumerate(zip(self._stories, self._tales.query(Static), strict=False)):
            widget.update(_story(story, place, self._sentence if place == self._story else None, dated=dated))
            if place == self._story:
                self.call_after_refresh(widget.scroll_visible, animate=False)
        self._beside(_BEHIND, _sources(_sentences(self._stories[self._story])[self._sentence]))

    def _beside(self, title: str, text: Content) -> None:
        self._sources.border_title = title
        self._sources.show(text)
        self._sources.scroll_home(animate=False)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "write" or self._is_wizard

    def action_move(self, step: int) -> None:
        if self.has_class("-people"):
            self._people.scroll_relative(y=step, animate=False)
            return
        places = [
            (at, index) for at, story in enumerate(self._stories) for index in range(len(_sentences(story)))
        ]
        if places:
            now = places.index((self._story, self._sentence))
            self._story, self._sentence = places[min(max(now + step, 0), len(places) - 1)]
            self._draw()

    def action_skip(self, step: int) -> None:
        if self.has_class("-people"):
            self._people.scroll_relative(y=step * self._people.size.height, animate=False)
        elif 0 <= self._story + step < len(self._stories):
            self._story, self._sentence = self._story + step, 0
            self._draw()

    def on_click(self, event: events.Click) -> None:
        if link := event.style.meta.get("link"):
            self._story, self._sentence = map(int, link.split())
            self._draw()

    def action_scroll_sources(self, rows: int) -> None:
        self._sources.scroll_relative(y=rows, animate=False)

    def action_people(self) -> None:
        self.toggle_class("-people")

    def action_day(self, step: int) -> None:
        """After the last day come all the days together."""
        if account := self._account:
            spans = [*account["days"], "all"]
            now = spans.index(account["span"]) if account["span"] in spans else len(spans) - 1
            self._span, self._story = spans[min(max(now + step, 0), len(spans) - 1)], 0
            self.stale.set()

    def action_more(self) -> None:
        self._most = MOST_STORIES
        self.stale.set()

    def action_retell(self) -> None:
        if self._stories:
            self._ask("Retelling", f"chronicle retell {self._story + 1}")

    def action_write(self) -> None:
        if self._account:
            self._ask("Note", f"chronicle write {self._account['span']}")

    @work(group="asking", exclusive=True)
    async def _ask(self, title: str, line: str) -> None:
        self.remove_class("-people")
        self._beside(title, content([Span("One moment…", "faint")]))
        try:
            reply = await self.session.send(line)
            said = Span(reply.output, "ink" if reply.ok else "bad")
        except UserError as error:
            said = Span(str(error), "bad")
        self._beside(title, content([said]))
