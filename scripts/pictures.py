"""Makes the pictures in docs/images by playing the bundled worlds with a real model.

python -m scripts.pictures --llm ollama --model smollm2:1.7b

Every word that a resident says in them is the model's. It needs Chromium, `rsvg-convert` and the
Fira Code font.
"""

import argparse
import asyncio
import os
import subprocess
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path

from miniworld.config import Config
from miniworld.gateways.server import Doors, serving
from miniworld.gateways.venue import Venue
from miniworld.tui.app import MiniworldApp
from miniworld.tui.preferences import Preferences
from miniworld.world.components.thinker import Thinker
from tests.gateways import browser
from tests.support import ROOT, Stage, copy_world

SIZE = (120, 40)
# It drops leading spaces, and does not stretch a run of text to its cells, so the font must fit them.
FOR_LIBRSVG = {
    "<svg ": '<svg xml:space="preserve" ',
    "font-size: 20px": "font-size: 19.825px",
}


class Camera:
    def __init__(self, pilot, stage, url, folder):
        self.pilot, self.app, self.url, self.folder = pilot, pilot.app, url, folder
        self.residents = stage.runtime.residents
        # Turns are played one by one, so that a slow machine makes the same story as a fast one.
        self.residents.pause()
        self.stage = stage

    async def type(self, line):
        self.app.home.input.put(line)
        await self.pilot.press("enter")
        await self.pilot.pause(0.3)

    async def play(self, turns, seconds):
        enough = time.monotonic() + seconds
        for _ in range(turns):
            turn = await self.residents.step()
            print(turn and turn.summary()["command"], flush=True)
            if time.monotonic() > enough:
                break

    def hold_still(self):
        """Have the world run again, as it would for a reader, with nobody taking a turn."""
        for agent in self.stage.world.all_with(Thinker):
            self.residents.suspend(agent)
        self.residents.resume()

    async def ask(self, line):
        await self.type(line)
        await self.residents.step(self.stage["Eliza"])

    async def shoot(self, name, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.pilot.pause(1)
        await self.app.home.fetch()
        await self.pilot.pause(0.5)
        picture = self.app.export_screenshot(simplify=True)
        for before, after in FOR_LIBRSVG.items():
            picture = picture.replace(before, after)
        target = self.folder / f"{name}.png"
        subprocess.run(["rsvg-convert", "--output", target], input=picture.encode(), check=True)
        print(target)

    async def shoot_page(self):
        """As a spectator sees it, at a desk and on a phone."""
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile,
            browser.launched(Path(profile)) as address,
        ):
            async with browser.driving(address) as chromium:
                for name, size, scheme in (
                    ("page", browser.DESKTOP, "dark"),
                    ("phone", browser.PHONE, "light"),
                ):
                    tab = await chromium.open(self.url, size, scale=1.5)
                    await tab.prefer(scheme)
                    await tab.click("Just watch")
                    await tab.until("!!document.querySelector('.figure')")
                    (self.folder / f"{name}.png").write_bytes(await tab.picture())


@asynccontextmanager
async def filming(world, arguments, *, watch):
    settings = {name: getattr(arguments, name) for name in ("llm", "model", "host", "seed", "timeout")}
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MINIWORLD_CONFIG_DIR"] = scratch
        async with (
            Venue(copy_world(world, Path(scratch) / world), Config.load(settings)) as venue,
            serving(venue, Doors(port=0, telnet_port=0, spectators=True)) as served,
        ):
            stage = Stage(venue.runtime)
            session = stage.runtime.seat(None, wizard=True) if watch else stage.session()
            app = MiniworldApp(session, Preferences(welcomed=True))
            async with app.run_test(size=SIZE) as pilot:
                yield Camera(pilot, stage, served.url, arguments.out)
                print(app.home.story.text)


async def starter(arguments):
    async with filming("starter", arguments, watch=False) as camera:
        await camera.type("north")
        await camera.ask("say Hello Eliza. What are you working on?")
        await camera.ask("say Eliza, who left the wet footprints in the lobby?")
        camera.hold_still()
        await camera.shoot("home")


async def household(arguments):
    async with filming("household", arguments, watch=True) as camera:
        await camera.type("@reasons on")
        await camera.play(arguments.turns, arguments.seconds)
        camera.hold_still()
        await camera.shoot("watch")
        await camera.shoot_page()
        await camera.shoot("mind", "f2", "right")
        await camera.pilot.press("escape")
        camera.app.action_switch_theme()
        await camera.pilot.resize_terminal(96, 30)
        await camera.shoot("map", "f3", "up")


def main():
    scenes = {"starter": starter, "household": household}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llm", default="embedded")
    parser.add_argument("--model")
    parser.add_argument("--host")
    parser.add_argument("--seed", type=int)
    parser.add_argument("--timeout", type=float, default=900, help="seconds that one model call may take")
    parser.add_argument("--turns", type=int, default=30, help="turns that the household is given")
    parser.add_argument("--seconds", type=float, default=600, help="or this long, if that comes first")
    parser.add_argument("--only", choices=scenes)
    parser.add_argument("--out", type=Path, default=ROOT / "docs" / "images")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name in [arguments.only] if arguments.only else scenes:
        asyncio.run(scenes[name](arguments))


if __name__ == "__main__":
    main()
