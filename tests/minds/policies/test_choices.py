import json
import re
from array import array
from collections import Counter

import pytest

from miniworld.commands.engine.registry import Move, command
from miniworld.minds.moment import Urge
from miniworld.minds.words.meaning import Meanings
from miniworld.world.components.memory import Memories
from tests.support import write_files


def verb(record):
    return record.command.partition(" ")[0]


def speaks(record):
    return verb(record) in ("say", "talk", "whisper")


@pytest.mark.parametrize("billions", [0.4, 3])
async def test_every_turn_is_legal_and_varied_and_has_a_reason(play, village, billions):
    awkward = {"A|B": "Yard", "O'Neil (the elder), Jr.": "Yard", "李白": "Yard", "Bo": "Yard"}
    for number, (name, room) in enumerate(awkward.items()):
        text = f"---\nname: {json.dumps(name)}\nlocation: {room}\n---\nYou idle."
        write_files(village, {f"characters/{number}.md": text, f"items/{number}.md": text})
    async with play(billions=billions) as stage:
        records = await stage.take(150)
    assert [record.output or record.error for record in records if not record.ok and record.command] == []
    assert all(record.reason and record.calls <= 2 for record in records if record.calls and record.ok)
    verbs = Counter(map(verb, records))
    assert {"talk", "go", "examine", "emote", "think", "plan"} <= set(verbs)
    assert not {"take", "drop"} & {verb(record) for record in records if record.source == "model"}
    assert max(verbs.values()) < 0.65 * len(records)


async def test_the_taciturn_speak_less(play):
    async with play() as stage:
        await stage.do("@unlink north")
        await stage.do("@unlink east")
        await stage.session().close()
        spoken = Counter(record.actor for record in await stage.take(160) if speaks(record))
    assert spoken["Ada"] > spoken["Bo"] > 0


async def test_nobody_speaks_to_an_empty_room_or_an_unplayed_character(play, village):
    (village / "characters/Bo.md").unlink()
    async with play() as stage:
        assert not any(map(speaks, await stage.take(40)))


async def test_a_declared_command_reaches_the_menu_if_the_role_allows(play):
    def offers(actor):
        yield Move("ring", "ring the bell", weight=50)

    async with play() as stage:
        ring = command("ring", category="custom", role="builder", offers=offers)(
            lambda call: call.announce("Dong.")
        )
        stage.hub.registry.add(ring)
        await stage.do("@set Bo role -> builder")
        assert {record.actor for record in await stage.take(30) if record.command == "ring"} == {"Bo"}


async def test_a_repeated_line_is_not_spoken_and_the_agent_does_something_else(play):
    def parrot(request):
        return None if "I will" in request.regex else 'The hens need feeding before dusk." Ada hopes to nag.'

    async with play(answer=parrot) as stage:
        records = await stage.take(30)
    assert sum("hens need" in record.command for record in records) <= 4
    flawed = [record for record in records if record.attempts and record.attempts[0].flaw == "repeat"]
    assert flawed and all(record.ok and not speaks(record) for record in flawed)


async def test_mutual_agreement_makes_speech_rarer(play):
    async def share_of_speech(stage):
        menus = []
        for _ in range(40):
            stage.residents.taker.mind_of(stage["Ada"]).turns += 1
            menus += (await stage.session().view("mind", who="Ada"))["moves"][:1]
        return sum(move.startswith("speak") for move in menus)

    async with play() as stage:
        for line in ("A fox dug under the fence.", "I shall borrow a spade.", "The miller owns three."):
            await stage.do(f"say {line}", "Bo")
        lively = await share_of_speech(stage)
        for line in ("Yes, I agree.", "You are so right.", "Indeed, exactly."):
            await stage.do(f"say {line}", "Bo")
        assert await share_of_speech(stage) < 0.7 * lively


async def test_agents_do_not_pace(play, village):
    (village / "characters/Bo.md").unlink()
    async with play() as stage:
        rooms = [record.room for record in await stage.take(200)]
    assert len(set(rooms)) >= 4
    assert not any(
        a == c != b == d for a, b, c, d in zip(rooms, rooms[1:], rooms[2:], rooms[3:], strict=False)
    )


