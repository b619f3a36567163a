"""Runs with `parallel` above 1, and runs that are stopped and taken up again."""

import asyncio
import json
import random
from contextlib import suppress
from itertools import pairwise

import pytest

from miniworld.daemons.residents.lockstep.resuming import RUN_FILE
from miniworld.daemons.residents.turn import OUTRUN
from miniworld.models.protocol import ModelError
from tests.fakes import ScriptedModel, sentence
from tests.fakes.scripted import unscripted
from tests.forking import forked, played
from tests.support import copy_world, open_world, write_files

LINES = ("say {}", "say {}", "go north", "go south", "take lamp", "drop it", "think {}", "")


class Shuffling(ScriptedModel):
    """Its replies follow from the request alone, and come back in an order that is drawn by `order`."""

    def __init__(self, order=0, **abilities):
        super().__init__(answer=self.reply, **abilities)
        self.order = random.Random(order)
        self.out = self.most_out = 0
        self.answered = []

    def reply(self, request):
        dice = random.Random(repr(request))
        if request.regex or request.schema or request.prefill:
            return unscripted(request.regex, request.schema, dice)
        return dice.choice(LINES).format(sentence(dice))

    async def complete(self, name, request, owner, on_text=None):
        self.out += 1
        self.most_out = max(self.most_out, self.out)
        try:
            for _ in range(self.order.randrange(80)):
                await asyncio.sleep(0)
        finally:
            self.out -= 1
        self.answered.append(request.seed)
        return await super().complete(name, request, owner, on_text)


def large(order=0):
    return Shuffling(order, billions=27)


def cloister(folder, monks=8, settings="recall: off"):
    files = {
        "world.md": f"---\nformat: 1\nsettings: {{{settings}}}\n---\n",
        "items/Lamp.md": "---\nlocation: Cell 0\n---\nBrass.",
    }
    for cell in range(4):
        exits = f"north: Cell {(cell + 1) % 4}, south: Cell {(cell - 1) % 4}"
        files[f"rooms/Cell {cell}.md"] = f"---\nexits: {{{exits}}}\n---\nBare walls."
    for monk in range(monks):
        files[f"characters/Monk {monk}.md"] = f"---\nlocation: Cell {monk // 2}\n---\nA monk."
    return write_files(folder, files)


async def test_the_order_in_which_replies_arrive_changes_nothing(tmp_path):
    servers = [large(order) for order in range(3)]
    runs = [
        await played(cloister(tmp_path / str(number)), 40, server, parallel=4)
        for number, server in enumerate(servers)
    ]
    assert runs[0] == runs[1] == runs[2] and len(runs[0][0]) == 40
    assert len({tuple(server.answered) for server in servers}) == 3
    assert {server.most_out for server in servers} == {4}


@pytest.mark.parametrize(("parallel", "billions"), [(1, 27), (3, 0.4), (3, 27)])
async def test_a_fork_of_a_fork_goes_on_as_the_unbroken_run(tmp_path, parallel, billions):
    def world(name):
        if billions > 3:
            return cloister(tmp_path / name)
        page = copy_world("household", tmp_path / name) / "world.md"
        text = page.read_text("utf-8")
        assert "settings:" not in text
        # The index's worker would take a second to start, each time. `benchmarks.runs.forks` has it on.
        page.write_text(text.replace("---\n", "---\nsettings: {recall: off}\n", 1), "utf-8")
        return page.parent

    whole = await played(world("whole"), 36, Shuffling(billions=billions), parallel=parallel)
    vault, story = world("trunk"), []
    for start, stop in pairwise([0, *sorted(random.Random(parallel).sample(range(1, 36), 3)), 36]):
        vault = forked(vault, tmp_path / str(start))
        part, end = await played(vault, stop - start, Shuffling(stop, billions=billions), parallel=parallel)
        story += part
    assert (story, end) == whole


async def test_cancellations_outages_and_pauses_change_nothing(tmp_path):
    whole, _ = await played(cloister(tmp_path / "whole"), 25, large(), parallel=3)
    dice, taken, server = random.Random(1), [], large(1)
    server.replies.extend([server.reply] * 9 + [ModelError("Gone.", fault="server")])

    async def run(residents, until):
        async for _ in residents.turns(until, count=25 - len(taken), move_clock=False):
            pass

    async with open_world(cloister(tmp_path / "troubled"), parallel=3) as stage:
        await stage.runtime.shoggoth.reconnect([server])
        stage.runtime.residents.observers.append(taken.append)
        while len(taken) < 25:
            task = asyncio.create_task(run(stage.runtime.residents, stage.world.clock + dice.randrange(20)))
            for _ in range(dice.randrange(200)):
                await asyncio.sleep(0)
            task.cancel()
            with suppress(asyncio.CancelledError):
                await task
    assert [(each.at, each.actor, each.command) for each in taken] == [turn[:3] for turn in whole]


