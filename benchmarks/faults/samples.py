"""A killed world to damage, and a way to open what has been made of it. The fuzzers start from it."""

import asyncio
import os
import tempfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest.mock import patch

from benchmarks.faults.disk import lay_out, photograph
from benchmarks.faults.sessions import FIRST_WORLD, Host

SAVED = ["say Early", "note Tea -> Green", "snapshot calm"]
UNSAVED = ["say One", "@dig Well", "@exit down to Well", "say Two", "@rename Bo -> Boaz", "say Three"]


async def at_once(work, *arguments):
    return work(*arguments)


@contextmanager
def laid_out(image):
    """Give a folder that holds the image, on which nothing waits for a disk or a thread."""
    memory = Path("/dev/shm")
    with (
        tempfile.TemporaryDirectory(dir=memory if memory.is_dir() else None) as scratch,
        patch.object(os, "fsync", lambda descriptor: None),
        patch.object(asyncio, "to_thread", at_once),
    ):
        lay_out(image, root := Path(scratch, "world"))
        yield root


async def play(root, lines, *, close=True):
    """Give the host and its replies. Only opening and closing may raise, and only UserError."""
    host = await Host(root).start()
    try:
        player = host.world.player
        replies = [await host.keeper.perform(player.id if player else 0, line) for line in lines]
        for reply in replies:
            assert "Miniworld itself failed" not in reply.output, reply.output
        if close:
            await host.vault.stop()
        return host, replies
    finally:
        host.store.release()


@cache
def killed():
    """The image of a world that was killed with `UNSAVED` in its journal alone."""
    with laid_out(FIRST_WORLD) as root:
        asyncio.run(play(root, SAVED + UNSAVED, close=False))
        return photograph(root)
