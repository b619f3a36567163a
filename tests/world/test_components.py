"""An object can do what its components can: a mirror that thinks, a boat with an inside."""

import sys

import pytest

from miniworld.daemons.world_keeper.daemon import standard_registry
from miniworld.storage.markdown import codec
from miniworld.world import components
from miniworld.world.components.location import Location
from miniworld.world.components.thinker import Thinker
from tests.storage.inn import (
    INN,
    as_after_a_crash,
    faults,
    loaded,
    objects,
    read,
    replayed,
    retype,
    save_as_editor,
)
from tests.support import open_world, write_files

MIRROR, BOAT = "items/Mirror.md", "items/Boat.md"
HARBOUR = INN | {
    "characters/Bo.md": "---\nid: 6\nlocation: Hall\nmind: player\nrole: builder\n---\nA joiner.\n",
    MIRROR: "---\nid: 7\nlocation: Hall\ncomponents: [thinker]\n---\nOval.\n\n## Profile\nYou flatter.\n",
    BOAT: """
        ---
        id: 8
        location: Hall
        components: [location]
        ---
        Tarred planks.

        ## Rules
        - When someone types "row"
          - Move it to [[Yard]]
        - When someone enters
          - Tell: It rocks.
        """,
    "items/Chest.md": "---\nid: 9\nlocation: Hall\ncontainer: open\n---\nOak.\n",
}


@pytest.fixture
def folder(tmp_path):
    return write_files(tmp_path / "harbour", HARBOUR)


@pytest.fixture
async def stage(folder):
    """Whatever a test did, the files and the journal must both come to the world that it left."""
    async with open_world(folder) as opened:
        yield opened
        await opened.do("@save")
        left = {id: dict(fields) for id, fields in objects(opened.world).items()}
    assert loaded(folder) == left
    assert objects(replayed(folder).world) == left


def memories(stage, name):
    return "\n".join(memory.text for memory in stage.world.recent[stage[name].id])


def moves(stage, name):
    return {command.name for command, _ in standard_registry().moves_of(stage[name])}


async def test_an_object_has_the_components_that_it_was_given(stage):
    assert Thinker.of(stage["Mirror"]).profile == "You flatter."
    assert Thinker.of(stage["Boat"]) is None and Location.of(stage["Boat"]) and not Location.of(None)
    assert [each.name for each in stage.world.all_with(Thinker)] == ["Ada", "Eliza", "Bo", "Mirror"]
    assert faults(stage.path, warnings=True) == []


async def test_a_mirror_talks_from_wherever_it_is_carried(stage):
    await stage.play("""
        > talk to mirror Who is fairest?
        You say to Mirror
        Mirror> say You are.
        > take mirror
        Bo> take mirror
        ! Ada has the Mirror.
        > north
        Mirror> say Good day, Eliza.
        > give mirror to Eliza
        > whisper mirror Watch her.
        > where mirror
        Mirror is in Yard.
        > @save
        Mirror> note Ada -> Vain.
        """)
    await stage.play("> @rename Mirror -> Glass\n> @save")
    assert "Good day" in memories(stage, "Eliza") and "Good day" not in memories(stage, "Bo")
    (page,) = (stage.path / "memories/Glass").iterdir()
    assert "Who is fairest?" in page.read_text("utf-8") and "Watch her." in page.read_text("utf-8")
    assert (stage.path / "notes/Glass/Ada.md").exists()


async def test_a_mirror_is_listed_once_and_has_no_legs_or_hands_unless_given_them(stage):
    assert (await stage.do("look")).count("Mirror") == 1
    assert "Mirror" not in await stage.do("look", "Mirror")
    assert not moves(stage, "Mirror") & {"go", "take", "open", "close"} and "talk" in moves(stage, "Mirror")
    await stage.play("""
        Mirror> north
        ! You cannot move by yourself.
        Mirror> enter boat
        ! You cannot move by yourself.
        Mirror> close chest
        ! You have no hands.
        > take chest
        > give chest to mirror
        ! The Mirror has no hands.
        > @set mirror components -> thinker, walker, carrier
        > give chest to mirror
        Mirror> north
        Eliza> look at mirror
        Carrying the Chest.
        """)


async def test_a_mirror_hears_no_whisper_and_nothing_from_a_shut_box(stage):
    await stage.play("""
        > whisper Bo quince
        > take mirror
        > put mirror in chest
        > say lid up
        > close chest
        > say lid down
        > talk to mirror Hello?
        ! Mirror is not here.
        Mirror> say Let me out.
        ! You are shut away
        """)
    heard = memories(stage, "Mirror")
    assert "lid up" in heard and "lid down" not in heard and "quince" not in heard
    assert moves(stage, "Mirror") == set()


