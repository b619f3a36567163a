"""Readings become wishes: roles are matched to the world, and doubts are put to the speaker."""

import pytest

from miniworld.minds.understanding.phrases import noun_phrase
from miniworld.minds.understanding.shapes import Kind
from miniworld.world.conditions import written
from tests.fakes.understanding import Told, reading
from tests.support import open_world, write_files


def thing(place, fields="", text=""):
    return "\n".join(filter(None, ("---", place and f'location: "[[{place}]]"', fields, "---", text, "")))


def verb(typed, step="Tell: Done."):
    return f"## Rules\n- When someone types {typed}\n\t- {step}"


FILES = {
    "world.md": '---\nformat: 1\nstart: "[[The Hall]]"\nplayer: "[[Pat]]"\n---\n',
    "rooms/The Hall.md": '---\nexits:\n  down: "[[The Cellar]]"\n---\n' + verb('"sweep"'),
    "rooms/The Cellar.md": '---\nexits:\n  up: "[[The Hall]]"\n---\n',
    "characters/Pat.md": thing("The Hall", "mind: player"),
    "characters/Ada.md": thing("The Hall", "", "## Profile\nYou help."),
    "characters/Bo.md": thing("The Cellar", "", "## Profile\nYou lurk."),
    "items/Brass Key.md": thing("The Hall", "", "Bent."),
    "items/Iron Key.md": thing("The Hall"),
    "items/Bone Key.md": thing("The Hall", "hidden: true"),
    "items/Glass Key.md": thing("The Cellar"),
    "items/Red Book.md": thing("Ada"),
    "items/Blue Book.md": thing("The Cellar"),
    "items/Coin.md": thing("Ada", "count: 30"),
    "items/Lantern.md": thing("The Cellar", "aliases: [lamp]"),
    "items/Toolbox.md": thing("The Cellar", "container: closed"),
    "items/Letter to Bo.md": thing("The Cellar"),
    "items/Two of Spades.md": thing("The Cellar"),
    "items/Bell.md": thing("The Cellar", "fixed: true", verb('"ring it" or "toll it"')),
    "items/Kettle.md": thing("The Hall", "fixed: true", verb('"brew tea"', "Create [[Cup of Tea]] in actor")),
    "items/Cup of Tea.md": "Hot.\n",
}


@pytest.fixture
async def house(tmp_path):
    async with open_world(write_files(tmp_path, FILES)) as stage:
        yield stage


async def heard(house, read, line="Words.", pending=None):
    return await Told({line: read}).line(house["Ada"], house["Pat"], line, pending)


def wishes(house, found):
    return "; ".join(written(wish, house.world) for wish in found.wishes)


async def test_each_errand_becomes_its_wish(house):
    for errand, roles, expected in [
        ("bring", {"thing": "the lamp"}, "bring Lantern to Pat"),
        ("bring", {"thing": "a lantren", "source": "the cellar"}, "bring Lantern from The Cellar to Pat"),
        ("bring", {"thing": "three of your coins", "to": "Bo"}, "bring 3 Coin to Bo"),
        ("bring", {"thing": "all your coins"}, "bring 30 Coin to Pat"),
        ("bring", {"thing": "the two of spades"}, "bring Two of Spades to Pat"),
        ("bring", {"thing": ["the lamp", "some tea"]}, "bring Lantern to Pat; bring Cup of Tea to Pat"),
        ("bring", {"thing": "Bo"}, 'tell Bo that "Pat is asking for you"'),
        ("take", {"thing": "the iron key"}, "have Iron Key"),
        ("put", {"thing": "the lamp", "to": "the tool box"}, "put Lantern in Toolbox"),
        ("put", {"thing": "the lamp", "to": "the toolbox lid"}, "put Lantern in Toolbox"),
        ("put", {"thing": "your book"}, "put Red Book in The Hall"),
        ("put", {"thing": "your book", "to": "downstairs"}, "put Red Book in The Cellar"),
        ("use", {"verb": "tolling", "thing": "the bell"}, "use ring on Bell"),
        ("use", {"verb": "use", "thing": "the bell"}, "use ring on Bell"),
        ("use", {"verb": "brew", "thing": "some tea"}, "use brew on Kettle"),
        ("use", {"verb": "sweep"}, "use sweep on The Hall"),
        ("use", {"verb": "shut", "thing": "the toolbox"}, "use close on Toolbox"),
        ("follow", {}, "follow Pat"),
        ("follow", {"to": "Bo"}, "follow Bo"),
        ("go", {"to": "the cellar"}, "wait in The Cellar"),
        ("go", {"to": "the kettle"}, "wait in The Hall"),
        ("go", {"to": "the bell"}, "find out where Bell is"),
        ("wait", {}, "wait in The Hall"),
        ("tell", {"to": "Bo", "words": "I have my coat"}, 'tell Bo that "Pat has Pat\'s coat"'),
        ("find_out", {"thing": "the lamp", "words": "where the lamp is"}, "find out where Lantern is"),
        ("find_out", {"thing": "the bell", "words": "who rang the bell"}, 'find out "who rang the bell"'),
    ]:
        assert wishes(house, await heard(house, reading(f"request {errand}", **roles))) == expected


