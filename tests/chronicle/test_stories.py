"""Each pattern finds its story, and only where the facts make one."""

import re

import pytest

from miniworld.chronicle.teller import as_task, brief
from miniworld.commands import resolves
from miniworld.commands.selves.feelings import TAKEN
from miniworld.world.goals import goals_of
from miniworld.world.wishes import Named, Wish, WishKind
from tests.chronicle.lodge import RUMOUR, account, told


def resolve(stage, name, made):
    assert stage.runtime.keeper.apply(made.job, actor=stage[name].id, data=made.data).ok


async def test_a_goal_is_told_with_the_steps_that_led_to_it_and_no_others(lodge):
    await lodge.play("Tom> take lamp\nTom> north\nTom> bake\nTom> drop lamp\nTom> south\nTom> put pie in urn")
    assert (await told(lodge))["goal"] == (
        "Tom sets out to put a pie in the urn: Tom fiddles with the oven, then puts the Pie in the Urn."
    )
    assert "goal" not in await told(lodge, "Pat")
    await lodge.play("Ada> take pie\nAda> eat pie")
    assert (await told(lodge))["goal"].endswith("in the Urn. At 09:01 Ada wolfs a pie.")


async def test_a_thwarted_goal_gives_its_cause_and_quotes_words_in_the_first_person(lodge):
    resolve(lodge, "Tom", resolves.give_up(goals_of(lodge["Tom"])[1], "the shop is shut"))
    assert (await told(lodge))["thwarted"] == (
        "Tom lets it go: “Sell my secret map”: At 09:00 Tom gives up: the shop is shut."
    )


async def test_a_kept_promise_is_told_to_each_in_their_own_person(lodge):
    await lodge.play("Pat> promise Ada -> bring Lamp to Ada\nPat> take lamp\nPat> give lamp to Ada")
    assert (await told(lodge, "Ada"))["promise_kept"] == (
        "Pat keeps a promise to you: In Hall, Pat promises to bring the Lamp to Ada. Pat gives the Lamp "
        "to Ada. The promise is kept in less than a minute. You think the better of Pat for it."
    )
    own = (await told(lodge, "Pat"))["promise_kept"]
    assert own.startswith("You keep a promise to Ada: In Hall, you promise to") and "better" not in own
    assert "You give the Lamp to Ada." in own
    assert "promise_kept" not in await told(lodge, "Tom")


async def test_a_promise_broken_out_of_sight_still_stands_for_whoever_it_was_made_to(lodge):
    await lodge.play("Tom> promise Pat -> bring Lamp to Pat\nTom> north")
    resolve(lodge, "Tom", resolves.give_up(goals_of(lodge["Tom"])[-1], "the lamp is too heavy"))
    assert (
        "The promise lasts less than a minute: the lamp is too heavy."
        in (await told(lodge))["promise_broken"]
    )
    assert list(await told(lodge, "Pat")) == ["promise"]


async def test_a_refusal_says_what_was_asked(lodge):
    lamp, ada = lodge["Lamp"], lodge["Ada"]
    resolve(lodge, "Tom", resolves.decline(ada, Wish(WishKind.BE, place=Named.of(lodge["Yard"]))))
    assert (await told(lodge))["decline"] == "Tom says no to Ada: In Hall, Tom refuses to go to Yard."
    resolve(lodge, "Ada", resolves.ask(lodge["Pat"], lamp.id, 1))
    resolve(lodge, "Pat", resolves.decline(ada, Wish(WishKind.BRING, Named.of(lamp), person=Named.of(ada))))
    assert "Ada asks you for the Lamp. You will not hear of it." in (await told(lodge, "Pat"))["decline"]


async def test_refusals_of_several_things_are_one_story(lodge):
    for name in ("Lamp", "Pie"):
        wish = Wish(WishKind.BRING, Named.of(lodge[name]), person=Named.of(lodge["Ada"]))
        resolve(lodge, "Tom", resolves.decline(lodge["Ada"], wish))
    assert (await told(lodge))["decline"].endswith("Asked by Ada for the Lamp and the Pie, Tom refuses.")


async def test_a_feud_names_its_causes(lodge):
    await lodge.play("Tom> take spectacles\nTom> talk to Ada You old goat.")
    line = lodge.world.recent[lodge["Ada"].id][-1]
    data = {"speaker": lodge["Tom"].id, "deed": "insult", "line": line.id}
    resolve(lodge, "Ada", resolves.Resolve(TAKEN, data))
    assert (await told(lodge))["feud"] == (
        "Ada has a grievance against Tom: Tom takes the Spectacles without asking, under Ada's very "
        "nose. Later, Ada takes offence at a remark from Tom: “You old goat.”"
    )
    regards = {(e["who"]["name"], e["whom"]["name"]): e["regard"] for e in (await account(lodge))["regards"]}
    assert regards == {("Ada", "Tom"): -3}


async def test_a_friendship_takes_deeds_on_both_sides(lodge):
    await lodge.play(
        "Tom> take lamp\nTom> give lamp to Ada\nAda> take spectacles\nAda> give spectacles to Tom"
    )
    assert (await told(lodge))["friendship"].startswith("Ada and Tom grow closer: Tom gives Ada the Lamp")


