import asyncio
import json
from collections import Counter
from itertools import pairwise

import pytest

from miniworld.models.protocol import ModelError
from tests.support import open_world, write_files

ANSWER = 'By the pump." Ada hopes to help.'


async def test_an_addressed_agent_wakes_at_once_and_its_draft_reaches_only_the_asker(play, village, until):
    for name in ("Ada", "Bo"):
        write_files(village, {f"characters/{name}.md": "---\nlocation: Yard\nthink_interval: 9h\n---\nIdle."})
    async with play(ANSWER, live=True) as stage:
        bystander = stage.session("Bo")
        await stage.do("say Ada, where is the bucket?")
        await until(lambda: stage.records)
        assert (stage.records[0].command, stage.records[0].reason) == (
            "talk to Pat -> By the pump.",
            "to help",
        )
        drafts = [message["text"] for message in stage.session().drain() if message["type"] == "draft"]
        assert drafts == ["By the pump.", ""]
        assert all(message["type"] != "draft" for message in bystander.drain())


async def test_a_person_interrupts_what_an_agent_was_about_to_do(play, until):
    async with play(live=True) as stage:
        stage.model.gate.clear()
        stage.residents.suspend(stage["Bo"])
        stage.residents.speed = 1000
        await until(lambda: stage.residents.thinking)
        await stage.do("say Ada, where is the bucket?")
        await until(lambda: len(stage.model.owners) == 2)
        stage.model.replies.append(ANSWER)
        stage.model.gate.set()
        await until(lambda: stage.records)
        assert stage.records[0].command == "talk to Pat -> By the pump."


async def test_a_reply_that_the_world_has_outrun_is_dropped(play):
    async with play() as stage:

        def leaves(request):
            stage.runtime.keeper.apply("line", actor=stage["Pat"].id, line="north")
            return ANSWER

        await stage.do("say Ada, where is the bucket?")
        stage.model.replies.append(leaves)
        record = await stage.residents.step()
        assert (record.command, record.error) == ("", "The world moved on before the reply came.")
        assert not any("pump" in memory.text for memory in stage.world.recent[stage["Bo"].id])


async def test_errors_stay_out_of_the_world_and_agents_resume(play, until):
    async with play(live=True) as stage:
        stage.model.down = ModelError("The boiler burst.", fault="server")
        stage.residents.speed = 1000
        await until(lambda: "boiler" in stage.hub.status["model"]["text"])
        stage.model.down = None
        await until(lambda: {record.actor for record in stage.records} == {"Ada", "Bo"})
        assert not any("boiler" in m.text for memories in stage.world.recent.values() for m in memories)


async def test_a_fault_in_an_influence_costs_a_turn_and_not_the_agent(play, until):
    faults = [ValueError("bug")]

    async def faulty(turn):
        if faults:
            raise faults.pop()

    async with play(live=True) as stage:
        stage.residents.influences.append(faulty)
        stage.residents.speed = 1000
        await until(lambda: {record.actor for record in stage.records} == {"Ada", "Bo"})
        assert "bug" in stage.hub.status["fault"]["text"]


async def test_pause_step_suspend_and_rehearse(play, until):
    async with play(live=True) as stage:
        stage.residents.pause()
        stopped, events = stage.runtime.keeper.clock.now(), stage.world.next_event
        assert (await stage.residents.rehearse(stage["Ada"])).command
        assert (stage.runtime.keeper.clock.now(), stage.world.next_event) == (stopped, events)
        assert (await stage.residents.step()).ok and len(stage.records) == 1

        stage.residents.suspend(stage["Ada"])
        stage.residents.speed = 2000
        stage.residents.resume()
        await until(lambda: len(stage.records) > 5)
        assert {record.actor for record in stage.records[1:]} == {"Bo"}
        stage.residents.release(stage["Ada"])
        await until(lambda: stage.records[-1].actor == "Ada")


async def test_agents_who_come_and_go_are_taken_up_and_dropped(play, until):
    async with play(live=True) as stage:
        stage.residents.speed = 2000
        await stage.do("@spawn Cy -> You mend nets.")
        await until(lambda: any(record.actor == "Cy" for record in stage.records))
        await stage.do("@destroy Cy")
        seen = len(stage.records)
        await until(lambda: len(stage.records) > seen + 8)
        assert "fault" not in stage.hub.status and all(r.actor != "Cy" for r in stage.records[seen + 1 :])


