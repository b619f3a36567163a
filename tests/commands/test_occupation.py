"""The room shows what someone is busy with, and no more than an onlooker could tell."""

from miniworld.world.components.memory import Memories
from tests.support import open_world


async def test_a_look_shows_the_last_deed_until_it_is_stale(starter):
    async with open_world(starter, llm="off", embedder="off") as stage:
        await stage.play("""
            > @teleport Eliza -> The Kitchen
            Eliza> make tea | to poison Moss
            > west
            Eliza is here.
            Eliza is making tea.
            > who
            in The Kitchen, making tea
            Eliza> talk to Traveler -> Sugar?
            > look
            Eliza is talking to you.
        """)
        assert "poison" not in await stage.do("look")
        stage.runtime.keeper.pass_time(120)
        assert "Eliza is talking" not in await stage.do("look")


async def test_what_nobody_could_see_is_not_shown(starter):
    async with open_world(starter, llm="off", embedder="off") as stage:
        await stage.do("pick a pear", "Eliza")
        assert "shaking" not in await stage.do("who")
        assert "Eliza is shaking the Pear Tree." in await stage.do("north")
        await stage.do("@set here dark -> true")
        assert "shaking" not in await stage.do("look")


async def test_a_verb_that_was_seen_is_remembered_as_data(starter):
    async with open_world(starter, llm="off", embedder="off") as stage:
        await stage.do("pick a pear", "Eliza")
    async with open_world(starter, llm="off", embedder="off") as stage:
        act = Memories(stage["Eliza"]).recent[-1].act
        assert (act.phrase, act.thing) == ("shake it", stage["Pear Tree"].id)
