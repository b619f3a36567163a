import asyncio
from collections import Counter

import pytest

from miniworld.config import Config
from miniworld.daemons.shoggoth import seat as seats
from miniworld.models.protocol import Completion, ModelError, Priority
from miniworld.models.usage import Usage
from tests.fakes import ScriptedModel
from tests.models.helpers import ask, request, until

DOWN = ModelError("It is down.", "Start it.", "server")


async def queue_up(scheduler, model, *jobs):
    """Holds the model with a first job while (owner, priority) jobs line up behind it."""
    model.gate.clear()
    tasks = [asyncio.create_task(ask(scheduler, "first"))]
    await until(lambda: model.owners)
    tasks += [asyncio.create_task(ask(scheduler, owner, priority=priority)) for owner, priority in jobs]
    await until(lambda: scheduler.waiting == len(jobs))
    return tasks


async def test_people_go_first_and_dreams_last(schedule):
    model = ScriptedModel()
    scheduler = schedule(model)
    jobs = [("dream", Priority.IDLE), ("a", Priority.TURN), ("b", Priority.TURN), ("asked", Priority.PERSON)]
    tasks = await queue_up(scheduler, model, *jobs)
    scheduler.hurry("b")
    model.gate.set()
    await asyncio.gather(*tasks)
    assert list(model.owners) == ["first", "asked", "b", "a", ""]


async def test_an_owner_with_many_jobs_has_one_place_in_line(schedule):
    model = ScriptedModel()
    scheduler = schedule(model)
    tasks = await queue_up(scheduler, model, *[(owner, Priority.TURN) for owner in "aaabc"])
    model.gate.set()
    await asyncio.gather(*tasks)
    assert "".join(list(model.owners)[1:]) == "abcaa"


@pytest.mark.parametrize(
    ("crowd", "lone"), [(Priority.PERSON, Priority.TURN), (Priority.TURN, Priority.IDLE)]
)
async def test_nobody_starves(schedule, crowd, lone):
    model = ScriptedModel()
    scheduler = schedule(model)
    tasks = await queue_up(scheduler, model, ("lone", lone), *[(str(n), crowd) for n in range(100)])
    model.gate.set()
    await tasks[1]
    assert 5 < len(model.owners) < 60
    await asyncio.gather(*tasks)


async def test_the_prompt_is_built_when_the_model_is_free(schedule):
    model = ScriptedModel()
    scheduler = schedule(model)
    await queue_up(scheduler, model)
    news = ["old"]
    job = asyncio.create_task(scheduler.submit("a", lambda seat: seat.complete(request(news[-1]))))
    await until(lambda: scheduler.waiting)
    news.append("new")
    model.gate.set()
    assert (await job).queue_seconds > 0
    assert model.requests[-1].messages[0].content == "new"


async def test_a_dream_gives_way_to_a_person_and_starts_again(schedule):
    model = ScriptedModel("answer", "dream")
    scheduler = schedule(model)
    model.gate.clear()
    dream = asyncio.create_task(ask(scheduler, "a", priority=Priority.IDLE))
    await until(lambda: model.owners)
    answer = asyncio.create_task(ask(scheduler, "a", priority=Priority.PERSON))
    await until(lambda: len(model.owners) == 2)
    model.gate.set()
    assert [(await answer).text, (await dream).text] == ["answer", "dream"]


async def test_withdrawn_and_failing_jobs_free_their_place(schedule):
    model = ScriptedModel()
    scheduler = schedule(model)
    tasks = await queue_up(scheduler, model, ("a", Priority.TURN))
    for task in tasks:
        task.cancel()
    await asyncio.wait(tasks)
    model.gate.set()

    async def faulty(seat):
        raise KeyError

    with pytest.raises(KeyError):
        await scheduler.submit("a", faulty)
    assert (scheduler.waiting, scheduler.running) == (0, 0)
    assert (await ask(scheduler, "a")).text


async def test_a_hung_model_and_a_stuck_job_both_end(schedule, monkeypatch):
    model = ScriptedModel()
    scheduler = schedule(model, timeout=0.1)
    model.gate.clear()
    with pytest.raises(ModelError, match="no reply within 0.1 s.*config timeout"):
        await ask(scheduler)
    await scheduler.ready()
    assert "no reply" in str(scheduler.mishap)
    monkeypatch.setattr(seats, "STUCK_SECONDS", 0.01)
    with pytest.raises(ModelError, match="stuck"):
        await scheduler.submit("1", lambda seat: asyncio.Event().wait())


