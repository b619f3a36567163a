import pytest

from miniworld.commands.following import leader_of
from tests.errands import COTTAGE
from tests.support import open_world, write_files


@pytest.fixture
def cottage_with(tmp_path):
    return lambda files=None, **how: open_world(write_files(tmp_path, COTTAGE | (files or {})), **how)


async def test_a_chain_of_followers_comes_along_and_each_sees_the_new_room(cottage_with):
    async with cottage_with() as stage:
        await stage.play("""
            > follow Tom
            ! You can follow Ada.
            > follow ada
            You start following Ada.
            Ada> follow Vi
            ! round in circles
            Tom> west
            Tom> follow Vi
            Ada> east
            Vi arrives from Kitchen.
            Tom arrives from Kitchen.
        """)
        assert stage["Vi"].room is stage["Tom"].room is stage["Yard"]
        assert any(text.startswith("Yard\nMud.") for text in stage.heard())
        await stage.play("""
            > unfollow Tom
            Tom stops following you.
            > unfollow
            > unfollow
            ! You are following nobody.
            Ada> west
        """)
        assert stage["Vi"].room is stage["Tom"].room is stage["Yard"]


async def test_followers_keep_up_in_the_dark_and_see_nothing_there(cottage_with):
    async with cottage_with() as stage:
        await stage.play("> follow Ada\nAda> down")
        assert "too dark" in stage.heard()[-1]
        await stage.do("up", by="Ada")
        assert stage["Vi"].room is stage["Kitchen"]


@pytest.mark.parametrize(
    ("yard", "why"),
    [
        ('---\nprivate: true\nguests: ["[[Vi]]"]\n---\nMud.\n', "Yard is private."),
        (
            "Mud.\n\n## Rules\n- Before someone enters\n  - Require actor is [[Vi]]: The goose hisses.\n",
            "goose",
        ),
    ],
)
async def test_a_follower_who_may_not_pass_is_left_behind_and_told_why(cottage_with, yard, why):
    async with cottage_with({"rooms/Yard.md": yard}) as stage:
        await stage.play("Ada> follow Vi\n> east")
        assert (stage["Vi"].room, stage["Ada"].room) == (stage["Yard"], stage["Kitchen"])
        assert why in stage.heard("Ada")[-1]
        assert leader_of(stage["Ada"]) is None


async def test_walking_off_ends_it_and_a_rule_that_moves_the_leader_is_handled(cottage_with):
    rules = (
        '- When someone says "off"\n  - Run: go east\n- When someone says "poof"\n  - Move it to [[Shed]]\n'
    )
    async with cottage_with({"characters/Ada.md": f"Tall.\n\n## Rules\n{rules}"}) as stage:
        await stage.play("> follow Ada\n> down\nYou stop following Ada.\n> up\n> follow Ada\n> say off")
        assert stage["Vi"].room is stage["Yard"]
        await stage.play("> say poof\nYou have lost sight of Ada.")
        assert stage["Vi"].room is stage["Yard"]


async def test_a_loop_typed_into_files_moves_each_once(cottage_with):
    files = {
        "characters/Ada.md": '---\nfollowing: "[[Vi]]"\n---\nTall.\n',
        "characters/Vi.md": '---\nfollowing: "[[Ada]]"\n---\nShort.\n',
    }
    async with cottage_with(files) as stage:
        assert (await stage.do("east")).count("Ada arrives") == 1


async def test_logging_off_ends_following_both_ways(cottage_with):
    async with cottage_with(live=True) as stage:
        await stage.play("Tom> west\n> follow Ada\nTom> follow Vi")
        await stage.session().close()
        assert leader_of(stage["Vi"]) is leader_of(stage["Tom"]) is None
