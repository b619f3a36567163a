"""Whoever wants a thing and cannot pay for it earns first, however the world words that."""

import pytest

from miniworld.bundled import bundled_kits
from miniworld.kits import copy_kits, with_needs
from miniworld.world.goals import DONE
from tests.rules.helpers import thing

HOME = {"characters/Ada.md": "---\nlocation: Hall\nfound: [Hall, Yard, Shed]\n---\n"}
BAKERY = HOME | {
    "characters/Marta.md": "---\nlocation: Hall\nprops:\n  sells: 6 [[Bread]]\n---\n",
    "items/Bread.md": "---\ncount: 1\nprops: {price: 5}\n---\n",
    "items/Pump.md": thing(location="Shed", fixed=True, props="{wage: 2}"),
}


def fixture(rules, location="Hall", **keys):
    return thing(rules, location=location, fixed=True, **keys)


def nowhere(**keys):
    return thing(location=None, **keys)


#: Worlds with no kit: the files, what is wanted, and the deeds, walking aside, of the shortest way.
OTHERWISE_WORDED = {
    "credit as a property": (
        {
            "items/Dispenser.md": fixture(
                """
                - When someone types "swipe it"
                  - Require actor.credits is at least tariff: Insufficient credit.
                  - Subtract tariff from actor.credits
                  - Add 1 to tariff
                  - Create [[Ration]] in actor
                """,
                props="{tariff: 7}",
            ),
            "items/Treadmill.md": fixture('- When someone types "pedal it": Add 2 to actor.credits', "Shed"),
            "items/Ration.md": nowhere(),
        },
        "have Ration",
        ["pedal"] * 4 + ["swipe"],
    ),
    "two exchanges": (
        {
            "items/Pool.md": fixture(
                '- When someone types "dive in it": Create 2 [[Shell]] in actor', "Shed"
            ),
            "items/Idol.md": fixture(
                """
                - When someone types "honour it"
                  - Require count([[Shell]], actor) >= 3
                  - Remove 3 [[Shell]] from actor
                  - Add 1 to actor.blessings
                """,
                "Yard",
            ),
            "items/Shrine.md": fixture(
                """
                - When someone types "beseech it"
                  - Require actor.blessings - 2 >= 0
                  - Create [[Yam]] in actor
                """
            ),
            "items/Shell.md": nowhere(count=1),
            "items/Yam.md": nowhere(),
        },
        "have Yam",
        ["dive"] * 3 + ["honour"] * 2 + ["beseech"],
    ),
    "a debt to work off": (
        {
            "characters/Ada.md": "---\nlocation: Hall\nfound: [Hall, Yard, Shed]\nprops: {owing: 9}\n---\n",
            "items/Sink.md": fixture(
                '- When someone types "scrub it": Subtract rate * 2 from actor.owing',
                "Yard",
                props="{rate: 2}",
            ),
            "items/Hatch.md": fixture(
                """
                - When someone types "knock on it"
                  - If actor.owing is above 0: Refuse: Not while you owe.
                  - Create [[Soup]] in actor
                """
            ),
            "items/Soup.md": nowhere(),
        },
        "have Soup",
        ["scrub"] * 3 + ["knock"],
    ),
    "a fare that is worked out": (
        {
            "items/Booth.md": fixture(
                """
                - When someone types "book at it"
                  - Let fare be base + miles // 10
                  - Require actor has fare [[Token]]: Short.
                  - Remove fare [[Token]] from actor
                  - Create [[Ticket]] in actor
                """,
                props="{base: 2, miles: 45}",
            ),
            "items/Boots.md": fixture('- When someone types "shine it": Create 3 [[Token]] in actor', "Yard"),
            "items/Bins.md": fixture('- When someone types "empty it": Create [[Token]] in actor', "Yard"),
            "items/Token.md": nowhere(count=1),
            "items/Ticket.md": nowhere(),
        },
        "have Ticket",
        ["shine"] * 2 + ["book"],
    ),
    "twenty shifts": (
        {
            "items/Loom.md": fixture('- When someone types "tread it": Add 1 to actor.marks', "Shed"),
            "items/Rail.md": fixture(
                """
                - When someone types "claim from it"
                  - Require not (actor.marks < 20)
                  - Set actor.marks to actor.marks - 20
                  - Create [[Coat]] in actor
                """
            ),
            "items/Gong.md": fixture('- When someone types "bang it": Add 1 to world.din', "Yard"),
            "items/Coat.md": nowhere(),
        },
        "have Coat",
        ["tread"] * 20 + ["claim"],
    ),
    "pay written as a Set": (
        {
            "items/Desk.md": fixture(
                '- When someone types "copy at it": Set actor.florins to actor.florins + 2', "Yard"
            ),
            "items/Urn.md": fixture(
                """
                - When someone types "order from it"
                  - Require 5 is at most actor.florins
                  - Subtract 5 from actor.florins
                  - Create [[Tea]] in actor
                """
            ),
            "items/Tea.md": nowhere(),
        },
        "have Tea",
        ["copy"] * 3 + ["order"],
    ),
    "two needs at once": (
        {
            "items/Nets.md": fixture(
                """
                - When someone types "haul it"
                  - Require actor.vigour is above 0
                  - Subtract 1 from actor.vigour
                  - Add 4 to actor.pence
                """,
                "Shed",
            ),
            "items/Bunk.md": fixture('- When someone types "nap in it": Add 2 to actor.vigour', "Yard"),
            "items/Barrow.md": fixture(
                """
                - When someone types "haggle at it"
                  - Require actor.pence >= 12
                  - Subtract 12 from actor.pence
                  - Create [[Eel]] in actor
                """
            ),
            "items/Eel.md": nowhere(),
        },
        "have Eel",
        ["nap"] * 2 + ["haul"] * 3 + ["haggle"],
    ),
}


