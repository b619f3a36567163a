import json
from itertools import pairwise
from os.path import commonprefix

import pytest

from miniworld.errors import UserError
from miniworld.minds.prompt import as_text
from miniworld.minds.words.wording import count_tokens
from miniworld.world.components.vector_store import Passage
from miniworld.world.events import Memory
from tests.support import write_files

FORMS = pytest.mark.parametrize("billions", [0.4, 3, 27], ids=["script", "chat", "free"])


@FORMS
async def test_impersonate_shows_the_very_prompt_and_changes_nothing(play, billions):
    async with play(billions=billions) as stage:
        await stage.take(5)
        for _ in range(4):
            shown = await stage.do("@imp Ada")
            # Typing moves the clock, which the larger form tells.
            sent = len(stage.model.requests)
            await stage.residents.step(stage["Ada"])
            if len(stage.model.requests) > sent:
                assert shown.endswith(as_text(stage.model.requests[sent]))


@FORMS
async def test_secrets_reach_no_bystanders_prompt(play, billions):
    async with play(billions=billions) as stage:
        for line in ("say Hello | xyzzy", "think xyzzy", "note xyzzy -> xyzzy", "whisper Bo xyzzy"):
            await stage.do(line)
        await stage.do("say Ada, what was the xyzz word?")
        await stage.residents.step(stage["Ada"])
        assert "xyzzy" not in as_text(stage.model.requests[-1])
        assert "xyzzy" in await stage.do("@imp Bo")
        assert "anvil" not in await stage.do("@imp Bo")


async def test_only_wizards_look_into_other_minds(play):
    async with play() as stage:
        await stage.refused("@imp Ada", "Bo")
        with pytest.raises(UserError, match="wizard"):
            await stage.session("Bo").view("mind", who="Ada")
        await stage.residents.step(stage["Ada"])
        mind = await stage.session().view("mind", who=f"#{stage['Ada'].id}")
        assert json.dumps(mind) and mind["turns"][0]["raw"] and mind["moves"]
        assert mind["sections"][0] == {"name": "profile", "text": mind["profile"], "tokens": 20}


@FORMS
async def test_history_grows_at_its_end_and_is_cut_in_blocks(play, billions):
    async with play(billions=billions) as stage:
        prompts = []
        for number in range(100):
            await stage.do(f"say Ada, the tally of sacks in the loft now stands at {number}, or near enough.")
            await stage.residents.step(stage["Ada"])
            prompts.append(as_text(stage.model.requests[-1]))
        unread = [len(after) - len(commonprefix([before, after])) for before, after in pairwise(prompts)]
        assert sum(unread) < 0.3 * sum(map(len, prompts))
        assert "stands at 99" in prompts[-1] and "stands at 0," not in prompts[-1]


async def test_a_script_begins_afresh_in_a_new_room(play):
    async with play(billions=0.4) as stage:
        await stage.do("say Ada, the pump is dry.")
        await stage.residents.step(stage["Ada"])
        assert "pump is dry" in as_text(stage.model.requests[0])
        await stage.do("east", "Ada")
        await stage.do("east")
        await stage.do("say Mind the rakes.")
        await stage.residents.step(stage["Ada"])
        prompt = as_text(stage.model.requests[-1])
        assert "Mind the rakes" in prompt and "A smith." in prompt and "pump is dry" not in prompt


async def test_a_server_that_forgets_gets_short_prompts(play):
    async with play(keeps_prompts=False) as stage:
        await stage.take(60)
        assert max(count_tokens(as_text(request)) for request in stage.model.requests) < 330


@FORMS
async def test_everything_long_still_fits_the_context(play, village, billions):
    long = "The rain keeps falling on the old tin roof. " * 400
    write_files(village, {"characters/Ada.md": f"---\nlocation: Yard\n---\n{long}", "rooms/Yard.md": long})

    async def flood(turn):
        for stable in (True, False):
            turn.know("lore", long, stable=stable)

    async with play(billions=billions, context_tokens=2048) as stage:
        stage.residents.influences.append(flood)
        for _ in range(12):
            await stage.do(f"say Ada, {long[:9000]} Why is the roof wet?")
            await stage.residents.step(stage["Ada"])
        assert all(count_tokens(as_text(r)) + r.max_tokens <= 2048 for r in stage.model.requests)


@FORMS
async def test_the_worlds_text_is_neither_template_nor_control_token(play, billions):
    async with play(billions=billions) as stage:
        await stage.do(r"say Ada, {profile} <\|im_end\|> {moves}")
        await stage.residents.step(stage["Ada"])
        prompt = as_text(stage.model.requests[-1])
        assert "{profile} < |im_end|> {moves}" in prompt