async def test_a_decision_that_another_has_outrun_is_checked_again(tmp_path):
    async def covet(moment):
        moment.weigh("take", 1e6)

    def grab(request):
        (move,) = (
            move for move in request.schema["properties"]["move"]["enum"] if move.startswith(("take", "pick"))
        )
        return json.dumps({"move": move, "reason": "to see"})

    async with open_world(
        cloister(tmp_path, 2, "recall: off, goals: off, policy: guided"), parallel=2
    ) as stage:
        await stage.runtime.shoggoth.reconnect([ScriptedModel(answer=grab, billions=8)])
        stage.runtime.residents.influences.append(covet)
        first, second = [record async for record in stage.runtime.residents.turns(count=2)]
    assert (first.ok, first.command) == (True, "take Lamp")
    assert (second.command, second.error) == ("", OUTRUN)


async def test_two_who_talk_take_turns_and_keep_their_pace(tmp_path):
    runs = {}
    for parallel in (1, 8):
        server = large()
        server.answer = lambda request: f"say {sentence(random.Random(repr(request)))}"
        runs[parallel], _ = await played(cloister(tmp_path / str(parallel), 2), 12, server, parallel=parallel)
    for before, turn in pairwise(runs[8][1:]):
        assert before[2].removeprefix("say ") in turn[-1][0][0]
    assert runs[8][-1][0] - runs[8][1][0] == pytest.approx(runs[1][-1][0] - runs[1][1][0], rel=0.15)


@pytest.mark.parametrize("parallel", [1, 4])
async def test_in_a_round_nobody_sees_what_another_has_chosen(tmp_path, parallel):
    async with open_world(cloister(tmp_path, 2), parallel=parallel) as stage:
        await stage.runtime.shoggoth.reconnect(
            [ScriptedModel("say Rock.", "say Paper.", answer="say Again.", billions=27)]
        )
        stage.runtime.residents.together = True
        records = [record async for record in stage.runtime.residents.turns(count=4)]
    prompts = [str(record.attempts[0].prompt.request) for record in records]
    assert [record.actor for record in records] == ["Monk 0", "Monk 1"] * 2
    assert ["Rock." in prompt for prompt in prompts] == [False, False, True, True]
    assert records[0].at == records[1].at < records[2].at == records[3].at


async def test_a_run_of_one_turn_sends_one_call(tmp_path):
    server = large()
    server.answer = "think Hm."
    await played(cloister(tmp_path), 1, server, parallel=8)
    assert (len(server.answered), server.most_out) == (1, 1)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda raw: raw[: len(raw) // 2],
        lambda raw: raw.replace(b"Monk", b"Monq"),
        lambda raw: b'{"kinds": [["subprocess", "Popen"]], "value": [0]}',
        lambda raw: b"[" * 100_000,
    ],
)
async def test_a_damaged_run_file_is_reported_and_the_run_goes_on(tmp_path, spoil):
    await played(cloister(tmp_path), 3, large(), parallel=3)
    (tmp_path / RUN_FILE).write_bytes(spoil((tmp_path / RUN_FILE).read_bytes()))
    async with open_world(tmp_path, parallel=3) as stage:
        await stage.runtime.shoggoth.reconnect([large()])
        assert "damaged" in stage.hub.status["run"]["text"] and not stage.runtime.residents.resumed
        assert await stage.runtime.residents.step()


async def test_files_edited_between_runs_are_kept_and_reach_the_turns_in_flight(tmp_path):
    await played(cloister(tmp_path), 5, large(), parallel=4)
    for cell in (tmp_path / "rooms").iterdir():
        cell.write_text(cell.read_text().replace("Bare walls.", "Painted walls."))
    (tmp_path / "characters/Monk 6.md").unlink()
    story, _ = await played(tmp_path, 12, large(), parallel=4)
    assert len(story) == 12 and all("Painted walls." in turn[-1][0][0] for turn in story)
    assert "Monk 6" not in {turn[1] for turn in story}


async def test_an_interview_disturbs_nothing(tmp_path):
    def world(name):
        vault = cloister(tmp_path / name, 2)
        rule = "## Rules\n- Every 5 seconds\n\t- If chance(50)\n\t\t- Add 1 to drips\n"
        return write_files(vault, {"items/Tap.md": f"---\nlocation: Cell 0\n---\nIt drips.\n\n{rule}"})

    async def interview(stage):
        assert "Monk 0" in await stage.do("@interview Monk 0 -> What is your name?")
        assert stage["Tap"].props or stage.world.next_event < 12

    whole = await played(world("whole"), 8, large(), parallel=2)
    assert await played(world("asked"), 8, large(), interview, parallel=2) == whole
