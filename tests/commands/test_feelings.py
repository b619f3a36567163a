import pytest

from miniworld.storage.markdown.memories import format_memory, parse_memories
from miniworld.world.components.memory import Memories
from miniworld.world.events import Memory
from miniworld.world.regard import feeling_facts, regard
from tests.fakes.understanding import Told, reading


async def test_passing_a_thing_back_and_forth_earns_nothing_more(hamlet):
    await hamlet.do("@create Kite")
    for _ in range(4):
        await hamlet.do("give Kite to Ada")
        await hamlet.do("give Kite to Vi", by="Ada")
    assert regard(hamlet["Ada"], hamlet["Vi"]) == 2


async def test_getting_ones_own_coins_back_is_no_gift(hamlet):
    for line in ("@create Coin", "@set Coin.count -> 9", "give Coin to Ada", "east"):
        await hamlet.do(line)
    await hamlet.do("east", by="Ada")
    for amount in (1, 2, 3):
        await hamlet.do(f"give {amount} Coin to Tom", by="Ada")
        await hamlet.do("give Coin to Ada", by="Tom")
    assert regard(hamlet["Ada"], hamlet["Tom"]) == 0
    assert regard(hamlet["Tom"], hamlet["Ada"]) == 2


async def test_gifts_count_for_less_and_less(hamlet, file_of):
    values = []
    for name in ("Kite", "Bell", "Drum", "Flute", "Harp"):
        await hamlet.do(f"@create {name}")
        await hamlet.do(f"give {name} to Ada")
        values.append(regard(hamlet["Ada"], hamlet["Vi"]))
    assert values == [2, 3, 4, 4, 4]
    assert (await file_of("Ada")).count("(gift::") == 3


async def steal_the_shuttle(hamlet):
    for line in ("east", "@create Shuttle", "@set Shuttle.belongs_to -> Una", "drop Shuttle", "take Shuttle"):
        await hamlet.do(line)


async def test_a_theft_outweighs_what_was_written_and_leaves_it_in_the_file(hamlet, add_to, file_of):
    await add_to("Una", "## Relationships\n- [[Vi]]: You are fond of Vi.\n")
    await steal_the_shuttle(hamlet)
    assert [regard(hamlet[name], hamlet["Vi"]) for name in ("Una", "Tom", "Ada")] == [-1, -2, 0]
    assert (await file_of("Una")).endswith(
        "- [[Vi]]: You are fond of Vi.\n  - 2026-06-05: Vi took your Shuttle without asking. (theft:: -4)\n"
    )
    assert feeling_facts(hamlet["Tom"], hamlet["Vi"])[0] == (
        "Tom is annoyed with Vi, because Vi took Una's Shuttle without asking."
    )
    assert [Memories(hamlet[name]).recent[-1].valence for name in ("Una", "Tom", "Vi")] == [-3, -2, 0]


async def test_giving_it_back_mends_a_little_and_is_no_gift(hamlet):
    await steal_the_shuttle(hamlet)
    await hamlet.do("give Shuttle to Una")
    assert [regard(hamlet[name], hamlet["Vi"]) for name in ("Una", "Tom")] == [-3, -1]


@pytest.mark.parametrize(
    ("line", "value"),
    [
        ("  - She saved my life. (rescue:: 6)", 6),
        ("  - 2026-01-01: Lied. (lie:: −5)", -5),
        ("  - (x:: 99)", 10),
    ],
)
async def test_a_builder_can_write_deeds_too(hamlet, add_to, line, value):
    await add_to("Tom", f"## Relationships\n- Una: a weaver.\n{line}\n")
    assert regard(hamlet["Tom"], hamlet["Una"]) == value


async def test_a_rule_can_ask_for_regard(hamlet, add_to):
    rule = (
        '- When someone types "hug"\n  - Require regard(it, actor) is at least 2: Not yet.\n  - Tell: Oof.\n'
    )
    await add_to("Ada", f"## Rules\n{rule}")
    assert "Not yet." in await hamlet.refused("hug")
    await hamlet.play("> @create Kite\n> give Kite to Ada\n> hug\nOof.")


def test_valence_is_kept_in_memory_files_and_is_optional():
    memory = Memory(7, 60.0, "Vi insulted you.", "felt", 3, valence=-2)
    text = format_memory(memory) + "- I was born at sea. (valence:: 3)\n- Salt. (valence:: high)\n"
    first, second, third = parse_memories(text, "1970-01-01.md").memories
    assert (first.valence, second.valence, third.valence) == (-2, 3, 0)
    assert (second.text, third.text) == ("I was born at sea.", "Salt. (valence:: high)")


async def test_insults_lower_regard_and_an_apology_mends_a_little(play):
    tones = {"Sorry.": "apology", "You oaf.": "insult", "Fine work.": "compliment"}
    async with play() as stage:
        stage.residents.taker.means.understanding = Told(
            {line: reading(tone) for line, tone in tones.items()}
        )
        values = []
        for line in ("Sorry.", "You oaf.", "You oaf.", "Sorry.", "Sorry.", "Fine work.", "Fine work."):
            await stage.do(f"talk to Ada {line}")
            await stage.residents.step(stage["Ada"])
            values.append(regard(stage["Ada"], stage["Pat"]))
        assert values == [0, -2, -4, -3, -3, -2, -2]
        assert regard(stage["Bo"], stage["Pat"]) == 0
        assert "Pat insulted Ada. Have Ada scold Pat" in stage.model.requests[1].messages[-1].content