def deeds(lines):
    return sorted(line.split()[0] for line in lines if not line.startswith(("go ", "examine ")))


@pytest.fixture
async def with_kits(house, tmp_path):
    async def opened(kits, files):
        copy_kits(tmp_path, with_needs(bundled_kits(), kits.split()))
        stage = await house(files)
        stage.runtime.keeper.pass_time(1)
        return stage

    return opened


async def test_one_who_wants_bread_and_has_no_coin_earns_it(with_kits):
    stage = await with_kits("shops", BAKERY)
    stage.wish("have Bread")
    assert await stage.work() == [
        "examine Marta", "go north", "go east", *["work at Pump"] * 3, "go west", "go south",
        "buy Bread from Marta",
    ]  # fmt: skip
    assert stage.goal().state == DONE
    assert stage.records[3].reason == "to buy the Bread from Marta"
    assert "You have 1 Coin." in await stage.do("money", by="Ada")


async def test_a_price_that_rose_meanwhile_is_earned_too(with_kits):
    rich = {"characters/Pat.md": "---\nlocation: Hall\nprops: {purse: 50}\n---\n"}
    stage = await with_kits("shops", BAKERY | rich)
    stage.wish("have Bread")
    await stage.work(4)
    await stage.do("buy 5 bread")
    assert (await stage.work()).count("work at Pump") == 4
    assert stage.goal().state == DONE


async def test_a_quest_and_a_recipe_are_planned_with(with_kits):
    files = {
        "items/Board.md": fixture("", props="{quests: '[[Jam Wanted]]'}"),
        "items/Jam Wanted.md": nowhere(props="{wants: '[[Jam]]', reward: '[[Medal]]'}"),
        "items/Jam.md": nowhere(props="{made_from: '3 [[Plum]]', made_at: '[[Stove]]'}"),
        "items/Stove.md": fixture("", "Shed"),
        "items/Tree.md": fixture("", "Yard", props="{yields: '2 [[Plum]]'}"),
        "items/Plum.md": nowhere(count=1),
        "items/Medal.md": nowhere(),
    }
    stage = await with_kits("quests crafting", HOME | files)
    stage.wish("have Medal")
    assert deeds(await stage.work()) == ["accept", "finish", "gather", "gather", "make"]
    assert stage.goal().state == DONE


@pytest.mark.parametrize("name", OTHERWISE_WORDED)
async def test_numbers_are_planned_with_in_any_wording(house, name):
    files, wanted, shortest = OTHERWISE_WORDED[name]
    stage = await house(HOME | files)
    for room in ("Yard", "Shed", "Hall"):
        await stage.do(f"@teleport Ada -> {room}")
    stage.wish(wanted)
    assert deeds(await stage.work()) == sorted(shortest)
    assert stage.goal().state == DONE


async def test_pay_that_hangs_on_dice_is_worked_for_until_it_is_enough(house):
    files, wanted, _ = OTHERWISE_WORDED["credit as a property"]
    wheel = fixture('- When someone types "busk by it": Add 1d4 to actor.credits')
    stage = await house(HOME | files | {"items/Treadmill.md": wheel})
    stage.wish(wanted)
    *earning, last = await stage.work()
    assert (set(earning), last, stage.goal().state) == ({"busk by Treadmill"}, "swipe Dispenser", DONE)
