from contextlib import AsyncExitStack

import pytest

from tests.support import open_world, write_files

BASE = {
    "world.md": "---\nformat: 1\nstart: Hall\nplayer: Ann\n---\n",
    "rooms/Hall.md": "---\nexits:\n  north: Yard\n---\nA hall.",
    "rooms/Yard.md": "---\nexits:\n  south: Hall\n---\nA yard.",
    "characters/Ann.md": "---\nlocation: Hall\n---\nA wizard.",
    "characters/Bob.md": "---\nlocation: Hall\nmind: player\nrole: builder\n---\nA builder.",
    "characters/Cy.md": "---\nlocation: Hall\n---\nAn agent.",
}


@pytest.fixture
async def build(tmp_path):
    """Opens two rooms, a wizard, a builder and an agent, with these files laid over them."""
    async with AsyncExitStack() as stack:

        async def opened(files):
            write_files(tmp_path, {**BASE, **files})
            return await stack.enter_async_context(open_world(tmp_path, seed=1))

        yield opened
