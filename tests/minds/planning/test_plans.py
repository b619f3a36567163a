"""A resident with no model works its way to a goal, or gives it up and says why."""

import pytest

from miniworld.minds.intentions import intention
from miniworld.world.goals import DONE, DROPPED, OPEN
from tests.rules.helpers import poke, thing

TOUR = "Ada> north\nAda> east\nAda> west\nAda> south"
LIGHTING = '- When someone types "light it"\n  - Set light to true'
HOUSE_SHED = "---\nexits: {west: Yard}\n---\n"
DARK_SHED = {"rooms/Shed.md": "---\ndark: true\nexits: {west: Yard}\n---\n"}
LOCKED_SHED = {"rooms/Yard.md": "---\nexits: {south: Hall, east: {to: Shed, locked: true, key: Key}}\n---\n"}


async def intended(stage):
    return await intention(stage.runtime.residents.taker.observe(stage["Ada"]), stage.hub.registry)


async def test_steps_are_ordinary_lines_with_reasons_and_can_be_seen_beforehand(house):
    stage = await house(
        {**LOCKED_SHED, "items/Key.md": thing(location="Yard"), "items/Saw.md": thing(location="Shed")}
    )
    await stage.play("> @teleport Ada -> Shed\nAda> west\nAda> south")
    stage.wish("bring Saw to Pat")
    plan = await intended(stage)
    assert (plan.goal, plan.busy_with) == ("My wish", "pick up the Key")
    assert plan.rests_on.startswith("The Key is in Yard (seen at 09:")
    assert plan.steps == [
        ("go north", "to pick up the Key"),
        ("take Key", "to unlock the way to Shed"),
        ("unlock east", "to go to Shed"),
        ("go east", "to pick up the Saw"),
        ("take Saw", "to give the Saw to Pat"),
        ("go west", "to give the Saw to Pat"),
        ("go south", "to give the Saw to Pat"),
        ("give Saw to Pat", "My wish"),
    ]
    assert await stage.work() == [line for line, _ in plan.steps]
    assert {(record.source, len(record.attempts), record.ok) for record in stage.records} == {
        ("plan", 0, True)
    }
    assert stage.goal().state == DONE


async def test_what_was_never_seen_is_searched_for_and_hearsay_is_tried_first(house):
    stage = await house({"items/Chest.md": thing(container="closed"), "items/Saw.md": thing(location="Shed")})
    await stage.play(TOUR.replace("\nAda> east\nAda> west", ""))
    stage.wish("have Saw")
    assert (await intended(stage)).steps == [("open Chest", "to look for the Saw")]
    stage.wish("have Saw from Shed")
    assert await stage.work() == ["go north", "go east", "take Saw"]


async def test_a_stale_belief_is_acted_on_and_then_corrected(house):
    stage = await house({"items/Saw.md": thing(location="Yard")})
    await stage.play(f"{TOUR}\n> @teleport Saw -> Shed")
    stage.wish("have Saw")
    assert await stage.work() == ["go north", "go east", "take Saw"]
    assert [record.reason for record in stage.records[:2]] == ["to pick up the Saw", "to look for the Saw"]


async def test_a_dark_room_takes_a_lit_lamp_and_full_hands_are_emptied(house):
    stage = await house({
        **DARK_SHED,
        "characters/Ada.md": thing(carry_limit=2),
        "items/Lamp.md": thing(LIGHTING),
        "items/Brick.md": thing(location="Ada"),
        "items/Saw.md": thing(location="Shed"),
    })  # fmt: skip
    stage.wish("have Saw")
    assert {"light Lamp", "take Lamp", "take Saw"} <= set(lines := await stage.work())
    assert sum(line.startswith("drop") for line in lines) == 1 and stage.goal().state == DONE


