"""A plan gives way to whoever speaks, and a free model uses the planner only if it asks to."""

import pytest

from miniworld.world.goals import DONE, goals_of
from tests.support import write_files

GOAL = "- [ ] See the mill\n  - Done when: be in Mill"


@pytest.fixture(autouse=True)
def ada_knows_the_way(village):
    write_files(
        village, {"characters/Ada.md": "---\nlocation: Yard\nfound: [Yard, Lane, Ford]\n---\nA smith."}
    )


async def test_a_guided_resident_answers_before_it_walks_on(play):
    async with play("Good morning.", settings="policy: guided") as stage:
        ada = stage["Ada"]
        stage.world.put(ada.id, "goals", GOAL)
        await stage.do("talk to Ada Good morning!")
        sources = [(await stage.residents.step(ada)).source for _ in range(4)]
        assert sources == ["model", "plan", "plan", "plan"] and goals_of(ada)[0].state == DONE


async def test_a_free_model_is_not_overridden_and_may_ask_how(play):
    async with play("@how 1", "@how have Unicorn", "emote waits.", billions=27) as stage:
        stage.world.put(stage["Ada"].id, "goals", GOAL)
        record = await stage.residents.step(stage["Ada"])
        assert (record.source, record.command) == ("model", "emote waits.")
        system, *_, steps, _, mistake = (each.content for each in record.attempts[-1].prompt.request.messages)
        assert "@how <goal>" in system and "3. go north | See the mill" in steps
        assert 'called "Unicorn"' in mistake


@pytest.mark.parametrize("goal", ["1", "be in Ford"])
async def test_a_free_model_may_leave_a_goal_to_the_planner(play, goal):
    async with play(f"@pursue {goal} | it is far", "emote rests.", settings="policy: free") as stage:
        ada = stage["Ada"]
        stage.world.put(ada.id, "goals", GOAL)
        walk = ["plan"] * (3 if goal == "1" else 2)
        sources = [(await stage.residents.step(ada)).source for _ in range(len(walk) + 2)]
        assert sources == ["model", *walk, "model"]
        assert [each.state for each in goals_of(ada)].count(DONE) == 1
