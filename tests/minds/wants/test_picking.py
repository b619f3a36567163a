"""Residents pick goals from what they believe, do them, clash over them, and can be seen to."""

import re
from contextlib import aclosing, asynccontextmanager

import pytest

from miniworld.minds.society.topics import fresh_deed
from miniworld.minds.wants.suggesting import suggestions
from miniworld.world.components.society import Society
from miniworld.world.goals import DONE, goals_of
from tests.fakes.scripted import ScriptedModel
from tests.support import open_world, write_files

HOUSE = {
    "world.md": "---\nformat: 1\nstart: Porch\nplayer: Vi\nclock: 2026-06-05T13:00:00\n---\n",
    "rooms/Porch.md": "A porch.",
    "rooms/Hall.md": "---\nexits: {east: Kitchen}\n---\nA hall.",
    "rooms/Kitchen.md": "---\nexits: {west: Hall}\n---\nA kitchen.",
    "characters/Vi.md": "---\nrole: wizard\n---\nA visitor.",
    "items/Shelf.md": "---\nlocation: Kitchen\nfixed: true\ncontainer: lidless\n---\nDeal.",
    "items/Vase.md": "---\nlocation: Hall\n---\nBlue.",
    "items/Kettle.md": """
        ---
        location: Kitchen
        fixed: true
        ---
        ## Rules
        - When someone types "make tea"
          - Create [[Cup]] in actor
          - Tell: You make tea.
    """,
    "items/Cup.md": """
        ---
        meets: tea
        ---
        ## Rules
        - When someone types "drink it"
          - Tell: You drink.
          - Remove it
    """,
}
SHELVE = "- Shelve the vase every hour\n  - Done when: put Vase in Shelf\n"
SHELVING = f"## Routines\n{SHELVE}"


def resident(front="", body="A lodger."):
    return f"---\nlocation: Hall\n{front}\n---\n{body}"


@asynccontextmanager
async def house(folder, model=None, **people):
    files = HOUSE | {f"characters/{name}.md": text for name, text in people.items()}
    async with open_world(write_files(folder, files), llm="embedded", embedder="off", seed=1) as stage:
        await stage.runtime.shoggoth.reconnect([model or ScriptedModel()])
        yield stage


async def wanted(stage, name):
    taker = stage.runtime.residents.taker
    found = await suggestions(taker.observe(stage[name]), stage.hub.registry, taker.means.meanings)
    return [want.words for want in found]


async def turns(stage, count):
    async with aclosing(stage.runtime.residents.turns()) as records:
        return [await anext(records) for _ in range(count)]


async def test_a_need_suggests_only_what_is_known_to_meet_it(tmp_path):
    async with house(tmp_path, Ada=resident("needs: [tea]")) as stage:
        assert await wanted(stage, "Ada") == ["See what is in Kitchen"]
        await stage.play("Ada> east\nAda> west")
        assert await wanted(stage, "Ada") == ["Drink a Cup"]
        records = await turns(stage, 4)
        assert [each.command for each in records] == ["plan Drink a Cup", "go east", "make tea", "drink Cup"]
        assert [each.calls for each in records] == [0, 0, 0, 0]
        (goal,) = goals_of(stage["Ada"])
        assert (goal.state, goal.motive) == (DONE, "the need for tea")


@pytest.mark.parametrize("choice", ["drink a Cup", "shelve the vase"])
async def test_the_model_makes_the_choice(tmp_path, choice):
    model = ScriptedModel(f"I will {choice}, because I want to feel better.\n", prefill=True)
    later = f"## Routines\n- Nap every day at 03:00\n{SHELVE}"
    async with house(tmp_path, model, Ada=resident("needs: [tea]\nfound: [Kitchen]", later)) as stage:
        record = await stage.runtime.residents.step(stage["Ada"])
        assert (record.command.lower(), record.reason) == (f"plan {choice.lower()}", "to feel better")


async def test_picked_goals_do_not_fill_the_file(tmp_path):
    written = "A lodger.\n## Goals\n- [x] Be born\n- Grow old"
    async with house(tmp_path, Ada=resident("needs: [tea every 5s]\nfound: [Kitchen]", written)) as stage:
        picks = 0
        for _ in range(10):
            stage.runtime.residents.taker.mind_of(stage["Ada"]).lines.clear()
            picks += sum(record.command.startswith("plan ") for record in await turns(stage, 3))
        assert picks > 6 and len(goals_of(stage["Ada"])) <= 7
        assert Society(stage["Ada"]).goals.startswith("- [x] Be born\n- Grow old\n")


