import asyncio
from contextlib import asynccontextmanager

from textual import events

from miniworld.tui.app import MiniworldApp
from miniworld.tui.preferences import Preferences


async def until(happened):
    async with asyncio.timeout(60):
        while not happened():
            await asyncio.sleep(0.005)


class Desk:
    """Somebody at the app."""

    def __init__(self, pilot):
        self.pilot, self.app, self.home = pilot, pilot.app, pilot.app.home
        self.story, self.input = self.home.story, self.home.input

    @property
    def rows(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    def shows(self, text):
        return any(text in row for row in self.rows)

    async def sees(self, *texts):
        try:
            await until(lambda: all(map(self.shows, texts)))
        except TimeoutError:
            raise AssertionError("\n".join([f"Not all of {texts} are in:", *self.rows])) from None

    def press(self, *keys):
        """All at once, as a fast typist's keys arrive over a slow line."""
        for key in keys:
            self.app.post_message(events.Key(key, {"space": " ", "slash": "/"}.get(key)))

    async def type(self, line, *then_sees):
        self.input.put(line)
        self.press("enter")
        await until(lambda: not self.input.value)
        await self.sees(*then_sees)

    def find(self, text):
        """The cell at which text first stands, in a row that has no wide characters before it."""
        return next((row.index(text), y) for y, row in enumerate(self.rows) if text in row)

    async def click(self, text):
        await self.sees(text)
        await self.pilot.click(offset=self.find(text))

    async def go_back(self):
        self.press("escape")
        await self.is_home()

    async def is_home(self):
        await until(lambda: self.app.screen is self.home and self.input.has_focus)


@asynccontextmanager
async def sitting_at(session, size=(100, 30), preferences=None):
    app = MiniworldApp(session, preferences or Preferences(welcomed=True))
    async with app.run_test(size=size) as pilot:
        await until(lambda: app.home.status and (app.home.story.text or not app.home.status["me"]))
        yield Desk(pilot)
