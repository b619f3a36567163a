"""Rules that give a goal, move regard or change a profile."""

import pytest

from miniworld.commands.selves.profile_history import versions_of
from miniworld.rules.checking.mistakes import find_mistakes
from miniworld.world.goals import DONE, goals_of
from miniworld.world.pursuits import pursuits_of
from miniworld.world.regard import regard
from tests.rules.helpers import poke, state, thing

GOAL = "Give [[Cy]] the goal, done when have [[Lamp]]: Fetch the lamp for {actor}."
REGARD = "Raise the regard of [[Cy]] for actor by 3: {actor} rang for you."
PROFILE = "Set the profile of [[Cy]]: You serve the bell."


async def test_a_goal_is_given_once_and_ticked_when_met(build):
    stage = await build({"items/Bell.md": poke(GOAL), "items/Lamp.md": thing()})
    assert not find_mistakes(stage.world, stage.hub.registry)
    await stage.play("> poke bell\n> poke bell")
    assert [each.goal.text for each in pursuits_of(stage["Cy"])] == ["Fetch the lamp for Ann."]
    await stage.do("take lamp", "Cy")
    assert [goal.state for goal in goals_of(stage["Cy"])] == [DONE]


async def test_regard_moves_once_for_each_reason(build):
    drum = poke("Lower regard of [[Cy]] for actor by 7: {actor} woke you.")
    stage = await build({"items/Bell.md": poke(REGARD), "items/Drum.md": drum})
    await stage.play("> poke bell\n> poke bell")
    assert regard(stage["Cy"], stage["Ann"]) == 3
    await stage.play("> poke drum\nCy> relationships\nAnn woke you.")
    assert (regard(stage["Cy"], stage["Ann"]), regard(stage["Cy"], stage["Bob"])) == (-4, 0)


async def test_a_profile_changes_and_every_version_is_kept(build):
    drum = poke("Add to the profile of [[Cy]]: You hate drums.")
    stage = await build({"items/Bell.md": poke(PROFILE), "items/Drum.md": drum})
    await stage.play("> poke bell\n> poke drum\n> poke drum\n> @profile-history Cy\nby a rule of Drum")
    versions = [version.text for version in versions_of(stage["Cy"])]
    assert versions == ["An agent.", "You serve the bell.", "You serve the bell.\n\nYou hate drums."]


@pytest.mark.parametrize(("step", "on_their_own"), [(GOAL, True), (REGARD, True), (PROFILE, False)])
async def test_a_builders_rule_needs_the_right(build, step, on_their_own):
    stage = await build({"items/Bell.md": poke(step, owner="Bob"), "items/Lamp.md": thing()})
    before = state(stage.world)
    assert "so it did nothing" in await stage.refused("poke bell")
    assert state(stage.world) == before
    await stage.do("@set Cy owner -> Bob")
    assert (await stage.session().send("poke bell")).ok == on_their_own


async def test_check_names_what_cannot_be_swayed(build):
    steps = ["Give it a goal: Ring.", "Give [[Bob]] a goal, done when have Moon: Reach.", PROFILE]
    stage = await build({"items/Bell.md": poke(*steps), "characters/Cy.md": thing(locked=True)})
    causes = [mistake.cause for mistake in find_mistakes(stage.world, stage.hub.registry)]
    assert all(part in cause for part, cause in zip(["no character", "Moon", "locked"], causes, strict=True))
