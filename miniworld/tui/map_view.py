"""A drawn map, centred on one room."""

from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip
from textual.widget import Widget

from miniworld.commands.maps.drawing import TINY, Drawing, Ink, Scale
from miniworld.sessions.views.maps import Chart
from miniworld.tui.themes import speaker


class MapView(Widget):
    """It draws at the first of its scales at which three rooms fit abreast and in a column."""

    ALLOW_SELECT = False

    def __init__(self, *scales: Scale) -> None:
        super().__init__()
        self._scales = scales
        self._shown: tuple[Chart, int | None] | None = None
        self._here: int | None = None
        self._marked: int | None = None
        self._drawing = Drawing([], scales[0])
        self._bounds = self._drawing.bounds()

    @property
    def cells(self) -> dict[int, tuple[int, int]]:
        return self._drawing.cells

    @property
    def least_rows(self) -> int:
        """The rows that it would take at its smallest scale, with one on each side for unexplored exits."""
        ys, scale = [y for _, y in self.cells.values()], self._scales[-1]
        return (max(ys) - min(ys) + 1) * (scale.height + scale.down) + 1 if ys else 0

    def show(self, survey: Chart, marked: int | None = None) -> None:
        """Draws the `map` view, with a heavy wall round the marked room."""
        if self._shown == (survey, marked):
            return
        self._shown = (survey, marked)
        self._here = survey["here"]
        self._marked = self._here if marked is None else marked
        self._draw(survey)

    def on_resize(self) -> None:
        if self._shown and self._fitting_scale() != self._drawing.scale:
            self._draw(self._shown[0])

    def _fitting_scale(self) -> Scale:
        columns, rows = self.size
        for scale in self._scales:
            if 3 * scale.width + 2 * scale.across <= columns and 3 * scale.height + 2 * scale.down <= rows:
                return scale
        return self._scales[-1]

    def _draw(self, survey: Chart) -> None:
        self._drawing = Drawing(survey["rooms"], self._fitting_scale(), marked=self._marked)
        self._bounds = self._drawing.bounds()
        self.refresh()

    def _window(self) -> tuple[int, int]:
        """The top left corner. Whatever fits is centred; otherwise the marked room is kept in sight."""
        left, top, width, height = self._bounds
        marked = self._marked if self._marked in self.cells else next(iter(self.cells), None)
        x, y = (0, 0) if marked is None else self._drawing.centre_of(marked)

        def edge(start: int, length: int, focus: int, room: int) -> int:
            if length <= room:
                return start - (room - length) // 2
            return min(max(focus - room // 2, start), start + length - room)

        return edge(left, width, x, self.size.width), edge(top, height, y, self.size.height)

    def _style(self, ink: Ink) -> Style:
        marked, here = ink.room == self._marked, ink.room == self._here
        colours = {
            "wall": "lamp" if marked else "faint" if here else "rule",
            "name": "lamp" if marked or here else "soft",
            "person": speaker(ink.person),
            "label": "way",
        }
        colour = self.app.theme_variables[colours.get(ink.part, "faint")]
        meta = {"room": ink.room} if ink.room is not None else None
        is_tile = ink.room is not None and self._drawing.scale is TINY
        shade = self.app.theme_variables["chosen" if marked else "raised"] if is_tile else None
        return Style(color=colour, bgcolor=shade, bold=ink.part == "name" and (marked or here), meta=meta)

    def render_line(self, y: int) -> Strip:
        left, top = self._window()
        runs = self._drawing.row(top + y, left, self.size.width)
        base = self.rich_style
        return Strip([Segment(text, base + self._style(ink)) for text, ink in runs], self.size.width)
