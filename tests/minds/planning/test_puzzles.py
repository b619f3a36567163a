"""In generated worlds the goal is reached, by plans that owe nothing to what was never perceived."""

from random import Random

import pytest

from miniworld.minds.intentions import intention
from miniworld.minds.planning.effort import Effort
from miniworld.minds.planning.planner import plan_for
from miniworld.world.beliefs.beliefs import Belief
from miniworld.world.beliefs.recollection import beliefs_of
from miniworld.world.perception import in_reach, visible_exits
from miniworld.world.sight.sightings import look_around, look_into
from miniworld.world.wishes import Named, Wish, WishKind
from tests.puzzles import Puzzle, fewest_steps, is_done
from tests.rules.helpers import thing
from tests.support import copy_world, open_world, write_files


def in_view(agent):
    """Give the ids of what the engine shows the agent now, without asking its beliefs."""
    beyond = (way["to"] for way in visible_exits(agent).values())
    return {agent.id, agent.room.id, *beyond, *(obj.id for obj in in_reach(agent))}


def scramble(world, known, stood_in, random):
    """Change all that the agent has no way to know, and give the changes that take that back."""
    undo = []
    unseen_rooms = [room.id for room in world.of_type("room") if room.id not in stood_in]
    for obj in list(world.objects.values()):
        changes = {}
        if obj.type == "item" and obj.id not in known:
            changes = {"location": random.choice([None, *unseen_rooms]), "light": random.random() < 0.5}
            changes |= {
                "container": random.choice([None, "open"]),
                "rules": obj.fields.get("rules", "").replace("Require", "Refuse:"),
            }
        elif obj.id in unseen_rooms:
            changes = {"exits": None, "dark": random.random() < 0.5}
        undo += [(obj.id, key, world.put(obj.id, key, value)) for key, value in changes.items()]
    return undo


@pytest.mark.parametrize("seed", range(10))
async def test_no_plan_uses_what_was_never_perceived(tmp_path, seed):
    puzzle, random = Puzzle(seed), Random(seed)
    async with open_world(write_files(tmp_path, puzzle.files), seed=1) as stage:
        ada, world, taker = stage["Ada"], stage.world, stage.runtime.residents.taker
        puzzle.set_goal(world)
        known, stood_in = set(), set()

        async def fresh_plan():
            for effort in taker.mind_of(ada).efforts.values():
                effort.plan = None
            return await intention(taker.observe(ada), stage.hub.registry)

        for _ in range(60):
            known |= in_view(ada)
            stood_in.add(ada.room.id)
            plan = await fresh_plan()
            for step, *_ in plan.plan.steps:
                assert {step.target, step.thing} <= known | {None}, step.line
            undo = scramble(world, known, stood_in, random)
            blind = await fresh_plan()
            for change in reversed(undo):
                world.put(*change)
            assert blind.steps == plan.steps
            record = await taker.take(ada, can_think=False)
            if record.command.startswith("examine Trader"):
                known.update(obj.id for obj in stage[record.command.removeprefix("examine ")].contents)
            if is_done(ada):
                return
        pytest.fail(f"Ada did not get to `{puzzle.condition}`.")


async def test_with_the_rooms_known_a_plan_is_as_short_as_any(tmp_path):
    puzzle = Puzzle(1)
    async with open_world(write_files(tmp_path, puzzle.files), seed=1) as stage:
        ada = stage["Ada"]
        puzzle.set_goal(stage.world)
        fewest = fewest_steps(ada, stage.hub.registry, puzzle, 10)
        for room in (*puzzle.rooms, puzzle.open_rooms[0]):
            await stage.do(f"@teleport Ada -> {room}")
        for _ in range(fewest):
            assert not is_done(ada)
            await stage.runtime.residents.taker.take(ada, can_think=False)
        assert is_done(ada) and fewest >= 3


async def test_given_full_knowledge_the_planner_foresees_every_step(house):
    stage = await house({
        "items/Crate.md": thing(location="Shed", container="locked", key="Key"),
        "items/Key.md": thing(location="Yard"),
        "items/Horn.md": thing(location="Crate"),
    })  # fmt: skip
    ada, beliefs = stage["Ada"], beliefs_of(stage["Ada"])
    for room in (*stage.world.of_type("room"), stage["Hall"]):
        stage.world.put(ada.id, "location", room.id)
        beliefs.see(look_around(ada), Belief(None))
    beliefs.see(look_into(stage["Crate"]), Belief(None))
    wish = Wish(WishKind.HAVE, Named.of(stage["Horn"]))
    plan = await plan_for(ada, wish, stage.hub.registry, beliefs, Effort(), "")
    lines = [planned.step.line for planned in plan.steps]
    assert lines == ["go north", "take Key", "go east", "open Crate", "take Horn"] and not plan.searching


async def test_an_agent_in_the_player_s_part_wins_the_adventure_with_no_model(tmp_path):
    async with open_world(copy_world("adventure", tmp_path / "world"), seed=1) as stage:
        keeper = stage.world.player
        stage.world.put(keeper.id, "mind", "agent")
        for _ in range(100):
            await stage.runtime.residents.taker.take(keeper, can_think=False)
        assert keeper.fields["ending"] == "won"