async def test_a_tug_of_war_counts_only_what_its_reader_saw(lodge):
    turn = "Pat> take spectacles\nPat> put spectacles in chest\n"
    turn += "Ada> take spectacles\nAda> put spectacles in urn\n"
    await lodge.play(turn * 2 + "Tom> north\n" + turn)
    assert (await told(lodge))["tug"] == (
        "A tug of war over the Spectacles: Pat picks the Spectacles up in Hall and puts them in the Chest. "
        "At 09:00 Ada takes them out of the Chest, then puts them in the Urn. Each of them takes them "
        "three times. Ada sees Pat take them, and is not pleased. The latest move comes at 09:02, when Ada "
        "puts them in the Urn."
    )
    assert "Each of them takes them twice." in (await told(lodge, "Tom"))["tug"]


async def test_only_a_maker_and_wizards_know_what_a_rule_made(lodge):
    await lodge.play("Una> bake\nUna> south\nUna> give pie to Pat\nPat> eat pie")
    assert (await told(lodge))["journey"] == (
        "The short life of the Pie: Una fiddles with the oven, then gives the Pie to Pat. "
        "At 09:00 Pat wolfs a pie."
    )
    assert (await told(lodge, None))["journey"] == "The Pie, from Una to Pat: Una gives the Pie to Pat."
    assert (await told(lodge, "Una"))["journey"].endswith("You bake a pie. You give the Pie to Pat.")


async def test_a_rumour_is_followed_from_mouth_to_mouth(lodge):
    await lodge.play(RUMOUR)
    assert (await told(lodge))["rumour"] == (
        "A word from Ada gets about: In Hall, Ada says to Tom: “The miller has buried a copper kettle.” When "
        "it reaches Una from Tom, it runs: “They say the miller buried a copper kettle somewhere.”"
    )
    assert 'copper kettle." (heard by Pat)' in await lodge.do("chronicle 1")
    (rumour,) = (await account(lodge))["rumours"]
    assert [(e["name"], e["depth"]) for e in rumour["path"]] == [
        ("Ada", 0),
        ("Tom", 1),
        ("Una", 2),
        ("Pat", 1),
    ]
    assert "Ada 09:00\n  ├─▶ Tom 09:00\n  │   └─▶ Una 09:00\n  └─▶ Pat" in await lodge.do("chronicle people")


@pytest.mark.parametrize(
    "later",
    [
        "Tom> talk to Pat The miller has buried a copper kettle.",  # Pat has heard it already.
        # Una had not heard it from anyone.
        "Wanda> down\nWanda> north\nUna> talk to Wanda The miller has buried a copper kettle.",
        "Tom> north\nTom> talk to Una My kettle cost the miller one copper.",
    ],
)
async def test_like_words_are_not_always_a_rumour(lodge, later):
    await lodge.play(f"Ada> talk to Tom The miller has buried a copper kettle.\n{later}")
    assert "rumour" not in await told(lodge)


async def test_scenes(lodge):
    await lodge.play("""
        Ada> say There is a dance in the Hall at ten.
        Tom> talk to Ada I shall wear boots.
        Ada> talk to Tom Boots, do.
        Ada> talk to Pat Will you come?
        > @watch all
        > @event Thunder rolls.
        Una> say Oh!
    """)
    lodge.runtime.keeper.pass_time(3600)
    await lodge.play("Ada> emote curtsies.\nTom> emote bows.")
    stories = await told(lodge)
    assert stories["happening"] == "Out of the blue: Thunder rolls. Soon after, Una says: “Oh!”"
    assert stories["gathering"].endswith("two people keep an appointment there: Ada and Tom.")
    assert stories["talk"].endswith("Tom says to Ada: “I shall wear boots.” Ada answers: “Boots, do.”")
    assert (await told(lodge, "Pat"))[
        "message"
    ] == "Ada has a word for you: At 09:00, in Hall: “Will you come?”"


async def test_the_weightier_story_comes_first_and_no_event_is_told_twice(lodge):
    await lodge.play(RUMOUR + "Pat> promise Ada -> bring Lamp to Ada\nPat> take lamp\nPat> give lamp to Ada")
    assert [story["kind"] for story in (await account(lodge))["stories"]][:2] == ["promise_kept", "rumour"]
    assert "journey" not in await told(lodge)
    short = await account(lodge, most=1)
    assert len(short["stories"]) == 1 and short["untold"] >= 1


async def test_a_world_may_reword_it_and_a_name_is_never_a_template(lodge):
    (lodge.path / "text").mkdir()
    (lodge.path / "text/mine.md").write_text("- chronicle.rumour.title: Psst! {whom} talks\n")
    await lodge.runtime.vault.refresh()
    await lodge.do("@rename Ada -> {room} Ada")
    await lodge.play(RUMOUR.replace("Ada>", "{room} Ada>"))
    assert (await told(lodge))["rumour"].startswith("Psst! {room} Ada talks: In Hall, {room} Ada says")


def test_every_template_that_the_stories_ask_for_is_well_formed(stage):
    texts = {
        key: text for key, text in stage.world.default_texts.items() if key.startswith("text:chronicle.")
    }
    for key, text in texts.items():
        assert not re.search(r"[][|]", re.sub(r"\[\w+\|\w+\]", "", text)), key


@pytest.mark.parametrize(
    ("goal", "task"),
    [
        ("Mend the nets.", "mend the nets"),
        ("Be brave", "be brave"),
        ("Mend my nets", ""),
        ("Redes rotas", ""),
    ],
)
def test_a_goal_follows_to_only_if_it_can(goal, task):
    assert as_task(goal) == task


def test_a_long_quotation_is_cut_where_it_shows():
    assert brief("It was a dark night. And stormy too, they say.", 30) == "It was a dark night. …"
    assert brief("word " * 20, 22) == "word word word word…"
