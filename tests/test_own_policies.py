import asyncio
import dataclasses
import gc
import time
from random import Random

import pytest

import miniworld
from tests.hamlet import HAMLET
from tests.support import write_files


async def idle(seen):
    return None


async def play(folder, turns, seed=1, **policies):
    policies = {"Ada": idle, "Tom": idle, "Una": idle, **policies}
    # `embedded` would download a model, were one asked for.
    async with miniworld.open(folder, llm="embedded", live=False, seed=seed, policies=policies) as world:
        taken = await world.run(turns)
        assert not world.shoggoth.pool.stations
        return taken


async def test_a_policy_sees_only_what_its_character_may_know(hamlet_folder):
    write_files(
        hamlet_folder,
        {
            "characters/Ada.md": '---\nlocation: "[[The Lane]]"\nthink_interval: 60\n'
            "props: {curse: SECRET}\n---\n",
            "characters/Tom.md": HAMLET["characters/Tom.md"] + "\n## Profile\nA SECRET smuggler.\n",
            "items/Pearl.md": '---\nname: SECRET\nlocation: "[[The Lane]]"\nhidden: true\n---\n',
            "items/Bun.md": '---\nlocation: "[[Ada]]"\ncount: 3\n---\n## Rules\n'
            '- When someone types "eat it": Tell: Yum.\n',
        },
    )
    lines = ["whisper Una SECRET word | SECRET reason", "think SECRET thought", "say Good day. | SECRET"]
    shown = []

    async def tom(seen):
        return lines.pop(0) if lines else None

    async def ada(seen):
        shown.append(seen)
        if len(shown) == 1:
            seen.exits.clear()
        return "go up" if len(shown) == 2 else None

    await play(hamlet_folder, 12, Ada=ada, Tom=tom)
    assert "SECRET" not in repr(shown)
    last, events = shown[-1], [event for seen in shown for event in seen.events]
    assert (last.name, last.room, last.here) == ("Ada", "The Lane", ["Tom", "Una"])
    assert last.exits == {"west": "The Green", "east": "The Café"}
    assert (last.inventory, last.things, last.verbs) == ({"Bun": 3}, {}, ["eat Bun"])
    # The whisper and the thought are seen, and not heard.
    assert [event["speaker"] for event in events] == [None, None, "Tom"]
    assert [event["words"] for event in events] == ["", "", "Good day."]
    assert [(seen.ok, bool(seen.reply)) for seen in shown] == [(1, 0), (1, 0), (0, 1), (1, 0)]

    reachable = [getattr(last, field.name) for field in dataclasses.fields(last)]
    for value in reachable:
        assert type(value) in (str, int, bool, type(None), list, dict, Random)
        reachable += gc.get_referents(value) if isinstance(value, list | dict) else []


async def test_a_seed_repeats_a_policys_chance_and_its_state_is_kept(tmp_path):
    async def counter(seen):
        seen.state["said"] = seen.state.get("said", 0) + 1
        return f"say {seen.state['said']} {seen.random.randrange(10**9)}"

    runs = [
        [
            (turn["at"], turn["command"])
            for turn in await play(write_files(tmp_path / str(index), HAMLET), 9, seed, Ada=counter)
            if turn["actor"] == "Ada" and turn["source"] == "policy"
        ]
        for index, seed in enumerate((1, 1, 2))
    ]
    assert runs[0] == runs[1] != runs[2]
    assert [command.split()[1] for _, command in runs[0]] == ["1", "2", "3"]
    # Alone in a room, it still keeps its interval.
    assert len({at[-2:] for at, _ in runs[0]}) == 1 and int(runs[0][2][0][-5:-3]) == 2


async def raises(seen):
    return seen.known["pot"]


async def waits(seen):
    await asyncio.Event().wait()


async def blocks(seen):
    time.sleep(60)


async def counts(seen):
    return 7


async def rambles(seen):
    return "say One.\nsay Two."


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        (raises, r"`raises`, playing Ada, raised KeyError: 'pot' \(.*test_own_policies.py:\d+\)"),
        (waits, r"gave no line within 0.1 s \(.*test_own_policies.py:\d+\)"),
        (blocks, r"gave no line within 0.1 s \(.*test_own_policies.py:\d+\)"),
        (counts, "returned 7. Return a line"),
        (rambles, "A turn is one line"),
        ("counts", "Give the function itself"),
    ],
)
async def test_a_faulty_policy_is_named_with_its_fault(hamlet_folder, monkeypatch, policy, message):
    monkeypatch.setenv("MINIWORLD_TIMEOUT", "0.1")
    with pytest.raises(miniworld.UserError, match=message):
        await play(hamlet_folder, 3, Ada=policy)


async def test_a_fault_in_a_live_world_ends_the_block(hamlet_folder):
    with pytest.raises(miniworld.UserError, match="raised KeyError"):
        async with miniworld.open(hamlet_folder, policies={"Ada": raises}) as world:
            with pytest.raises(miniworld.UserError, match="live=False"):
                await world.run(1)
            await world.session().send("say Ada, hello?")
            await asyncio.Event().wait()
    with pytest.raises(miniworld.UserError, match="Vi takes no turns"):
        await play(hamlet_folder, 1, Vi=idle)
