"""With an embedder loaded, a line that matches nothing is offered the nearest move."""

import asyncio

import pytest

from miniworld.sessions import suggesting
from tests.support import open_world


async def test_the_nearest_move_is_offered_and_yes_takes_it(house, monkeypatch):
    meanings = house.runtime.residents.taker.means.meanings
    assert "Did you mean" not in await house.refused("purloin crockery")

    async def likeness(line, others):
        return [0.9 * ((line, other) == ("purloin crockery", "pick up the Cup")) for other in others]

    monkeypatch.setattr(meanings, "_loaded", object)
    monkeypatch.setattr(meanings, "likeness", likeness)
    assert "Did you mean" not in await house.refused("qwzx")
    await house.play("> purloin crockery\n! Did you mean `take Cup`?\n> yes\nYou take the Cup.")


@pytest.mark.real_model
async def test_a_real_embedder_finds_the_verb(starter, monkeypatch):
    monkeypatch.delenv("MINIWORLD_EMBEDDER")
    monkeypatch.setattr(suggesting, "_MOST_SECONDS", 60)
    async with open_world(starter) as stage:
        await stage.play("> west\n> recall kitchen")
        async with asyncio.timeout(120):
            while not stage.runtime.residents.taker.means.meanings.is_ready:
                await asyncio.sleep(0.1)
        assert "Did you mean `make tea`?" in await stage.refused("steep some tea")
        assert "Did you mean" not in await stage.refused("qwer tyu")