async def test_a_distant_room_is_walked_to_on_one_call(play):
    async def errand(moment):
        if moment.agent.room.name != "Mill":
            moment.urges.append(Urge("The flour is ready.", line="go Mill", weight=1e6, source="appointment"))

    async with play() as stage:
        stage.residents.influences.append(errand)
        steps = [await stage.residents.step(stage["Ada"]) for _ in range(3)]
    walked = [(step.source, step.calls, step.room) for step in steps]
    assert walked == [("model", 1, "Lane"), ("route", 0, "Ford"), ("route", 0, "Mill")]
    assert steps[0].urge == "appointment"


async def test_the_model_gives_the_reason_for_an_errand(play):
    async def errand(moment):
        moment.urges.append(Urge("The flour is ready.", line="go Mill", weight=1e6))

    async with play("I will go to Mill, because I want to bake a loaf.") as stage:
        stage.residents.influences.append(errand)
        record = await stage.residents.step(stage["Ada"])
    assert (record.command, record.reason) == ("go north", "to bake a loaf")
    _, direction = record.attempts[0].prompt.request.messages
    assert direction.content.startswith("The flour is ready.")


async def test_an_invitation_is_not_told_without_what_it_is_for(play):
    async with play(*["I'll be in the Shed at 5 pm.\""] * 2) as stage:

        async def news(moment):
            text = "There is a dance in the Shed at 5 pm."
            moment.urges.append(Urge(text, to=moment.company[0], weight=1e6, source="sharing"))

        stage.residents.influences.append(news)
        record = await stage.residents.step(stage["Ada"])
    assert [attempt.flaw for attempt in record.attempts] == ["untrue"] * 2 and "Shed" not in record.command


async def test_news_that_comes_out_garbled_is_asked_for_again(play):
    async def news(moment):
        moment.urges.append(
            Urge("The bridge fell on Monday.", to=moment.company[0], weight=1e6, source="sharing")
        )

    async with play('Lovely weather."', 'Did you hear that the bridge fell on Monday?"') as stage:
        stage.residents.influences.append(news)
        record = await stage.residents.step(stage["Ada"])
    assert record.calls == 2 and record.command.endswith("the bridge fell on Monday?")


@pytest.mark.parametrize("line", ["My anvil needs a new horn.", "Bo, my anvil" + ", my anvil" * 9 + "."])
async def test_an_old_line_or_a_stutter_is_not_spoken_in_place_of_news(play, line):
    async def news(moment):
        moment.urges.append(
            Urge("The bridge fell on Monday.", to=moment.company[0], weight=1e6, source="sharing")
        )

    async with play(*[f'{line}"'] * 2) as stage:
        await stage.do("say My anvil needs a new horn.", "Bo")
        stage.residents.influences.append(news)
        record = await stage.residents.step(stage["Ada"])
    assert record.attempts[0].flaw == "repeat" and "anvil" not in record.command
    assert "anvil" not in record.attempts[0].prompt.request.messages[-1].content
    assert [message.role for message in record.attempts[0].prompt.request.messages] == ["system", "user"]


async def test_self_editing_adds_to_what_the_author_wrote(play):
    async def reflect(moment):
        moment.urges.append(Urge("Something has changed.", line="@set-profile ->", weight=1e6))

    async with play('You trust Bo now." Ada hopes to grow.') as stage:
        stage.residents.influences.append(reflect)
        await stage.residents.step(stage["Ada"])
        assert "melted the church bell. You trust Bo now." in await stage.do("@show-profile Ada")


async def test_words_that_call_someone_by_name_go_to_that_one(play):
    async def chat(moment):
        moment.weights["talk to pat"] = 1e9

    async with play('Bo, your hens are loose." Ada hopes to warn him.') as stage:
        await stage.do("look", "Pat")
        stage.residents.influences.append(chat)
        record = await stage.residents.step(stage["Ada"])
        assert record.attempts[0].prompt.menu[0].listener is stage["Pat"]
        assert (record.command, record.reason) == ("say Bo, your hens are loose.", "to warn him")
        assert "to you" in Memories(stage["Bo"]).recent[-1].text