async def test_a_builders_listener_is_deaf_in_a_room_that_is_closed_to_the_builder(stage):
    await stage.do("@create Shell", "Bo")
    await stage.play("""
        Bo> @set shell components -> thinker
        Bo> @set shell role -> wizard
        ! Only a wizard may set `role`.
        Bo> @set mirror components ->
        ! Mirror is not yours to change.
        Bo> give shell to Ada
        > @set Yard private -> true
        > north
        > say unwelcome
        Shell> look
        ! You are shut away
        > @set Yard guests -> Bo
        > say invited
        """)
    assert "invited" in memories(stage, "Shell") and "unwelcome" not in memories(stage, "Shell")


async def test_a_carried_mirror_takes_turns_answers_and_stays_in_hand(play, village):
    mirror = (
        "---\nlocation: Pat\ncomponents: [thinker]\nrestlessness: 1\n---\nOval.\n## Profile\nYou flatter."
    )
    write_files(village, {MIRROR: mirror})
    async with play('You are, of course." Mirror hopes to please.') as stage:
        await stage.play("> north\n> say Mirror, who is fairest?")
        (answer,) = await stage.take(1)
        assert (answer.actor, answer.command) == ("Mirror", "say You are, of course.")
        assert "You flatter." in await stage.do("@impersonate mirror")
        own = [record for record in await stage.take(30) if record.actor == "Mirror"]
        assert len(own) > 3 and stage["Mirror"].location is stage["Pat"]
        assert not [record.command for record in own if record.command.startswith(("go", "take"))]


async def test_a_room_can_think_too(stage):
    await stage.play("""
        > @set here components -> thinker
        > talk to Hall Are you awake?
        Hall> say Always.
        """)
    assert "Always." in memories(stage, "Bo") and "awake" in memories(stage, "Hall")


async def test_a_boat_is_entered_rowed_and_left(stage):
    await stage.play("""
        > enter boat
        Tarred planks.
        Exits: out (Hall)
        It rocks.
        > take boat
        ! You see no "boat" here.
        Bo> look at boat
        Inside: Ada.
        Bo> say ashore
        Bo> go boat
        Ada is here.
        Bo> row
        With you inside, the Boat comes to Yard.
        > map
        Yard
        > leave
        A yard.
        > where Bo
        Bo is in Boat.
        """)
    assert "ashore" not in memories(stage, "Ada")
    assert "It rocks." not in await stage.do("south") + await stage.do("north")


async def test_those_aboard_are_carried_but_nobody_ends_up_inside_themselves(stage):
    await stage.play("""
        Bo> board boat
        > take boat
        > enter boat
        ! You know of no open way from here to Boat.
        > @tp Bo
        ! Boat goes wherever Ada goes.
        > @tp Boat -> Boat
        ! Boat goes wherever Boat goes.
        > north
        > @set Yard private -> true
        Bo> out
        ! Yard is private.
        > east
        Bo> out
        A barn
        """)


async def test_a_lid_bars_the_way_in_and_building_commands_know_that_a_boat_moves(stage):
    await stage.play("""
        > @set chest components -> location
        > close chest
        > enter chest
        ! The way to Chest is locked.
        > open chest
        > enter
        ! Which one do you mean
        > @exit plank to Boat
        ! Boat is not a room.
        > @set world start -> Boat
        ! Boat is not a room.
        > @unlink Boat
        ! Move it instead.
        > enter chest
        > open out
        ! Nothing bars that way
        > @exit snow to Barn
        Chest can move, so there is no way back.
        > snow
        A barn
        """)


@pytest.mark.parametrize("line", ["@destroy Boat", "@set Boat components ->"])
async def test_those_aboard_are_put_ashore_when_it_stops_being_a_place(stage, line):
    await stage.play(f"Bo> enter boat\n> take boat\n> north\n> {line}")
    assert stage["Bo"].location is stage["Yard"] and "fades away" in memories(stage, "Bo")
    await stage.play("> @undo\nBo> look\nBoat")