async def test_things_are_made_by_a_rule_s_verb_and_only_as_many_coins_go_as_were_asked(house):
    stage = await house({
        "items/Oven.md": poke("Require actor has [[Flour]]", "Remove [[Flour]] from actor", "Create [[Bun]]"),
        "items/Flour.md": thing(location="Yard"),
        "items/Bun.md": thing(location=None),
        "items/Coin.md": thing(count=5),
    })  # fmt: skip
    stage.wish("bring Bun to Pat")
    assert (await stage.work())[-3:] == ["poke Oven", "take Bun", "give Bun to Pat"]
    assert stage.records[-3].reason == "My wish"
    stage.wish("bring 2 Coin to Pat")
    assert await stage.work() == ["take Coin", "give 2 Coin to Pat"] and stage.goal().state == DONE


async def test_a_builder_s_own_condition_and_a_lever_whose_work_is_out_of_sight(house):
    stage = await house({
        "rooms/Yard.md": "---\nexits: {south: Hall, east: {to: Shed, locked: true}}\n---\n",
        "items/Lever.md": poke("Unlock exit east of [[Yard]]"),
        "items/Pump.md": poke("Add 1 to strokes", location="Shed"),
    })  # fmt: skip
    await stage.play("Ada> north\nAda> south")
    stage.wish("if Pump.strokes is at least 2")
    assert await stage.work() == ["poke Lever", "go north", "go east", "poke Pump", "poke Pump"]


async def test_a_rule_that_waits_for_a_count_is_planned_with(house):
    winch = """
        - When someone types "wind it"
          - Add 1 to turns
        - When turns reaches 3
          - Open [[Cage]]
    """
    stage = await house({
        "items/Winch.md": thing(winch),
        "items/Cage.md": thing(container="locked"),
        "items/Saw.md": thing(location="Cage"),
    })  # fmt: skip
    stage.wish("have Saw")
    assert (await stage.work())[-4:] == ["wind Winch"] * 3 + ["take Saw"]


async def test_what_was_set_going_is_given_time(house):
    egg = """
        - When someone types "warm it"
          - Start hatching for 1 minute
        - When hatching runs out
          - Create [[Chick]]
    """
    stage = await house({"items/Egg.md": thing(egg), "items/Chick.md": thing(location=None)})
    stage.wish("have Chick")
    assert "warm Egg" in await stage.work() and stage.goal().state == OPEN
    stage.runtime.keeper.pass_time(121)
    assert (await stage.work())[-1] == "take Chick"


async def test_being_turned_back_at_a_door_teaches_what_it_takes(house):
    rule = "## Rules\n- Before someone enters\n  - Require actor has [[Pass]]\n"
    stage = await house({"rooms/Shed.md": HOUSE_SHED + rule, "items/Pass.md": thing()})
    stage.wish("be in Shed")
    assert await stage.work() == ["go north", "go east", "go south", "take Pass", "go north", "go east"]


async def test_a_switch_will_do_for_a_lamp(house):
    switch = poke("Set [[Shed]].dark to false", fixed="true")
    stage = await house({**DARK_SHED, "items/Switch.md": switch, "items/Saw.md": thing(location="Shed")})
    stage.wish("have Saw")
    assert (await stage.work())[-4:] == ["poke Switch", "go north", "go east", "take Saw"]


async def test_an_amount_is_made_up_from_unlike_piles_and_to_carry_it_there_is_not_enough(house):
    stage = await house({
        "items/Coin.md": thing(count=2, location="Ada"),
        "items/Old Coin.md": thing(count=3, location="Ada", prototype="Coin"),
    })  # fmt: skip
    stage.wish("put 4 Coin in Hall")
    assert await stage.work() == ["drop 2 Coin", "drop 2 Old Coin"] and stage.goal().state == DONE


async def test_a_price_that_has_never_been_seen_is_made(house):
    stage = await house({
        "characters/Bo.md": thing("- When someone gives it [[Bun]]\n  - Move [[Saw]] to actor", mind="bot"),
        "items/Saw.md": thing(location="Bo"),
        "items/Oven.md": poke("Create [[Bun]] in actor"),
        "items/Bun.md": thing(location=None),
    })  # fmt: skip
    stage.wish("have Saw")
    lines = await stage.work()
    assert lines[-1] == "give Bun to Bo" and lines.count("poke Oven") == 1 and stage.goal().state == DONE