async def test_every_waiting_job_ends_when_the_server_goes_or_the_world_closes(schedule):
    for closing in (False, True):
        model = ScriptedModel()
        scheduler = schedule(model)
        tasks = await queue_up(scheduler, model, ("a", Priority.TURN), ("b", Priority.IDLE))
        if closing:
            await scheduler.close()
        model.down = DOWN
        model.gate.set()
        assert [type(end) for end in await asyncio.gather(*tasks, return_exceptions=True)] == [ModelError] * 3


async def live(scheduler, owners, turns):
    async def agent(owner):
        for _ in range(turns):
            await ask(scheduler, owner)

    await asyncio.gather(*map(agent, owners))


async def test_servers_share_agents_keep_them_and_stand_in_for_each_other(schedule):
    one, other = ScriptedModel(), ScriptedModel()
    scheduler = schedule(one, other)
    await scheduler.ready()
    await live(scheduler, "abcd", 10)
    assert sorted(Counter(one.owners).values()) == sorted(Counter(other.owners).values()) == [10, 10]
    one.down = DOWN
    await live(scheduler, "abcd", 10)
    assert scheduler.problem is None
    one.down = None
    await until(lambda: len(scheduler.pool.working) == 2)
    one.owners.clear()
    await live(scheduler, "abcd", 10)
    assert len(set(one.owners)) == 2


async def test_parallel_sends_that_many_at_once(schedule):
    model = ScriptedModel()
    scheduler = schedule(model, parallel=3)
    model.gate.clear()
    tasks = [asyncio.create_task(ask(scheduler, owner)) for owner in "aabcd"]
    await until(lambda: len(model.owners) == 3)
    assert (list(model.owners), scheduler.waiting) == (list("abc"), 2)
    model.gate.set()
    await asyncio.gather(*tasks)


async def test_the_fallback_model_stands_in_and_the_reason_is_kept(schedule):
    model = ScriptedModel(ModelError("Out of memory.", fault="model"), models=["big", "small"])
    scheduler = schedule(model, llm="ollama", model="big", fallback_model="small")
    reply = await ask(scheduler)
    assert (reply.model, reply.calls) == ("small", 2)
    assert scheduler.pool.stations[0].detour.cause == "Out of memory."


async def test_a_model_that_is_its_own_fallback_has_no_stand_in(schedule):
    model = ScriptedModel(ModelError("Out of memory.", fault="model"), models=["big", "small"])
    with pytest.raises(ModelError, match="Out of memory"):
        await ask(schedule(model, llm="auto", model="big", fallback_model="big"))


async def test_a_seed_reaches_every_call_whatever_the_order(schedule):
    async def seeds(order, seed):
        model = ScriptedModel()
        scheduler = schedule(model, seed=seed)
        for owner in order:
            await ask(scheduler, owner)
        return {(owner, each.seed) for owner, each in zip(model.owners, model.requests, strict=True)}

    assert len(await seeds("aabb", 0)) == 4
    assert await seeds("aabb", 0) == await seeds("baba", 0) != await seeds("aabb", 1)


async def test_a_cap_rests_agents_until_it_is_raised(schedule):
    scheduler = schedule(ScriptedModel(), calls_per_hour=2)
    await live(scheduler, "ab", 1)
    with pytest.raises(ModelError, match="2 calls for the hour"):
        await ask(scheduler)
    waiting = asyncio.create_task(scheduler.ready())
    await asyncio.sleep(0)
    assert not waiting.done()
    scheduler.config.set("calls_per_hour", 3)
    scheduler.reconsider()
    await waiting


def test_a_cap_lifts_as_the_hour_passes():
    now = [0.0]
    usage = Usage(Config.load({"tokens_per_hour": 100}), lambda: now[0])
    for now[0] in (0.0, 600.0):
        assert usage.problem is None
        usage.end(Completion("", prompt_tokens=50, output_tokens=10), 1)
    assert "100 tokens" in usage.problem.cause
    now[0] += usage.seconds_until_relief
    assert (now[0], usage.problem) == (3600, None)


async def test_with_the_model_off_agents_wait_until_there_is_one(schedule):
    scheduler = schedule(llm="off")
    with pytest.raises(ModelError, match="off"):
        await ask(scheduler)
    waiting = asyncio.create_task(scheduler.ready())
    await scheduler.reconnect([ScriptedModel()])
    await waiting


async def test_a_job_in_hand_moves_to_a_new_model(schedule):
    old = ScriptedModel()
    scheduler = schedule(old)
    [job] = await queue_up(scheduler, old)
    await scheduler.reconnect([ScriptedModel("new")])
    assert (await job).text == "new"
