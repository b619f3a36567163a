from contextlib import AsyncExitStack

import pytest

from miniworld.bundled import bundled_kits
from miniworld.kits import copy_kits, with_needs
from tests.support import open_world, write_files

VILLAGE = {
    "world.md": "---\nformat: 1\nstart: Square\nplayer: Pat\nclock: 1900-05-01T09:00:00\n---\n",
    "rooms/Square.md": "---\nexits: {north: Mill}\n---\nA square.",
    "rooms/Mill.md": "---\nexits: {south: Square}\n---\nA mill.",
    "characters/Pat.md": "---\nlocation: Square\n---\n",
}


@pytest.fixture
async def village(tmp_path):
    """Opens two rooms and a player, with these kits and these files."""
    async with AsyncExitStack() as stack:

        async def opened(kits, files):
            copy_kits(write_files(tmp_path, VILLAGE | files), with_needs(bundled_kits(), kits.split()))
            return await stack.enter_async_context(open_world(tmp_path, llm="off", embedder="off"))

        yield opened
