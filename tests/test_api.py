"""The Python API, and the transaction behind every line."""

import copy
import gc

import pytest

import miniworld
from tests.support import copy_world


def test_the_public_names_exist():
    for name in miniworld.__all__:
        assert getattr(miniworld, name).__name__ == name


async def test_sessions_send_lines_and_receive_numbered_events(starter):
    async with miniworld.open(starter, llm="off") as world:
        me, eliza = world.session(), world.session("Eliza")
        await me.send("north")
        reply = await me.send("say Hello")
    assert (reply.ok, reply.output, reply.actor, reply.room) == (
        True,
        'You say, "Hello"',
        "The Traveler",
        "The Garden",
    )
    events = [event async for event in eliza.events()]
    assert [event["text"] for event in events] == [
        "The Traveler arrives from The Lobby.",
        'The Traveler says, "Hello"',
    ]
    assert events[0]["number"] < events[1]["number"]
    with pytest.raises(miniworld.UserError, match="closed"):
        await me.send("look")


async def test_opening_a_world_leaves_the_garbage_collector_alone(starter, monkeypatch):
    touched = []
    for name in ("disable", "enable", "freeze", "unfreeze", "set_threshold"):
        monkeypatch.setattr(gc, name, lambda *args, name=name: touched.append(name))
    async with miniworld.open(starter, llm="off") as world:
        assert (await world.session().send("look")).ok
    assert touched == []


async def test_a_command_belongs_to_one_world(starter, tmp_path):
    other_folder = copy_world("starter", tmp_path / "other")
    async with miniworld.open(starter, llm="off") as world, miniworld.open(other_folder, llm="off") as other:

        @world.command("ring", "<bell>")
        def ring(call):
            """Ring a bell."""
            call.announce(f"{call.actor.name} rings {call.args}.")

        assert (await world.session().send("ring Great Tom")).output == "The Traveler rings Great Tom."
        assert "Ring a bell." in (await world.session().send("help ring")).output
        assert not (await other.session().send("ring Great Tom")).ok
        with pytest.raises(ValueError, match="already a command"):
            world.command("say")(ring)


@pytest.mark.parametrize("error", [miniworld.Refusal("Not today."), ZeroDivisionError()])
async def test_a_command_that_fails_leaves_no_trace(stage, error):
    @stage.runtime.command("wreck")
    def wreck(call):
        call.tx.create("room", "Rubble")
        call.tx.erase(stage["Moss"])
        call.announce("Crash!")
        raise error

    def state():
        world = stage.world
        fields = {id: obj.fields for id, obj in world.objects.items()}
        memories = {id: list(recent) for id, recent in world.recent.items() if recent}
        return copy.deepcopy((fields, memories, world.next_id, world.next_event))

    before = state()
    output = await stage.refused("wreck | because")
    assert output == "Not today." if isinstance(error, miniworld.Refusal) else "ZeroDivisionError" in output
    assert state() == before
    assert stage.heard() == []
    assert stage["Moss"] in stage["The Library"].occupants


async def test_an_unknown_character_is_named_with_those_there_are(stage):
    with pytest.raises(miniworld.UserError, match='"Zed". This world has: The Traveler, Eliza, Moss'):
        stage.runtime.session("Zed")


async def test_each_line_takes_one_step_when_the_world_is_not_live(stage):
    await stage.do("@set world step -> 5m")
    before = stage.world.clock
    await stage.do("look")
    assert stage.world.clock - before == 300


def test_the_clock_does_not_count_the_time_that_the_machine_slept(monkeypatch):
    from miniworld.daemons.world_keeper import clock as world_clock
    from miniworld.world.world import World

    readings = iter([0, 1, 3601, 3602])
    monkeypatch.setattr(world_clock, "time", type("Time", (), {"monotonic": lambda: next(readings)}))
    clock = world_clock.WorldClock(World(), running=True)
    assert [clock.now() for _ in range(3)] == [1, 6, 7]