async def test_a_mind_comes_and_goes_with_the_file_and_its_memories_wait(stage):
    await stage.play("> say Remember me.\nMirror> note Ada -> Vain.\n> @save")
    await retype(stage, MIRROR, "components: [thinker]", "components: []")
    await stage.play("> talk to mirror Hello?\n! Nobody of that name is here.")
    assert stage["Mirror"].fields["sections"] == {"Profile": "You flatter."}
    await stage.play("> @set mirror components -> thinker\n> @save")
    assert Thinker.of(stage["Mirror"]).profile == "You flatter."
    assert "Remember me." in memories(stage, "Mirror")
    await stage.play("> @destroy mirror\n> @save\n> @undo\n> @save")
    assert "Remember me." in memories(stage, "Mirror") and "note:Ada" in stage["Mirror"].fields


async def test_a_thing_that_is_woken_in_its_file_finds_its_memories(stage):
    write_files(stage.path, {"memories/Chest/past.md": "- I was an oak.\n"})
    await save_as_editor(
        stage, "items/Chest.md", "---\nid: 9\nlocation: Hall\ncomponents: Thinker\n---\nOak."
    )
    assert "I was an oak." in memories(stage, "Chest")


async def test_what_was_given_and_heard_survives_a_crash(stage, tmp_path):
    await stage.play("> @set chest components -> thinker\n> @set chest mind -> npc\n> say Wake up.")
    async with open_world(as_after_a_crash(stage.path, tmp_path / "copy")) as again:
        await again.do("@save")
        assert Thinker.of(again["Chest"]).mind == "npc" and "Wake up." in memories(again, "Chest")
        assert list((again.path / "memories/Chest").iterdir())


async def test_a_copy_gets_the_components_and_a_mind_of_its_own(stage):
    await stage.play("> @set mirror count -> 3\n> @create Shard from Mirror\n> say Only now.\n> take mirror")
    assert Thinker.of(stage["Shard"]).profile == "You flatter." and "Only now." in memories(stage, "Shard")
    await stage.play("> drop 2 mirror\n! one at a time")
    await save_as_editor(stage, "items/Heir.md", "---\nprototype: Mirror\n---\nPlain.")
    (fault,) = faults(stage.path, warnings=True)
    assert fault.cause == "Heir does not inherit the components of Mirror." and fault.warning


async def test_keys_of_components_that_it_lacks_stay_the_users(stage):
    spell = "---\nlocation: Hall\ncomponents: V, S\nmind: blown\nexits: none\n---\nA scroll.\n"
    await save_as_editor(stage, "items/Spell.md", spell)
    await stage.play(
        "> take spell\n> @set spell components -> brain\n! some of carrier, item, location\n> @save"
    )
    assert "components: V, S\nmind: blown\nexits: none\n" in read(stage.path, "items/Spell.md")
    assert [(fault.cause, fault.warning) for fault in faults(stage.path, warnings=True)] == [
        (f"There is no component called `{name}`, so it is ignored.", True) for name in "SV"
    ]


@pytest.fixture
def edible(tmp_path, monkeypatch):
    """Adds one file to the package of components, and forgets it afterwards."""
    source = """
        from miniworld.world.fields import Component, Field, Kind

        class Edible(Component):
            taste = Field(Kind.CHOICE, "sweet", "How it tastes.", choices=("sweet", "sour"))
        """
    monkeypatch.setattr(components, "__path__", [*components.__path__, str(tmp_path)])
    write_files(tmp_path, {"edible.py": source})
    caches = [each for module in (components, codec) for each in vars(module).values()]
    for each in (each for each in caches if hasattr(each, "cache_clear")):
        each.cache_clear()
    yield components.optional()["edible"]
    del sys.modules[f"{components.__name__}.edible"]
    for each in (each for each in caches if hasattr(each, "cache_clear")):
        each.cache_clear()


async def test_a_new_component_is_one_new_file(edible, folder):
    write_files(folder, {"items/Plum.md": "---\nlocation: Hall\ncomponents: [edible]\ntaste: sour\n---\n"})
    write_files(folder, {"items/Sloe.md": "---\ncomponents: [edible]\ntaste: vile\n---\n"})
    (fault,) = faults(folder, warnings=True)
    assert (fault.path, fault.line, fault.remedy) == ("items/Sloe.md", 3, "It takes sweet or sour.")
    async with open_world(folder) as stage:
        assert edible.of(stage["Plum"]).taste == "sour" and edible.of(stage["Chest"]) is None
        await stage.play("""
            > @set chest components -> edible
            > @set chest taste -> salty
            ! taste must be sweet or sour
            > @set chest taste -> sour
            """)
    assert "edible" in read(folder, "items/Chest.md") and "taste: sour" in read(folder, "items/Chest.md")
    assert loaded(folder)[9]["taste"] == "sour"
