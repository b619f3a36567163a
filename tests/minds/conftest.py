import asyncio
from contextlib import asynccontextmanager

import pytest

from tests.fakes import ScriptedModel
from tests.support import open_world, write_files

VILLAGE = {
    "world.md": "---\nformat: 1\nstart: Yard\nplayer: Pat\nsettings: {recall: off, dreaming: off}\n---\n",
    "rooms/Yard.md": "---\nexits: {north: Lane, east: Shed}\n---\nHens scratch around a pump.",
    "rooms/Shed.md": "---\nexits: {west: Yard}\n---\nRakes hang in a row.",
    "rooms/Lane.md": "---\nexits: {south: Yard, north: Ford}\n---\nNettles crowd the ruts.",
    "rooms/Ford.md": "---\nexits: {south: Lane, north: Mill}\n---\nBrown water runs over stones.",
    "rooms/Mill.md": "---\nexits: {south: Ford}\n---\nThe wheel is still.",
    "characters/Pat.md": "---\nlocation: Yard\n---\nA visitor.",
    "characters/Ada.md": """
        ---
        location: Yard
        think_interval: 8
        talkativeness: 0.8
        ---
        A smith.

        ## Profile
        You are Ada, the smith. You want a better anvil. You secretly melted the church bell.
        """,
    "characters/Bo.md": "---\nlocation: Yard\nthink_interval: 8\ntalkativeness: 0.1\n---\nYou keep hens.",
}


@pytest.fixture
def village(tmp_path):
    return write_files(tmp_path / "village", VILLAGE)


@pytest.fixture
def play(village):
    """Opens the village on a scripted model: `async with play("a reply") as stage`."""

    @asynccontextmanager
    async def opened(*replies, live=False, seed=1, settings=None, config=None, **abilities):
        if settings:
            world = village / "world.md"
            world.write_text(world.read_text().replace("settings: {", f"settings: {{{settings}, "))
        async with open_world(village, live=live, seed=seed, **(config or {})) as stage:
            stage.model, stage.residents = ScriptedModel(*replies, **abilities), stage.runtime.residents
            await stage.runtime.shoggoth.reconnect([stage.model])
            await stage.runtime.shoggoth.warm_up()
            stage.records = []
            stage.residents.observers.append(stage.records.append)

            async def take(count):
                taken = []
                async for record in stage.residents.turns():
                    taken.append(record)
                    if len(taken) == count:
                        break
                return taken

            stage.take = take
            yield stage

    return opened


@pytest.fixture
def until():
    async def wait(condition):
        async with asyncio.timeout(60):
            while not condition():
                await asyncio.sleep(0.005)

    return wait
