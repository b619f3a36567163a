"""The world's own commands, in the command palette."""

from functools import partial
from typing import TYPE_CHECKING, cast

from textual.command import Hit, Hits, Provider

from miniworld.errors import UserError
from miniworld.sessions.views.completion import Synopsis, commands_view
from miniworld.tui.spans import Span, lines

if TYPE_CHECKING:
    from miniworld.tui.app import MiniworldApp


class WorldCommands(Provider):
    """Choosing one begins a line with it, and never runs it unseen."""

    _commands: list[Synopsis]

    async def startup(self) -> None:
        try:
            self._commands = (await commands_view.fetch(cast("MiniworldApp", self.app).session))["commands"]
        except UserError:
            self._commands = []

    async def search(self, query: str) -> Hits:
        matcher, app = self.matcher(query), cast("MiniworldApp", self.app)
        for command in self._commands:
            name, summary = command["name"], command["summary"]
            if score := matcher.match(name) or 0.1 * (query.casefold() in summary.casefold()):
                # An object's verb is a builder's text, and the palette would read `help` as markup.
                shown = lines(
                    [
                        [Span(name, weight="bold"), Span(f" {command['usage']}", "soft")],
                        [Span(summary, "faint")],
                    ]
                )
                yield Hit(score, shown, partial(app.type_in, f"{name} "), text=name)
