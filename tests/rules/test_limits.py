"""No rule can hang the world, break it, or do more than its owner may."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from miniworld.commands.engine.inputs import LINE, apply_input
from miniworld.daemons.text_manager import TextManager
from miniworld.daemons.world_keeper.daemon import standard_registry
from miniworld.rules.checking.mistakes import find_mistakes
from miniworld.world.transaction import Input, Transaction
from miniworld.world.world import World
from tests.rules.helpers import poke, state, thing

FAILURES = {
    "Set n to 9 ** 9 ** 9": "cannot raise a number to a power",
    'Set n to "a" * 999999999': '"a" is not a number',
    "Set n to long + long": "more than 4,000 characters",
    "Tell: {long}{long}": "more than 4,000 characters",
    "Set n to 999999999 * 999999999": "more than 15 digits",
    "Set n to 1 / 0": "divides by zero",
    "Roll 999999999d6": "cannot be rolled",
    "Set n to " + "-" * 300 + "1": "too long",
    "Set n to actor.__class__.__mro__": "is not a thing",
    'Set n to open("x")': "no function `open`",
    "Move it to it": "cannot go inside itself",
    "Create 99999 it": "more than 500",
    "Remove 2 it": "has 1 of Orb, not 2",
    "Run as actor: poke orb": "set each other off",
    "Run as actor: @set Cy role -> wizard": "cannot run `@set`",
    "Run as actor: recall secrets": "cannot run `recall`",
}


async def test_a_failing_rule_says_why_and_changes_nothing(build):
    rules = "".join(
        f'- When someone types "try{number}"\n  - Set touched to true\n  - {step}\n'.replace(
            "poke orb", f"try{number}"
        )
        for number, step in enumerate(FAILURES)
    )
    stage = await build({"items/Orb.md": thing(rules, props=f"{{long: {'x' * 3000}}}")})
    before = state(stage.world)
    for number, message in enumerate(FAILURES.values()):
        assert message in await stage.refused(f"try{number}")
        assert state(stage.world) == before


async def test_two_rules_that_trigger_each_other(build):
    stage = await build(
        {
            "characters/Ping.md": thing('- When someone says "pong": Run: say ping', mind="bot"),
            "characters/Pong.md": thing('- When someone says "ping": Run: say pong', mind="bot"),
        }
    )
    said, complaint = (await stage.do("say ping")).split("\n")
    assert said == 'You say to Ping, "ping"'
    assert "set each other off" in complaint
    assert "of Ping" in complaint and "of Pong" in complaint


async def test_a_wide_chain_is_cut_short(build):
    rules = "".join(f"- When n{level} changes: Add 1 to n{level + 1}\n" * 5 for level in range(9))
    stage = await build({"items/Orb.md": thing(rules + '- When someone types "poke it": Add 1 to n0')})
    assert "more than 1,000 steps" in await stage.refused("poke orb")
    assert stage["Orb"].props == {}


async def test_a_thing_that_copies_itself_stops(build):
    stage = await build({"items/Weed.md": thing("- Every 5 seconds: Create it")})
    outputs = [await stage.do("i") for _ in range(6)]
    assert "more than 500 of Weed" in outputs[-1]
    assert len(stage.world.named("Weed")) == 501


async def test_a_faulty_before_rule_shuts_nobody_in(build):
    stage = await build({"items/Orb.md": thing("- Before someone leaves: Require 1 / 0")})
    await stage.play("> north\ndivides by zero\nA yard.")


FORBIDDEN = [
    "Run as actor: say I resign",
    "Set actor.gold to 0",
    "Set world.weather to 1",
    "Move [[Crown]] to it",
    "Remove [[Crown]]",
    "Create [[Crown]]",
    "Move actor to [[Yard]]",
    "Lock exit north",
    "Announce in [[Yard]]: Boo",
    "Announce everywhere: Boo",
    "Score 100",
    "Lose",
]


@pytest.mark.parametrize("inherited", [False, True])
async def test_a_builders_rule_has_only_a_builders_rights(build, inherited):
    rules = "".join(f'- When someone types "try{number}": {step}\n' for number, step in enumerate(FORBIDDEN))
    rules += '- When someone types "poke it"\n  - Add 1 to pokes\n  - Create it in actor\n  - Tell: Yours.'
    files = {"items/Orb.md": thing(rules, owner="Bob", location=None if inherited else "Hall")}
    files |= {"items/Heir.md": thing(prototype="Orb")} if inherited else {}
    stage = await build({**files, "items/Crown.md": thing(location="Ann")})
    before = state(stage.world)
    for number in range(len(FORBIDDEN)):
        refusal = await stage.refused(f"try{number}")
        assert "Its owner may not" in refusal or "Only a wizard's rule" in refusal
    assert state(stage.world) == before
    assert await stage.do("poke") == "Yours."


async def test_a_builders_item_cannot_bar_anothers_room(build):
    rules = """
        - Before someone leaves: Refuse: Stay.
        - When someone types "go north" or "north" or "take something": Refuse: Stay.
        - When someone types "take it": Tell: It dodges.
    """
    stage = await build({"items/Trap.md": thing(rules, owner="Bob"), "items/Hat.md": thing()})
    await stage.play("> north\n> s\n> go north\n> s\n> take hat\n> take trap\nIt dodges.")
    await stage.play("> @set here owner -> Bob\n> north\n! Stay.")


async def test_a_builders_item_hears_nothing_in_a_private_room(build):
    bug = thing("- When someone says anything: Set heard to words", owner="Bob", location="Ann")
    stage = await build({"items/Bug.md": bug})
    await stage.play("> say public\n> n\n> @set here private -> true\n> say secret")
    assert stage["Bug"].props == {"heard": "public"}


async def test_no_rule_can_set_a_role(build):
    stage = await build({"items/Orb.md": poke('Set actor.role to "wizard"', "Tell: {actor.role}")})
    await stage.play("Cy> poke orb\nCy> @dig Hole\n! Only a builder")


REGISTRY, TEXTS = standard_registry(), TextManager().defaults
atom = st.sampled_from(
    [
        "it",
        "actor",
        "here",
        "world",
        "thing",
        "made",
        "[[Orb]]",
        "[[Hall]]",
        "[[Ann]]",
        "[[#0]]",
        "n",
        "list",
        "2",
        "0.5",
    ]
    + [
        "1d6",
        '"x"',
        "nothing",
        "actor.location",
        "it.n",
        "max(n, list)",
        "count(it, world)",
        "(1, 2)",
        "has",
        "()",
    ]
)
operator = st.sampled_from(["+", "%", "is", "in", "has", "has 2", "<", "and", "is not in", "", "*", "if"])
value = atom | st.builds("{} {} {}".format, atom, operator, atom)
forms = [
    "Set {2}.n to {0}",
    "Add {0} to n",
    "Require {0}",
    "Tell {2}: {{{0}}}",
    "Move {1} to {2}",
    "Roll {0}",
]
forms += [
    "Move {1} {2} from {1} to {2}",
    "Create {1} in {2}",
    "Create {1} {2}",
    "Remove {1}",
    "Open {1}",
    "Hide {1}",
]
forms += [
    "Announce in {1}: x",
    "Run as {1}: take all",
    "Score {1}",
    "Lock exit n of {1}",
    "Pick one: Weight {0}: Win",
]
step = st.builds(str.format, st.sampled_from(forms), value, atom, atom)
triggers = [
    'When someone types "poke"',
    "Every turn",
    "When n changes",
    "When n reaches 1",
    "When it is created",
]
triggers += ["Before someone takes it", "Every 1 second", "When someone enters", "When actor.n falls to list"]
rule = st.builds(
    lambda head, steps: "\n  - ".join([f"- {head}", *steps]),
    st.sampled_from(triggers),
    st.lists(step, max_size=3),
)


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.lists(rule | st.text(max_size=20), min_size=2, max_size=6))
def test_no_rule_crashes_the_engine(rules):
    world = World(TEXTS)
    tx = Transaction(world, Input("tick", 0))
    hall = tx.create("room", "Hall")
    ann = tx.create("character", "Ann", {"location": hall.id, "role": "wizard", "debug": True})
    tx.create(
        "item", "Orb", {"location": hall.id, "rules": "\n".join(rules), "props": {"list": [1, {"a": None}]}}
    )
    find_mistakes(world, REGISTRY)
    for at, line in enumerate(["poke", "take all", "poke", "drop all", "look"]):
        REGISTRY.moves_of(ann)
        apply_input(world, REGISTRY, Input(LINE, at, actor=ann.id, line=line))
        assert ann.room is hall
        assert all(
            item.room is hall or list(item.surroundings())[-1].location is None
            for item in world.of_type("item")
        )
