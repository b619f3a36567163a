import pytest

from miniworld.world.regard import warmth
from tests.hamlet import turn_of


@pytest.mark.parametrize(
    ("typed", "feeling"),
    [
        ("- Una: your oldest friend.", 1),
        ("* **[[Una]]** — you resent her", -1),
        ("- una (rival) since school", -1),
        ("### Una\nYou do not trust her.", -1),
        ("You are fond of Una.", 1),
        ("- Una: a weaver.\n- Ada: an enemy.", 0),
        ("- Una: she looks like a kind of heron.", 0),
        ("- Una: a friend.\n  - 2026-06-01: I no longer like her.", -1),
    ],
)
async def test_feelings_are_read_as_people_type_them(hamlet, add_to, typed, feeling):
    await add_to("Tom", f"## Relationships\n{typed}\n")
    assert warmth(hamlet["Tom"], hamlet["Una"]) == feeling


async def test_speaking_to_someone_makes_them_known_once(hamlet, file_of):
    await hamlet.do("talk to Una Good day.", by="Tom")
    await hamlet.do("talk to Una Fine weather.", by="Tom")
    assert (await file_of("Tom")).endswith("## Relationships\n- Una: You first spoke to Una in The Lane.\n")
    assert "Relationships" not in await file_of("Una")


async def test_new_feelings_go_under_what_a_person_wrote(hamlet, add_to, file_of):
    await add_to("Tom", "## Relationships\n- [[Una]]: your friend.\n- Ada: a rival.\n")
    hamlet.heard("Una")
    for number in range(5):
        await hamlet.do(f"@regard Una -> I resent lie number {number}.", by="Tom")
    assert (await file_of("Tom")).split("## Relationships\n")[1].splitlines() == [
        "- [[Una]]: your friend.",
        *(f"  - 2026-06-05: I resent lie number {number}." for number in (2, 3, 4)),
        "- Ada: a rival.",
    ]
    assert warmth(hamlet["Tom"], hamlet["Una"]) == -1
    assert set(hamlet.heard("Una")) == {"Tom pauses in thought."}
    assert "Only Tom and wizards" in await hamlet.refused("relationships Tom", by="Una")


async def test_an_opinion_is_offered_only_after_a_conversation(hamlet):
    def offered():
        return any(move.line == "@regard Una -> " for _, move in hamlet.hub.registry.moves_of(hamlet["Tom"]))

    for _ in range(3):
        assert not offered()
        await hamlet.do("talk to Tom Look at that cloud.", by="Una")
    assert offered()
    await hamlet.do("@regard Una -> I like her.", by="Tom")
    assert not offered()


async def test_a_gift_earns_gratitude(hamlet):
    await hamlet.play("""
        > @create Kite
        > give Kite to Ada
        > relationships Ada
        Vi gave you the Kite. (gift:: +2)
    """)
    assert warmth(hamlet["Ada"], hamlet["Vi"]) == 1


async def test_only_those_present_reach_the_prompt(hamlet, add_to):
    await add_to("Tom", "## Relationships\n- Una: you are wary of her.\n- Ada: a friend.\n")
    turn = await turn_of(hamlet, "Tom")
    assert [item.text for item in turn.knowledge] == ["Una: you are wary of her."]
    assert turn.weights["talk to una"] < 1
