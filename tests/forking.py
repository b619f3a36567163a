"""Plays a seeded run, whole or in parts, and keeps all that could tell two such runs apart."""

import shutil

from miniworld.minds.prompt import as_text
from miniworld.storage.past.state import fingerprint
from tests.support import open_world


async def played(vault, turns, backend=None, meanwhile=None, **settings):
    """Give each turn with its prompts and replies, and then the state of the world."""
    async with open_world(vault, **settings) as stage:
        if backend:
            await stage.runtime.shoggoth.reconnect([backend])
        await stage.runtime.shoggoth.warm_up()
        story = []
        async for record in stage.runtime.residents.turns(count=turns):
            calls = [(as_text(each.prompt.request), each.reply.text) for each in record.attempts]
            story.append(
                (record.at, record.actor, record.command, record.reason, record.output, record.error, calls)
            )
            if meanwhile:
                await meanwhile(stage)
        assert "run" not in stage.hub.status, stage.hub.status["run"]
        memories = {owner: [*held] for owner, held in stage.world.recent.items() if held}
        return story, (stage.world.clock, fingerprint(stage.world), memories)


def forked(vault, folder):
    return shutil.copytree(vault, folder, ignore=shutil.ignore_patterns("cache", "logs"))
