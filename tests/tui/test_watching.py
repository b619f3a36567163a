"""Watching, steering, detail and completion, as a session offers them to any front end."""

import pytest

from miniworld.errors import UserError
from miniworld.world.components.thinker import Thinker
from miniworld.world.fields import CHARACTER
from miniworld.world.watcher import WATCHER_ID
from tests.fakes import ScriptedModel
from tests.support import copy_world, open_world


def events(session):
    return [message for message in session.drain() if message["type"] == "event" and not message["own"]]


def texts(session):
    return [event["text"] for event in events(session)]


async def test_watch_follows_one_resident_from_room_to_room(stage):
    me = stage.session()
    await stage.do("@watch Eliza")
    await stage.do("say Nobody follows me.", "Moss")
    await stage.do("east", "Eliza")
    await stage.do("say Warm in here.", "Eliza")
    assert texts(me) == [
        "Eliza goes east to The Glasshouse.",
        "Eliza arrives from The Garden.",
        'Eliza says, "Warm in here."',
    ]
    assert (await me.view("surroundings"))["name"] == "The Glasshouse"
    await stage.do("@watch off")
    await stage.do("say Alone at last.", "Eliza")
    assert texts(me) == []
    assert (await me.view("surroundings"))["name"] == "The Lobby"


async def test_a_chronicle_tells_everything_once_and_reasons_only_when_asked(stage):
    me = stage.session()
    await stage.do("@tp Moss -> The Lobby")
    await stage.do("@watch all")
    await stage.do("say One. | the first secret", "Moss")
    await stage.do("think the second secret", "Eliza")
    assert "secret" not in str(seen := events(me))
    assert [event["text"] for event in seen] == ['Moss says, "One."', "Eliza pauses in thought."]
    await stage.do("@reasons")
    await stage.do("say Two. | to be counted", "Moss")
    await stage.do("look | an act that nobody sees", "Eliza")
    await stage.do("think bees", "Eliza")
    await stage.do("say Three.", "Moss")
    assert [event.get("reason") for event in events(me)] == ["to be counted", "bees", None]


async def test_a_wizard_who_is_demoted_stops_seeing_and_steering(stage):
    await stage.do("@set Moss role -> wizard")
    await stage.do("@reasons on", "Moss")
    await stage.do("@watch all", "Moss")
    await stage.do("select Eliza", "Moss")
    await stage.do("@set Moss role -> player")
    stage.heard("Moss")
    await stage.do("say Anyone there? | a secret", "Eliza")
    assert stage.heard("Moss") == []
    assert (await stage.session("Moss").send("look")).actor == "Moss"
    assert not stage.runtime.residents.suspended


async def test_a_watcher_with_no_body_stirs_scenes_and_leaves_no_trace(stage):
    watcher = stage.runtime.seat(None, wizard=True)
    for line in ("say hello", "north", "@dig Cellar", "@pause | why", "look"):
        assert not (await watcher.send(line)).ok, line
    assert (await watcher.send("@event Thunder.")).output == "It happens in 3 rooms, before 3 witnesses."
    assert texts(watcher) == ["Thunder."]
    assert [person["name"] for person in (await watcher.view("surroundings"))["people"]] == ["Eliza", "Moss"]
    for line in ("@watch Eliza", "@event A pear falls.", "look", "who", "map", "help", "@imp Moss", "@edit"):
        assert (await watcher.send(line)).ok, line
    remembered = {name: [m.text for m in stage.world.recent[stage[name].id]] for name in ("Eliza", "Moss")}
    assert remembered == {"Eliza": ["Thunder.", "A pear falls."], "Moss": ["Thunder."]}
    assert WATCHER_ID not in stage.world.objects and WATCHER_ID not in stage.world.recent


async def test_a_spectator_can_do_nothing_and_sees_no_private_room(stage):
    spectator = stage.runtime.seat(None)
    await stage.do("@set The Garden private -> true")
    spectator.drain()
    await stage.do("say Between these walls.", "Eliza")
    assert not (await spectator.send("@reasons on")).ok
    seen = [spectator.drain(), *[await spectator.view(name) for name in ("surroundings", "map", "find_room")]]
    assert "Eliza" not in str(seen) and "Garden" not in str(seen) and "Moss" in str(seen)
    for name in ("portrait", "mermaid", "save_source"):
        with pytest.raises(UserError, match="Only a wizard"):
            await spectator.view(name)