async def test_with_nothing_declared_there_is_still_something_to_want(tmp_path):
    friend = resident("found: [Kitchen]", "A lodger.\n## Relationships\n- Bo: You love Bo.")
    async with house(tmp_path, Ada=friend, Bo=resident()) as stage:
        await stage.play("Bo> say Mind that vase.\nBo> east")
        assert set(await wanted(stage, "Ada")) == {
            "Drink a Cup", "Bring Bo a Cup", "Look for Bo in Kitchen", "Take a look at the Vase",
        }  # fmt: skip
        await stage.play("> @set Kettle players_only -> true\n> @set Ada restlessness -> 0")
        assert await wanted(stage, "Ada") == ["Take a look at the Vase"]


@pytest.mark.parametrize("setting", ["@set world wants -> off", "@set Ada locked -> true"])
async def test_an_author_can_stop_it(tmp_path, setting):
    async with house(tmp_path, Ada=resident("found: [Kitchen]", SHELVING)) as stage:
        await stage.do(setting)
        await turns(stage, 3)
        assert not any(goal.motive for goal in goals_of(stage["Ada"]))


async def test_two_who_want_one_thing_have_words(tmp_path):
    keeper = resident(body="A lodger.\n## Goals\n- Keep the vase\n  - Done when: have Vase")
    async with house(tmp_path, Ada=keeper, Bo=resident(), Cy=resident()) as stage:
        await stage.do("take vase", "Bo")
        assert fresh_deed(stage["Ada"], stage["Bo"]).purpose == "quarrel"
        assert fresh_deed(stage["Cy"], stage["Bo"]) is None


async def test_to_tell_of_an_errand_is_no_repeat_of_planning_it(tmp_path):
    model = ScriptedModel('I am going to shelve the vase." Ada hopes to be thanked.\n', prefill=True)
    async with house(tmp_path, model, Ada=resident(body=SHELVING), Bo=resident()) as stage:
        await stage.do("plan I am going to shelve the vase | to shelve the vase", "Ada")
        await stage.do("say Fine weather.", "Bo")
        record = await stage.runtime.residents.step(stage["Ada"])
        assert (record.command, record.calls) == ("say I am going to shelve the vase.", 1)


@pytest.mark.parametrize("condition", ["have Vase", "use fill on Tap"])
async def test_whoever_is_refused_gives_up_and_does_not_search_the_house(tmp_path, condition):
    tap = '- When someone types "fill it"\n  - Require actor has [[Vase]]\n  - Tell: Full.'
    write_files(tmp_path, {"items/Tap.md": f"---\nlocation: Hall\nfixed: true\n---\n## Rules\n{tap}"})
    keeper = resident(body=f"A lodger.\n## Goals\n- See to the vase\n  - Done when: {condition}")
    async with house(tmp_path, Ada=keeper, Bo=resident("keeps: [Vase]\nmind: npc")) as stage:
        await stage.do("take vase", "Bo")
        for _ in range(12):
            if goals_of(stage["Ada"])[0].excuse:
                break
            await turns(stage, 1)
        assert "Bo" in goals_of(stage["Ada"])[0].excuse and stage["Ada"].room.name == "Hall"


async def test_what_was_put_away_is_checked_on_and_not_put_away_twice(tmp_path):
    async with house(tmp_path, Ada=resident("restlessness: 0", SHELVING)) as stage:
        await stage.play("Ada> take vase\nAda> east\nAda> put vase in shelf\nAda> west")
        assert await wanted(stage, "Ada") == []
        stage.runtime.keeper.pass_time(3600)
        assert await wanted(stage, "Ada") == ["Make sure that the Vase is still in the Shelf"]


async def test_the_inspector_shows_goal_plan_step_and_belief(tmp_path):
    async with house(tmp_path, Ada=resident("found: [Kitchen]", SHELVING)) as stage:
        assert "Goal: none at the moment\nDue: Shelve the vase" in await stage.do("@impersonate Ada")
        await stage.runtime.residents.step(stage["Ada"])
        shown = await stage.do("@impersonate Ada")
        assert "Goal: Shelve the vase (picked for a routine)" in shown
        assert re.search(r"Plan: take Vase; go east; put Vase in Shelf.\nNext step: take Vase \| \w", shown)
        assert "Rests on: The Vase is in Hall (in sight)" in shown


@pytest.mark.real_model
async def test_a_real_model_picks_a_goal(tmp_path):
    files = HOUSE | {"characters/Ada.md": resident("needs: [tea]\nfound: [Kitchen]", SHELVING)}
    model = "HuggingFaceTB/SmolLM2-135M-Instruct"
    async with open_world(write_files(tmp_path, files), llm="embedded", model=model, embedder="off") as stage:
        record = await stage.runtime.residents.step(stage["Ada"])
        assert record.ok and record.calls == 1
        assert record.command in ("plan Drink a Cup", "plan Shelve the vase")