async def test_only_a_request_or_a_prohibition_has_wishes(house):
    for kind in Kind:
        found = await heard(house, reading(f"{kind} bring", thing="the lamp"))
        assert found.kind == kind and bool(found.wishes) == (kind in (Kind.REQUEST, Kind.PROHIBITION))
    found = await heard(house, reading("request unfollow"))
    assert (found.kind, wishes(house, found)) == (Kind.PROHIBITION, "follow Pat")


async def test_what_fits_nothing_is_reported_and_not_replaced(house):
    found = await heard(house, reading("request bring", thing=["a unicorn", "the lamp"]))
    assert (found.missing, wishes(house, found)) == ("a unicorn", "bring Lantern to Pat")
    found = await heard(house, reading("request put", thing="the lamp", to="the oven"))
    assert (found.missing, found.wishes) == ("the oven", ())
    found = await heard(house, reading("request use", verb="paint", thing="the bell"))
    assert (found.missing, found.wishes) == ("paint the bell", ())


async def test_a_doubt_names_only_what_she_has_seen_and_a_short_answer_ends_it(house):
    doubt = await heard(house, reading("request put", thing="the key", to="the toolbox"))
    assert not doubt.wishes and {*doubt.candidates} == {house["Brass Key"].id, house["Iron Key"].id}
    for answer, keys in [
        ("The iron one.", ["Iron"]),
        ("not the iron one", ["Brass"]),
        ("The bent one, please", ["Brass"]),
        ("Both.", ["Brass", "Iron"]),
        ("It looks like rain.", []),
    ]:
        found = await heard(house, reading("remark"), answer, doubt)
        assert wishes(house, found) == "; ".join(f"put {key} Key in Toolbox" for key in keys)
    assert (await heard(house, reading("never_mind"), "Forget the iron one.", doubt)).kind == Kind.NEVER_MIND


async def test_a_known_thing_goes_before_an_unseen_one_unless_the_place_is_given(house):
    found = await heard(house, reading("request take", thing="the book"))
    assert wishes(house, found) == "have Red Book"
    found = await heard(house, reading("request take", thing="the book", source="the cellar"))
    assert wishes(house, found) == "have Blue Book from The Cellar"


async def test_a_to_inside_a_name_is_no_destination(house):
    told = Told(
        {
            "Put the letter to Bo in the toolbox.": reading("request bring", thing="the letter", to="Bo"),
            "Put the Letter in the toolbox.": reading("request put", thing="the Letter", to="the toolbox"),
            "Take the letter to Bo.": reading("request bring", thing="the letter", to="Bo"),
            "Take the Letter.": reading("request take", thing="the Letter"),
            "Get me the iron key to the cellar.": reading(
                "request bring", thing="the iron key", to="the cellar"
            ),
        }
    )
    for line, expected in [
        ("Put the letter to Bo in the toolbox.", "put Letter to Bo in Toolbox"),
        ("Take the letter to Bo.", "bring Letter to Bo to Bo"),
        ("Get me the iron key to the cellar.", "bring Iron Key to Pat"),
    ]:
        assert wishes(house, await told.line(house["Ada"], house["Pat"], line)) == expected


async def test_a_things_own_verb_for_me_is_no_fetching(house):
    found = await heard(house, reading("request bring", thing="the bell"), "Toll the bell for me.")
    assert wishes(house, found) == "use ring on Bell"


async def test_an_invitation_is_not_refused_for_lack_of_a_party(house):
    line = "There is a party in the cellar at six, please come."
    assert (await heard(house, reading("request bring", thing="a party"), line)).kind == Kind.REMARK


async def test_it_is_what_was_last_spoken_of(house):
    await house.do("say I miss my lamp.")
    assert wishes(house, await heard(house, reading("request bring", thing="it"))) == "bring Lantern to Pat"


async def test_a_statement_of_whereabouts_is_taken_as_said_even_if_false(house):
    found = await heard(house, reading("whereabouts", thing="the lamp", source="the toolbox"))
    assert found.sighting == (house["Lantern"].id, house["Toolbox"].id)
    assert not (await heard(house, reading("whereabouts", thing="the moon", source="the toolbox"))).sighting


async def test_a_goal_is_its_holders_own_and_asks_no_question(house):
    told = Told(
        {
            "Fetch the Lantern.": reading("request bring", thing="the Lantern"),
            "Get a key.": reading("request take", thing="a key"),
            "Be below.": reading("request go", to="the cellar"),
            "Never take it.": reading("prohibition take", thing="the lamp"),
        }
    )
    for goal, expected in [
        ("Fetch the [[Lantern]].", "have Lantern"),
        ("Get a key.", "have Brass Key"),
        ("Be below.", "be in The Cellar"),
        ("Never take it.", ""),
        ("Be happy.", ""),
    ]:
        found = await told.goal(house["Ada"], goal)
        assert found.is_read and wishes(house, found) == expected


@pytest.mark.parametrize(
    ("text", "name", "amount"),
    [
        ("twenty-five coins", "coins", 25),
        ("two dozen eggs", "eggs", 24),
        ("a couple of those pears", "pears", 2),
        ("1,200 credits", "credits", 1200),
        ("that old hat of yours", "old hat", 1),
        ("that one", "", 1),
    ],
)
def test_noun_phrases(text, name, amount):
    assert noun_phrase(text)[:2] == (name, amount)
