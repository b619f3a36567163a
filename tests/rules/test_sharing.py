"""Rules that are lent to many things, and the names, loops and `To` rules that they are written with."""

import pytest

from miniworld.daemons.world_keeper.daemon import standard_registry
from miniworld.rules.checking.mistakes import find_mistakes
from miniworld.rules.values.lists import lots_of
from tests.rules.helpers import poke, thing

RINGING = """
    - For anything with tone
      - At first: Add 1 to tunings
      - When someone types "ring it"
        - Tell: {The(it)} sounds {tone}, tuned {tunings}.
"""


async def test_rules_are_lent_to_whatever_has_the_mark(build):
    files = {
        "items/Chimes.md": thing(RINGING, location=None),
        "items/Bell.md": thing(props="{Tone: 0}"),
        "items/Handbell.md": thing(prototype="Bell", props="{tunings: 0}"),
        "items/Brick.md": thing(props="{tone: false}"),
    }
    await (await build(files)).play("""
        > ring bell
        The Bell sounds 0, tuned 1.
        > ring handbell
        tuned 1.
        > ring brick
        ! no sound
        > @set Brick tone -> flat
        > wait
        > ring brick
        The Brick sounds flat, tuned 1.
    """)


async def test_a_builder_lends_and_teaches_only_what_is_theirs(build):
    own = (
        RINGING
        + "    - For the world: Every turn: Tell: Mine!\n    - To bless {who}: Set who.blessed to true"
    )
    files = {
        "items/Chimes.md": thing(own, owner="Bob", props="{tide: 5}"),
        "items/Bell.md": thing(props="{tone: low}"),
        "items/Gong.md": thing(owner="Bob", props="{tone: high}"),
        "items/Altar.md": poke("Now bless actor"),
        "items/Guide.md": thing("- To gild {who}: Set who.gilded to true", location=None),
        "items/Toy.md": poke("Now gild actor", owner="Bob"),
    }
    await (await build(files)).play("""
        > ring gong
        ~ Mine
        = world.tide is 0
        > ring bell
        ! no sound
        > poke altar
        ! No rule says how to `bless actor`.
        > poke toy
        ! Its owner may not change Ann.
    """)


async def test_a_to_rule_has_names_of_its_own_and_hands_back_an_outcome(build):
    rules = """
        - When someone types "poke it"
          - Let size be 1
          - Now double size + 2
          - Now wave, if any rule says how
          - Tell: {size} and {outcome}
        - To double {number}
          - Let size be number * 2
          - Let outcome be size
          - Stop
    """
    assert await (await build({"items/Toy.md": thing(rules)})).do("poke toy") == "1 and 6"


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("- Repeat 999999 times: Repeat 999999 times: Let x be 1", "more than 1,000 steps"),
        ("- Now spin\n- To spin: Now spin", "more than 12 deep"),
        ("- Set actor.(3) to 1", "cannot name a property"),
        ('- Set actor.("location") to 1', "cannot set the `location`"),
    ],
)
async def test_what_would_not_end_or_would_overreach_is_refused(build, rules, cause):
    stage = await build({"items/Toy.md": thing(f'- When someone types "poke it"\n  {rules}')})
    assert cause in await stage.refused("poke toy")


async def test_a_list_of_goods_reads_alike_however_it_is_typed(build):
    stage = await build(
        {"items/Salt and Pepper.md": thing(), "items/Egg.md": thing(), "items/7 Up.md": thing()}
    )
    for typed in [
        "2 [[Salt and Pepper]], [[Egg]], [[7 Up]]",
        "2x [[items/Salt and Pepper|seasoning]]; egg and 7 Up",
        "２　[[Salt and Pepper]]，1 [eggs](Egg.md), and [[7 Up]],",
        ["2 [[Salt and Pepper]]", ["[[Egg]]"], "7 Up"],
        {"Salt and Pepper": 2, "[[Egg]]": 1, "7 Up": 1},
    ]:
        lots = [(stage.world.get(thing.id).name, amount) for thing, amount in lots_of(stage.world, typed)]
        assert lots == [("Salt and Pepper", 2), ("Egg", 1), ("7 Up", 1)], typed


async def test_mistakes_in_them_are_found(build):
    rules = """
        - When someone types "poke it"
          - Now dubble 2
          - Now double [[Nothing]]
          - Let it be 2
          - Let size be 1
          - Add 1 to size
        - To double {number}: Let outcome be numbr
        - For anybody: Every turn: Stop
        - When someone types "wave", naming one of [[Cy]]: Stop
    """
    stage = await build({"items/Toy.md": thing(rules)})
    assert [(each.line, each.cause) for each in find_mistakes(stage.world, standard_registry())] == [
        (1, "No rule says how to `dubble 2`."),
        (2, "Dangling link: there is nothing called [[Nothing]]."),
        (3, "`it` already means something in rules."),
        (5, "`size` is a name that `Let` gave."),
        (6, "Nothing sets `numbr`, so it is always 0."),
        (7, "`For anybody` is not a trigger."),
        (8, "There is nothing here to name."),
    ]


async def test_a_rule_may_give_a_goal_in_stages(build):
    step = "Give [[Cy]] the goal, done when be in Yard; then be in Hall: Take the air."
    stage = await build({"items/Toy.md": poke(step)})
    await stage.do("poke toy")
    assert "be in Yard; then be in Hall" in stage["Cy"].fields["goals"]
