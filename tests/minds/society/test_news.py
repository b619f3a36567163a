import random

import pytest

from miniworld.minds.society.news import news_of
from tests.hamlet import turn_of, wait_until
from tests.support import open_world


async def to_tell(stage, name):
    return [(urge.to.name, urge.text) for urge in (await turn_of(stage, name)).urges if urge.to]


@pytest.mark.parametrize(
    ("told", "news"),
    [
        ("Ada, my sister is called Rosalind.", "Vi's sister is called Rosalind."),
        ("Hello Ada! I have sold the mill. How are you?", "Vi has sold the mill."),
        (
            "Did you hear that there's a party in the Cafe at five? Bring a hat.",
            "There's a party in the Cafe at five.",
        ),
        ("Lovely weather. There is a party in the Cafe at five.", "There is a party in the Cafe at five."),
        (
            "I am having a party. It is in the Cafe at five.",
            "Vi is having a party. It is in the Cafe at five.",
        ),
    ],
)
async def test_what_a_person_says_is_carried_to_those_who_were_not_there(hamlet, told, news):
    await hamlet.do(f"say {told}")
    assert await to_tell(hamlet, "Ada") == []
    await hamlet.do("east", by="Ada")
    assert await to_tell(hamlet, "Ada") == [("Tom", news)]


@pytest.mark.parametrize(
    "line",
    [
        "say Hello Ada, how are you?",
        "whisper Ada There is a party in the Cafe at five.",
        "say I have sold the mill. Don't tell anyone.",
        "emote has sold the mill.",
        "say Hello. | There is a party in the Cafe at five.",
    ],
)
async def test_what_is_not_passed_on(hamlet, line):
    await hamlet.do(line)
    await hamlet.do("east", by="Ada")
    assert await to_tell(hamlet, "Ada") == []


async def test_small_talk_among_residents_is_not_news(hamlet):
    await hamlet.do("talk to Una The wind is getting up, and my knee aches.", by="Tom")
    await hamlet.do("west", by="Una")
    assert await to_tell(hamlet, "Una") == []


async def test_telling_counts_only_if_it_carries_the_news_and_then_for_all_present(hamlet_folder):
    async with open_world(hamlet_folder) as hamlet:
        await hamlet.do("say There is a party in the Cafe at five.")
        await hamlet.do("east", by="Ada")
        await hamlet.do("talk to Tom There is a party!", by="Ada")
        assert await to_tell(hamlet, "Ada")
        await hamlet.do("talk to Tom Come to the café at 5 pm.", by="Ada")
        assert await to_tell(hamlet, "Ada") == await to_tell(hamlet, "Una") == []
    async with open_world(hamlet_folder) as hamlet:
        assert await to_tell(hamlet, "Ada") == []
        # Una has no way to know that Vi is where it came from.
        await hamlet.do("west", by="Una")
        assert [name for name, _ in await to_tell(hamlet, "Una")] == ["Vi"]


async def test_nobody_harps(hamlet):
    await hamlet.do("say There is a party in the Cafe at five.")
    await hamlet.do("east", by="Ada")
    await hamlet.do("east", by="Una")
    for _ in range(4):
        assert await to_tell(hamlet, "Ada")
        await hamlet.do("talk to Tom Nice hat.", by="Ada")
    assert await to_tell(hamlet, "Ada") == []


async def test_an_invitation_ages_but_a_persons_news_keeps(hamlet):
    await hamlet.do("say Ada, I am moving to Spain.")
    await hamlet.do("say There is a party in the Cafe tomorrow at five.")
    await hamlet.do("east", by="Ada")
    wait_until(hamlet, "2026-06-06 10:00")
    assert await to_tell(hamlet, "Ada") == [("Tom", "There is a party in the Cafe today at five.")]
    wait_until(hamlet, "2026-07-06 10:00")
    assert await to_tell(hamlet, "Ada") == [("Tom", "Vi is moving to Spain.")]


async def test_the_aids_can_be_switched_off(hamlet_folder):
    settings = "settings: {sharing: off, goals: off}\nclock:"
    (hamlet_folder / "world.md").write_text(
        (hamlet_folder / "world.md").read_text().replace("clock:", settings)
    )
    async with open_world(hamlet_folder) as hamlet:
        await hamlet.do("say There is a party in the Cafe in two minutes.")
        await hamlet.do("east", by="Ada")
        turn = await turn_of(hamlet, "Ada", small=False)
        assert not turn.urges and not turn.knowledge


async def test_someone_with_news_looks_for_a_listener_but_does_not_walk_out_on_a_person(hamlet):
    async def errands():
        return [urge.line for urge in (await turn_of(hamlet, "Ada")).urges if urge.line]

    await hamlet.do("say Ada, I have sold my mill to the Duke.")
    assert await errands() == []
    await hamlet.do("@teleport Cafe")
    assert await errands() == ["go The Lane"]


async def test_the_running_tally_is_what_reading_every_memory_again_would_give(hamlet):
    dice, world, ada = random.Random(1), hamlet.world, hamlet["Ada"]
    lines = (
        "There is a party in the Cafe at five.",
        "The party in the Cafe is cancelled.",
        "I have sold the mill.",
        "Rosalind found 12 coins in Bergen.",
        "Hello.",
    )
    world.keep_recent(6)
    found = 0
    for _ in range(60):
        await hamlet.do(f"say {dice.choice(lines)}", by=dice.choice((None, "Ada")))
        hamlet.runtime.keeper.pass_time(dice.choice((0, 0, 0, 3600)))
        running, tallies = news_of(ada), world.caches.pop("news")
        assert running == news_of(ada)
        world.caches["news"], found = tallies, found + len(running)
    assert found > 20
