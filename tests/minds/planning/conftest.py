from contextlib import AsyncExitStack

import pytest

from miniworld.world.goals import goals_of
from tests.support import open_world, write_files

HOUSE = {
    "world.md": "---\nformat: 1\nstart: Hall\nplayer: Pat\n---\n",
    "rooms/Hall.md": "---\nexits: {north: Yard}\n---\n",
    "rooms/Yard.md": "---\nexits: {south: Hall, east: Shed}\n---\n",
    "rooms/Shed.md": "---\nexits: {west: Yard}\n---\n",
    "characters/Pat.md": "---\nlocation: Hall\n---\n",
    "characters/Ada.md": "---\nlocation: Hall\n---\n",
}


@pytest.fixture
async def house(tmp_path):
    """Opens three rooms in a row with these files laid over them. Ada has no model."""
    async with AsyncExitStack() as stack:

        async def opened(files):
            stage = await stack.enter_async_context(open_world(write_files(tmp_path, HOUSE | files), seed=1))
            ada = stage["Ada"]

            def wish(condition):
                stage.world.put(ada.id, "goals", f"- [ ] My wish\n  - Done when: {condition}")

            async def work(turns=60):
                """Let Ada go on until she has nothing to do, and give her lines."""
                stage.records = []
                while len(stage.records) < turns:
                    if not (record := await stage.runtime.residents.taker.take(ada, can_think=False)):
                        break
                    stage.records.append(record)
                return [record.command for record in stage.records if record.command]

            stage.wish, stage.work, stage.goal = wish, work, lambda: goals_of(ada)[0]
            return stage

        yield opened
