from miniworld.commands.selves.profile_history import versions_of
from tests.support import open_world


async def test_every_profile_is_kept_compared_and_reverted(hamlet):
    await hamlet.play("""
        Ada> @profile-diff
        ! has never changed
        Ada> @set-profile -> You are Ada. You build boats.
        > @edit-profile Ada -> You are a teapot.
        Ada> @profile-history
        1. From the file
        2. 2026-06-05 13:00, by Ada
        3. 2026-06-05 13:00, by Vi (current)
        > @profile-diff Ada 1 2
        - You build kites.
        + You build boats.
        Ada> @revert-profile 9
        ! Ada has had 3 profiles
        Ada> @revert-profile
        ! Usage
        Tom> @revert-profile Ada 1
        ! Only Ada and wizards
        Tom> @profile-history Ada
        ! Only Ada and wizards
        > @revert-profile Ada -> 1
        Ada> @my-profile
        You build kites.
        Ada> @profile-history 3
        You are a teapot.
        Ada> @profile-diff 1
        Versions 1 and 4 are the same.
    """)


async def test_awkward_and_hand_typed_profiles_survive_a_restart(hamlet_folder):
    awkward = "1. First\n\n## Not a heading\n  - %%x%% [[y]]\n2. By nobody"
    path = hamlet_folder / "characters/Ada.md"
    async with open_world(hamlet_folder) as hamlet:
        await hamlet.do(f"@edit-profile Ada -> {awkward}")
        await hamlet.do("@edit-profile Ada -> You are calm.")
    path.write_text(path.read_text("utf-8").replace("You are calm.", "You are wild.", 1), "utf-8")
    async with open_world(hamlet_folder) as hamlet:
        await hamlet.do("@edit-profile Ada -> You are tame.")
    async with open_world(hamlet_folder) as hamlet:
        texts = [version.text for version in versions_of(hamlet["Ada"])]
        assert texts[1:] == [awkward, "You are calm.", "You are wild.", "You are tame."]
        assert "calm" not in await hamlet.do("examine Ada")