async def test_a_rule_s_verb_is_planned_with_though_a_command_has_its_name(house):
    straw = thing('- When someone types "search it"\n  - Reveal [[Pin]]')
    stage = await house({"items/Straw.md": straw, "items/Pin.md": thing(hidden="true")})
    stage.wish("have Pin")
    assert await stage.work() == ["search Straw", "take Pin"]


async def test_a_refused_step_is_planned_around(house):
    stage = await house({
        "items/Saw.md": thing("- Before someone takes it\n  - Require hour is 25: It is stuck."),
        "items/Old Saw.md": thing(location="Yard", prototype="Blade"),
        "items/Blade.md": thing(location=None),
    })  # fmt: skip
    stage.wish('have "saw"')
    assert (await stage.work())[-2:] == ["go north", "take Old Saw"]
    assert not stage.records[0].ok and stage.goal().state == DONE


async def test_what_someone_else_carries_is_to_be_asked_for(house):
    stage = await house({"items/Saw.md": thing(location="Pat")})
    stage.wish("have Saw")
    assert (await stage.work())[-1] == "examine Pat"
    holder, saw, amount = (await intended(stage)).ask
    assert (holder.name, saw.name, amount) == ("Pat", "Saw", 1)


async def test_someone_who_has_moved_on_is_looked_for_and_not_in_a_box(house):
    stage = await house({"items/Saw.md": thing(location="Ada"), "items/Bin.md": thing(container="closed")})
    await stage.play("Ada> north\n> @teleport Shed")
    stage.wish("bring Saw to Pat")
    assert await stage.work() == ["go south", "go north", "go east", "give Saw to Pat"]


async def test_a_resident_knows_the_fixtures_of_the_rooms_it_has_found(house):
    stage = await house({
        "characters/Ada.md": thing(found="[Hall, Yard, Shed]"),
        "items/Chest.md": thing(container="closed"),
        "items/Pump.md": poke("Require oil is above 0", location="Shed", fixed="true", props="{oil: 1}"),
    })  # fmt: skip
    stage.wish("use poke on Pump")
    assert await stage.work() == ["go north", "go east", "poke Pump"]


@pytest.mark.parametrize(
    ("files", "condition", "reason"),
    [
        ({"items/Saw.md": thing(location=None)}, "have Saw", "the Saw is nowhere to be found"),
        ({"items/Saw.md": thing(fixed="true")}, "have Saw", "the Saw cannot be moved"),
        ({"items/Saw.md": thing(players_only="true")}, "have Saw", "the Saw is meant for someone else"),
        ({**LOCKED_SHED, "items/Key.md": thing(location=None)}, "be in Shed", "the way to Shed is locked"),
        (
            {**DARK_SHED, "items/Saw.md": thing(location="Shed")},
            "have Saw",
            "the Saw is nowhere to be found, and it is too dark in Shed",
        ),
        (
            {"characters/Ada.md": thing(keeps="[Saw]"), "items/Saw.md": thing(location="Ada")},
            "bring Saw to Pat",
            "Ada will not part with the Saw",
        ),
        (
            {"characters/Pat.md": thing(carry_limit=0), "items/Saw.md": thing()},
            "bring Saw to Pat",
            "it was no use trying to give the Saw to Pat",
        ),
        ({"items/Saw.md": poke("Win")}, "win", "the game is for a player to win"),
        ({"items/Saw.md": thing()}, "use play on Saw", "there is no way to play the Saw"),
        (
            {"items/Saw.md": poke("Require chance(0)")},
            "use poke on Saw",
            "it was no use trying to poke the Saw",
        ),
    ],
)
async def test_a_goal_out_of_reach_is_given_up_with_its_reason(house, files, condition, reason):
    stage = await house(files)
    stage.wish(condition)
    assert len(await stage.work()) < 15
    assert stage.goal().state == DROPPED and reason in stage["Ada"].fields["goals"]
    assert stage.records[-1].error == f'The goal "My wish" is given up: {reason}.'
