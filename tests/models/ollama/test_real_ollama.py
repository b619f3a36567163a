import asyncio
import json
import random
import re
from collections import Counter

import pytest

from miniworld.models.protocol import ModelError
from tests.fakes import sentence
from tests.models.helpers import ask, until
from tests.real_ollama import SMALLEST

pytestmark = pytest.mark.real_model
DOOR = {
    "type": "object",
    "properties": {"door": {"enum": ["north", "gate"]}},
    "required": ["door"],
    "additionalProperties": False,
}


async def test_both_protocols_constrain_continue_and_repeat(ollama, schedule):
    server = ollama()
    native = schedule(model=SMALLEST, llm="auto", host=server.url, context_tokens=512)
    counted = await ask(native, text="Count to ten.", prefill="1, 2, 3, 4,", max_tokens=4, temperature=0)
    assert counted.text.startswith(" 5") and counted.cut_off
    spoken = await ask(native, prefill='Ada says,\n"', regex='(Yes|No)[.!]"\n', stop=("\n",))
    assert re.fullmatch('(Yes|No)[.!]"', spoken.text)
    with pytest.raises(ModelError, match="did not fit"):
        await ask(native, text="word " * 600)
    for scheduler in (native, schedule(model=SMALLEST, llm="openai", host=server.url)):
        replies = [
            await ask(scheduler, text="Pick a door.", schema=DOOR, seed=3, max_tokens=60) for _ in "ab"
        ]
        assert json.loads(replies[0].text) == json.loads(replies[1].text)
        assert json.loads(replies[0].text)["door"] in ("north", "gate")
        assert replies[0].prompt_tokens > 0 < replies[0].output_tokens


@pytest.mark.parametrize("slots", [1, 2])
async def test_agents_keep_their_slots_or_are_told_that_they_cannot(ollama, schedule, slots):
    scheduler = schedule(model=SMALLEST, llm="ollama", host=ollama(slots).url, context_tokens=1024)
    for owner in "abc"[: slots + 1]:
        dice = random.Random(owner)
        await ask(scheduler, owner, text=" ".join(sentence(dice) for _ in range(5)), max_tokens=1)
        if owner == "b":
            assert scheduler.model_for("a").keeps_prompts == (slots == 2)
    belief = scheduler.pool.stations[0].backend.slots(SMALLEST)
    assert (len(belief.slots), belief.full) == (slots, True)


async def test_no_agent_stops_for_one_killed_server_and_all_resume_after_both(ollama, schedule):
    one, other = ollama(), ollama()
    scheduler = schedule(model=SMALLEST, llm="ollama", host=[one.url, other.url], context_tokens=512)
    turns, errors = Counter(), []

    async def agent(owner):
        while True:
            await scheduler.ready()
            try:
                await ask(scheduler, owner, max_tokens=2)
                turns[owner] += 1
            except ModelError as error:
                errors.append(str(error))

    async def everyone_acts():
        turns.clear()
        await until(lambda: all(turns[owner] >= 2 for owner in "abc"))

    agents = [asyncio.create_task(agent(owner)) for owner in "abc"]
    try:
        await until(lambda: len(scheduler.pool.working) == 2)
        await everyone_acts()
        one.kill()
        await everyone_acts()
        assert not errors
        other.kill()
        await until(lambda: "is not answering. Start it: ollama serve" in str(scheduler.problem))
        await asyncio.to_thread(one.start)
        await everyone_acts()
        assert scheduler.problem is None
    finally:
        for task in agents:
            task.cancel()