async def test_a_lone_agent_backs_off_until_something_happens(play, village):
    (village / "characters/Bo.md").unlink()
    async with play() as stage:
        await stage.do("@unlink north")
        await stage.do("@unlink east")
        await stage.do("@tp Mill")
        times = [record.at for record in await stage.take(6)]
        assert [after - before for before, after in pairwise(times)] == [8, 16, 32, 64, 64]
        await stage.do("@tp Yard")
        arrived = stage.world.clock
        assert (await stage.take(1))[0].at == arrived + 4


async def test_a_world_left_alone_goes_quiet_until_someone_types(play, until):
    async with play(live=True) as stage:
        stage.residents.speed = 1000
        stage.residents._schedule._last_presence -= 3600
        await until(lambda: "pace" in stage.hub.status)
        seen = len(stage.records)
        await until(lambda: sum(r.actor == "Bo" and r.source == "model" for r in stage.records[seen:]) >= 3)
        times = [r.at for r in stage.records[seen:] if r.actor == "Bo" and r.source == "model"]
        assert times[-1] - times[0] > 80
        await stage.do("look")
        assert "pace" not in stage.hub.status


async def test_nobody_starves_when_the_model_is_the_bottleneck(play, village, until):
    crowd = {
        f"characters/N{n}.md": f"---\nlocation: Mill\nthink_interval: {1 + n}\n---\nIdle." for n in range(20)
    }
    write_files(village, crowd)
    async with play(live=True) as stage:
        stage.residents.speed = 10_000
        await until(lambda: len(stage.records) > 70)
        assert len(Counter(record.actor for record in stage.records)) == 22


async def test_the_turn_log_is_written_as_it_happens(play, village):
    async with play(ANSWER) as stage:
        await stage.do("say Ada, where is the bucket?")
        await stage.take(1)
        (entry,) = map(json.loads, (village / ".miniworld/logs/turns.jsonl").read_text().splitlines())
    assert entry["ok"] and entry["command"] == "talk to Pat -> By the pump."
    assert entry["attempts"][0]["reply"] == ANSWER and "bucket" in entry["attempts"][0]["prompt"]
    assert {"queue_seconds", "model_seconds", "prompt_tokens", "output_tokens", "output"} <= set(entry)


async def test_a_turn_log_that_leads_out_of_the_vault_is_not_written(play, village, tmp_path):
    (village / ".miniworld/logs").mkdir(parents=True)
    (village / ".miniworld/logs/turns.jsonl").symlink_to(tmp_path / "outside")
    async with play() as stage:
        assert (await stage.take(1))[0].ok
        assert "turn log" in stage.hub.status and not (tmp_path / "outside").exists()


async def test_two_people_who_ask_at_once_are_answered_in_turn(play):
    async with play('At dawn."', 'Three crowns."') as stage:
        await stage.do("@newplayer Quin")
        await stage.do("say Ada, when do you open?")
        await stage.do("say Ada, what does a nail cost?", "Quin")
        first, second = await stage.take(2)
    assert (first.command, second.command) == ("talk to Pat -> At dawn.", "talk to Quin -> Three crowns.")


async def test_a_run_ends_though_a_person_waits_for_an_agent_who_cannot_answer(village):
    async with open_world(village, llm="off") as stage:
        await stage.do("say Ada, are you there?")
        with pytest.raises(ModelError):
            await stage.runtime.shoggoth.warm_up()
        async with asyncio.timeout(60):
            assert [record async for record in stage.runtime.residents.turns()] == []


async def test_a_line_is_committed_after_the_model_is_let_go_and_before_the_next_prompt(play, until):
    async with play(ANSWER, live=True) as stage:
        jobs_running, prompts_before = [], []

        def note(outcome):
            if outcome.tx.input.actor == stage["Ada"].id:
                jobs_running.append("job of" in asyncio.current_task().get_name())
                prompts_before.append(len(stage.model.requests))

        stage.hub.listeners.append(note)
        stage.model.gate.clear()
        await stage.do("say Ada, where is the bucket?")
        await stage.do("whisper Bo Do you know?")
        await until(lambda: stage.runtime.shoggoth.waiting)
        stage.model.gate.set()
        await until(lambda: len(stage.records) >= 2)
    assert (jobs_running[0], prompts_before[0]) == (False, 1)
