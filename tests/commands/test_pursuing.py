import pytest

from miniworld.commands import resolves
from miniworld.world import conditions
from miniworld.world.goals import goals_of
from miniworld.world.pursuits import pursuits_of, ungrounded
from miniworld.world.regard import regard
from miniworld.world.wishes import Named, Wish, WishKind
from tests.errands import COTTAGE, with_goals
from tests.support import cli, open_world, write_files


@pytest.fixture
def cottage_with(tmp_path):
    return lambda files=COTTAGE: open_world(write_files(tmp_path, files))


def states(character):
    return "".join(goal.state for goal in goals_of(character))


def resolve(stage, name, resolved):
    outcome = stage.runtime.keeper.apply(resolved.job, actor=stage[name].id, data=resolved.data)
    assert outcome.ok, outcome.output
    return outcome.tx.events


async def test_every_condition_reads_back_as_it_was_written(cottage_with):
    async with cottage_with() as stage:
        for line in (
            "have 3 Coin from Ada",
            "bring Letter to Tom to Tom",
            'bring "blue thing" from Yard to Vi',
            "put Rope in Basket",
            "be in Yard",
            "wait in Shed",
            "follow Vi",
            "use ring on Bell",
            'tell Tom that "Tea is at five, in the Yard."',
            "find out where Spade is",
            'find out from Tom about "the tides"',
            'find out "Who rang?"',
            "win",
            "if Bell.rings is at least 2",
        ):
            wish = conditions.read(line, stage.world)
            assert conditions.written(wish, stage.world) == line
            assert Wish.from_data(wish.as_data()) == wish
        typed = conditions.read("`Give the [[rope]] to TOM.`", stage.world)
        assert typed == Wish(WishKind.BRING, Named.of(stage["Rope"]), person=Named.of(stage["Tom"]))


@pytest.mark.parametrize(
    ("condition", "lines"),
    [
        ("have [[Rope]]", ["east", "take rope"]),
        ("bring 2 [[Coin]] to [[Vi]]", ["give 1 coin to Vi", "give 1 coin to Vi"]),
        ("bring Spoon to Tom", ["give spoon to Vi", "Vi> give spoon to Ada", "east", "give spoon to Tom"]),
        ("put Spoon in Basket", ["drop spoon", "take spoon", "put spoon in basket"]),
        ("put Spoon in Yard", ["east", "drop spoon"]),
        ("be in Cellar", ["east", "west", "down"]),
        ("use ring on Bell", ["examine bell", "ring bell"]),
        ("use examine on Bell", ["ring bell", "examine bell"]),
        ('tell Tom that "The tide has turned"', ["say The tide has turned", "east", "say The tide turned!"]),
        ("be in Yard; then have Rope; then be in Kitchen", ["east", "take rope", "west"]),
        ("find out where Rope is", ["examine bell", "east"]),
        ("if [[Bell]].rings is 2 and it has [[Spoon]]", ["ring bell", "ring bell"]),
    ],
)
async def test_a_goal_is_ticked_by_the_deed_that_meets_it_and_by_none_before(cottage_with, condition, lines):
    async with cottage_with(with_goals("Ada", f"- My own words\n  - Done when: {condition}")) as stage:
        for line in lines:
            assert states(stage["Ada"]) == " "
            await stage.play(line if ">" in line else f"Ada> {line}")
        assert states(stage["Ada"]) == "x"
    assert (
        f"- [x] My own words\n  - Done when: {condition}\n" in (stage.path / "characters/Ada.md").read_text()
    )


async def test_words_are_grounded_once_and_afresh_when_edited_and_can_be_overruled(cottage_with, tmp_path):
    path = tmp_path / "characters/Ada.md"
    async with cottage_with(with_goals("Ada", "- Get that line back.\n- Be happy.")) as stage:
        rope, happy = ungrounded(stage["Ada"])
        resolve(stage, "Ada", resolves.ground(rope, Wish(WishKind.HAVE, Named.of(stage["Rope"]))))
        resolve(stage, "Ada", resolves.ground(happy))
    assert path.read_text().endswith("## Goals\n- Get that line back.\n- Be happy.\n")
    async with open_world(tmp_path) as stage:
        assert not ungrounded(stage["Ada"])
        await stage.play("> goals Ada\n1. Get that line back. (done when: have Rope)\nonly colours talk")
        edited = path.read_text().replace("- Be happy.", "- Be glad.")
        path.write_text(
            edited.replace("- Get that line back.", "- Get that line back.\n  - Done when: have Spade")
        )
        await stage.runtime.vault.refresh()
        assert [goal.text for goal in ungrounded(stage["Ada"])] == ["Be glad."]
        await stage.play("> goals Ada\n(done when: have Spade)")


def test_check_names_a_condition_that_has_no_effect(tmp_path):
    goals = "- One\n  - Done when: have Unicorn\n- Two\n  - Done when: dance\n- Three\n  - Done when: if 1 +"
    said = cli("check", "--vault", write_files(tmp_path, with_goals("Ada", goals))).stdout
    assert "Ada.md:8" in said and 'is called "Unicorn"' in said
    assert "no known form" in said and "not a value or a condition" in said


async def test_a_promise_kept_or_broken_is_an_event_and_moves_regard(cottage_with):
    async with cottage_with() as stage:
        ada, vi = stage["Ada"], stage["Vi"]
        stage.heard("Ada")
        await stage.play("""
            > promise Ada -> put Letter to Tom in Basket
            You promise to put the Letter to Tom in the Basket.
            > @finish-goal 1
            ! ticked by itself
            > take letter
            > put letter in basket
            You have kept your promise to Ada.
            > promise Ada -> bring Spade to Ada
        """)
        assert regard(ada, vi) == 2
        assert "Vi promises to bring the Spade to you." in stage.heard("Ada")
        await stage.do("@drop-goal 1")
        assert regard(ada, vi) == -1
        broken = stage.runtime.weaver.history[-1]
        assert (broken.kind, broken.target, broken.act.thing) == ("promise_broken", ada.id, stage["Spade"].id)


async def test_who_gives_a_promise_up_out_of_sight_means_to_own_up_and_only_then_is_blamed(cottage_with):
    async with cottage_with() as stage:
        ada, tom = stage["Ada"], stage["Tom"]
        await stage.play("Ada> east\nAda> promise Tom -> bring Spade to Tom\nAda> west")
        resolve(stage, "Ada", resolves.give_up(goals_of(ada)[0], "the Shed is locked"))
        (report,) = pursuits_of(ada)
        assert report.wish.words == "I could not bring the Spade to you, because the Shed is locked."
        assert regard(tom, ada) == 0 and not any("broken" in text for text in stage.heard("Tom"))
        await stage.play("> goals Ada\nGiven up: Bring the Spade to Tom. (the Shed is locked)\nAda> east")
        resolve(stage, "Ada", resolves.achieve(report.goal))
        assert regard(tom, ada) == -3 and not pursuits_of(ada)


async def test_waiting_ends_following_holds_back_own_goals_and_ends_in_time(cottage_with):
    async with cottage_with(with_goals("Ada", "- Rope\n  - Done when: have Rope")) as stage:
        await stage.play("Ada> promise Vi -> follow Vi\n> down\nAda> promise Vi -> wait in Cellar\n> up")
        assert stage["Ada"].room is stage["Cellar"]
        assert [each.wish.kind for each in pursuits_of(stage["Ada"])] == [WishKind.WAIT]
        stage.runtime.keeper.pass_time(31 * 60)
        await stage.do("emote yawns.", by="Ada")
        assert [each.wish.kind for each in pursuits_of(stage["Ada"])] == [WishKind.HAVE]