async def test_select_takes_over_and_lets_go(stage):
    residents = stage.runtime.residents
    await stage.play("""
        > select Eliza
        You are now Eliza.
        > south
        The Lobby
        > @dig Potting Shed
        > select Eliza, Moss
        You are now Eliza and Moss.
        > say Together.
        (Eliza) You say, "Together."
        (Moss) You say, "Together."
        > cycle
        You are now Eliza.
        > cycle
        You are now Moss.
        > where
        The Library
        > cycle
        You are now Eliza and Moss.
        > select Nobody Known
        ! There is no character
    """)
    assert stage["Eliza"].room.name == "The Lobby"
    assert residents.suspended == {stage["Eliza"].id, stage["Moss"].id}
    await stage.do("select me")
    assert not residents.suspended
    assert (await stage.session().send("look")).actor == "The Traveler"


async def test_one_steers_at_a_time_and_leaving_lets_go(stage):
    first, second = stage.runtime.seat(None, wizard=True), stage.session()
    assert (await first.send("select all agents")).ok
    assert (await second.send("select Moss")).output == "Somebody else is steering Moss."
    assert (await first.send("select Traveler")).output == "The Traveler is played by a person."
    await first.close()
    assert not stage.runtime.residents.suspended
    assert (await second.send("cycle")).output.startswith("You are now Eliza")


async def test_pace_and_trial_turns(stage):
    await stage.runtime.shoggoth.reconnect([ScriptedModel()])
    await stage.do("north")
    await stage.do("say Eliza, how are the bees?")
    before = stage.world.next_event
    assert "Eliza would: " in await stage.do("@try Eliza")
    assert stage.world.next_event == before
    assert "Eliza took a turn" in await stage.do("@step Eliza")
    assert stage.world.next_event > before
    await stage.do("@speed x4")
    status = await stage.session().view("status")
    assert (status["paused"], status["speed"]) == (True, 4)
    await stage.do("@resume")
    assert not stage.runtime.residents.paused
    for speed in ("0", "nan", "1e9", "-1", "fast"):
        assert "a number from" in await stage.refused(f"@speed {speed}")


async def test_each_level_of_detail(stage):
    async def garden():
        told = await stage.do("north")
        await stage.do("south")
        return told.split("\n")[1:]

    description = stage["The Garden"].description
    await stage.do("detail brief")
    assert description in await garden()
    again = await garden()
    assert (again[0], again[-1]) == ("The Garden", "Eliza is here.") and description not in again
    await stage.do("superbrief")
    assert await garden() == ["The Garden"]
    await stage.do("glyph")
    assert await garden() == ["G"]
    assert stage["The Lobby"].description in await stage.do("look")
    await stage.do("verbose")
    assert description in await garden()
    await stage.do("infodump")
    assert stage["Eliza"].description in "".join(await garden())
    assert "The levels are" in await stage.refused("detail loud")


@pytest.mark.parametrize(
    "by, line, start, options",
    [
        (None, "whis", 0, ["whisper"]),
        (None, "telep", 0, ["@teleport"]),
        (None, "go no", 3, ["north"]),
        (None, "@tp gar", 4, ["The Garden"]),
        (None, "@tp The Cl", 4, ["The Clock Loft"]),
        (None, "select Eliza, m", 14, ["me", "Moss"]),
        (None, "detail s", 7, ["superbrief"]),
        (None, "say El", 6, []),
        ("Eliza", "@telep", 0, []),
        ("Eliza", "map The L", 9, []),
    ],
)
async def test_completion_offers_only_what_the_typist_could_use(stage, by, line, start, options):
    await stage.do("@set Eliza found ->")
    assert await stage.session(by).view("completions", line=line) == {"start": start, "options": options}


async def test_the_household_gathers_for_supper(tmp_path):
    async with open_world(copy_world("household", tmp_path / "world"), seed=1) as stage:
        residents = [one for one in stage.world.of_type(CHARACTER) if Thinker(one).uses_model]
        assert len(residents) == 5 and not stage.runtime.vault.faults
        await stage.runtime.shoggoth.reconnect([ScriptedModel()])
        stage.runtime.keeper.pass_time(11 * 60)
        async for _ in stage.runtime.residents.turns(until=stage.world.clock + 5 * 60):
            if all(one.room.name == "The Kitchen" for one in residents):
                break
        assert {one.room.name for one in residents} == {"The Kitchen"}