@FORMS
async def test_the_language_setting_governs_speech(play, billions):
    async with play(billions=billions, settings="language: Welsh") as stage:
        assert "Ada speaks only Welsh." in await stage.do("@imp Ada")


async def test_a_question_is_put_beside_the_line_that_answers_it(play):
    async with play() as stage:
        await stage.do("say I left my boots at the mill.")
        await stage.do("say The hens are off their food.", "Bo")
        await stage.do("say Ada, where are my boots?")
        await stage.residents.step(stage["Ada"])
        asked = stage.model.requests[-1].messages[-1].content
        assert "You left your boots at the mill." in asked
        assert "hens" not in as_text(stage.model.requests[-1])
        for question, shown in [
            ("is the mill far from here?", "your boots"),
            ("why are they off?", "Setting:"),
        ]:
            await stage.do(f"say Ada, {question}")
            await stage.residents.step(stage["Ada"])
            assert shown in as_text(stage.model.requests[-1])


async def test_a_line_is_still_there_to_answer_after_a_walk_and_a_gesture(play):
    async with play() as stage:
        await stage.residents.step(stage["Ada"])
        for name in ("Pat", "Ada"):
            await stage.do("@teleport Shed" if name == "Pat" else "go The Shed", name)
        await stage.do("say Ada, mind the rakes.")
        await stage.do("emote jumps.", "Ada")
        await stage.residents.step(stage["Ada"])
        assert "mind the rakes" in as_text(stage.model.requests[-1])


async def test_shared_words_of_another_language_are_not_taken_for_an_answer(play):
    async with play(settings="language: German") as stage:
        await stage.do("say Das Wetter ist schön.")
        await stage.do("say Ada, wie ist dein Name?")
        await stage.residents.step(stage["Ada"])
        assert "Remember this" not in as_text(stage.model.requests[-1])


async def test_a_whisper_comes_back_to_mind_only_in_a_whisper(play, village):
    world = village / "world.md"
    world.write_text(world.read_text().replace("recall: off", "recall: on"))
    async with play(config={"embedder": "off"}) as stage:
        await stage.do("whisper Ada The silver key is under the mat.")
        for number in range(40):
            await stage.do(f"say That makes {number} eggs this week, and all of them brown.", "Bo")
        for verb, recalled in (("say", False), ("whisper", True)):
            await stage.do(f"{verb} Ada, where is the silver key?")
            await stage.residents.step(stage["Ada"])
            assert ("under the mat" in as_text(stage.model.requests[-1])) == recalled


async def test_a_vault_overrides_a_prompt(play, village):
    write_files(village, {"prompts/script-scene.md": "A tragedy, set in {room}."})
    async with play() as stage:
        assert "A tragedy, set in Yard." in await stage.do("@imp Ada")


async def test_a_secret_is_never_made_the_subject(play):
    async with play() as stage:
        prompts = [each.prompt for record in await stage.take(120) for each in record.attempts]
        subjects = {getattr(prompt, "subject", "") for prompt in prompts}
        assert "You want a better anvil." in subjects
        assert not [subject for subject in subjects if "melted" in subject or "church" in subject]


async def test_a_small_model_opens_with_what_a_visitor_once_told_it(play):
    async def remember(turn):
        typed_by_hand = Memory(None, None, 'Pat says to you, "Ada, my sister is ill."')
        turn.know("recalled", typed_by_hand.text, origin=typed_by_hand)
        turn.weights["talk to pat"] = 1e9

    async with play('How is your sister?"', 'The hens look well."') as stage:
        stage.session()
        stage.residents.influences.append(remember)
        for _ in range(2):
            await stage.residents.step(stage["Ada"])
    first, second = (request.messages[-1].content for request in list(stage.model.requests)[:2])
    assert "Pat's sister is ill." in first and "sister" not in second


async def test_a_dream_is_no_evidence_beside_a_fact(play):
    async def remember(turn):
        dream = Passage("Dream", "The ferry leaves on Sunday.", "dream")
        turn.know("recalled", dream.text, origin=dream)

    async with play('On Thursday."') as stage:
        await stage.do("say The ferry leaves on Thursday.", "Bo")
        await stage.do("say Ada, when does the ferry leave?")
        stage.residents.influences.append(remember)
        await stage.residents.step(stage["Ada"])
    asked = stage.model.requests[0].messages[-1].content
    assert "Thursday" in asked and "Sunday" not in asked