@pytest.mark.parametrize(
    ("aim", "reason"),
    [("to the desk and looks up", ""), ("to herself", ""), ("to you", ""), ("to herd hens", "to herd hens")],
)
async def test_an_aim_that_is_only_a_place_or_a_person_is_no_reason(play, aim, reason):
    async def chat(moment):
        moment.weights["talk to bo"] = 1e9

    async with play(f'The hens are loose." Ada hopes {aim}.') as stage:
        stage.residents.influences.append(chat)
        record = await stage.residents.step(stage["Ada"])
    assert record.ok and "The hens are loose." in record.command
    assert record.reason == reason


async def test_a_gesture_begins_with_a_whole_verb_from_the_cues(play, village):
    async def fidget(moment):
        moment.weights["emote"] = 1e9

    write_files(village, {"text/cues.md": "- cue.gestures: shivers\n"})
    async with play() as stage:
        stage.residents.influences.append(fidget)
        await stage.residents.step(stage["Ada"])
        fits = re.compile(stage.model.requests[0].regex).fullmatch
        gestures = ("shivers", "shivers, and sneezes", "shiverse is here", "walks to the mill")
        allowed = [bool(fits(f'Ada {words}." Ada hopes to get warm.\n')) for words in gestures]
        assert allowed == [True, True, False, False]


async def test_a_reflex_goes_before_the_model(play, village):
    sneezer = "---\nlocation: Yard\n---\nIdle.\n\n## Rules\n- Before it thinks\n  - Run: emote sneezes.\n"
    write_files(village, {"characters/Bo.md": sneezer})
    async with play() as stage:
        assert (await stage.residents.rehearse(stage["Bo"])).command == "emote sneezes."
        record = await stage.residents.step(stage["Bo"])
        assert (record.source, record.ok, len(stage.model.requests)) == ("rule", True, 0)


async def test_a_whisper_is_answered_in_a_whisper(play):
    async with play() as stage:
        await stage.do("whisper Ada Is it safe?")
        assert (await stage.residents.step()).command.startswith("whisper to Pat")


@pytest.mark.parametrize(
    ("line", "who"),
    [
        ("say Good day, all.", "Ada"),
        ("say I hear that Bo keeps hens.", "Bo"),
        ("say Hello Bo how is Ada", "Bo"),
    ],
)
async def test_one_agent_answers_a_person_first(play, line, who):
    async with play() as stage:
        await stage.do(line)
        before = stage.world.clock
        first, second = await stage.take(2)
    assert (first.actor, first.at) == (who, before) and first.command.startswith("talk to Pat")
    assert second.at > before


async def test_an_npc_speaks_only_when_addressed(play):
    async with play() as stage:
        await stage.do("@set Ada mind -> npc")
        await stage.do("@set Bo mind -> npc")
        assert await stage.take(1) == []
        await stage.do("talk to Bo")
        assert [(record.actor, speaks(record)) for record in await stage.take(5)] == [("Bo", True)]


async def test_a_paraphrase_with_no_word_in_common_is_a_repeat(play):
    class Embedder:
        async def embed(self, texts):
            return array(
                "f", [x for text in texts for x in ((3, 0) if "tired" in text or "weary" in text else (0, 2))]
            ).tobytes()

    async def only_speech(moment):
        for verb in ("go", "examine", "emote", "think", "note", "recall", "@set-profile", "@set-description"):
            moment.weigh(verb, 1e-9)

    async with play('Exhausted and weary, me."') as stage:
        stage.residents.taker.means.meanings = Meanings(Embedder)
        stage.residents.influences.append(only_speech)
        await stage.do("say I am tired.", "Bo")
        record = await stage.residents.step(stage["Ada"])
    assert record.attempts[0].flaw == "repeat" and "weary" not in record.command
