"""Requests become deeds. The tagger and the model are scripted here, but for the last test."""

import re
from contextlib import asynccontextmanager

import pytest

from miniworld.config import Config
from miniworld.minds.words import honesty
from miniworld.world.goals import goals_of
from miniworld.world.pursuits import pursuits_of
from tests.errands import COTTAGE, with_goals
from tests.fakes import ScriptedModel
from tests.fakes.understanding import Told, reading
from tests.support import cli, open_world, write_files

LINES = {
    "Fetch the rope.": reading("request bring", thing="the rope"),
    "Fetch the spade.": reading("request bring", thing="the spade"),
    "Give me the spoon.": reading("request bring", thing="the spoon"),
    "Give me two coins.": reading("request bring", thing="two coins"),
    "Give me the key.": reading("request bring", thing="the key"),
    "Give me the basket.": reading("request bring", thing="the basket"),
    "Fetch a unicorn.": reading("request bring", thing="a unicorn"),
    "Sing a song.": reading("request use", verb="sing"),
    "Stow the rope in the basket.": reading("request put", thing="the rope", to="the basket"),
    "Take Tom the spoon.": reading("request bring", thing="the spoon", to="Tom"),
    "Ring the bell.": reading("request use", verb="ring", thing="the bell"),
    "Tell Tom that tea is ready.": reading("request tell", to="Tom", words="tea is ready"),
    "Ask Tom when the tide turns.": reading("request find_out", to="Tom", words="when the tide turns"),
    "Meet me in the Yard at five.": reading("request go", to="the Yard"),
    "Follow me.": reading("request follow"),
    "Wait here.": reading("request wait"),
    "Never mind.": reading("never_mind"),
    "Don't fetch the rope.": reading("prohibition bring", thing="the rope"),
    "Don't drop the rope.": reading("prohibition put", thing="the rope"),
    "Don't be long.": reading("prohibition go"),
    "Ada, stop following me.": reading("request unfollow"),
    "Get my rope back.": reading("request take", thing="my rope"),
}
# What a well-behaved model says to each direction.
SAYS = {
    r"You agree": "Of course, I will",
    r"You will not do it|I cannot|no such thing|not know how": "No, I cannot",
    r"does not want you": "Very well",
    r"is wanted: (.+)\.": r"Do you mean \1?",
    r"to give you (.+)\.": r"May I have \1?",
    r"want to know (.+)\.": r"Do you know \1?",
    r'message from (\w+): "(.+)\."': r"\1 says that \2",
    r'(?:a message|bad news|noticed this): "(.+)\."': r"\1",
}


def speaker(request):
    for pattern, reply in SAYS.items():
        if found := re.search(pattern, request.messages[-1].content):
            return found.expand(reply).removesuffix("?") + ("?" if reply.endswith("?") else ".") + '"'
    return None


@pytest.fixture
def cottage(tmp_path):
    @asynccontextmanager
    async def opened(files=COTTAGE, *replies, **abilities):
        async with open_world(write_files(tmp_path, files), seed=1) as stage:
            stage.model = ScriptedModel(*replies, answer=speaker, **abilities)
            await stage.runtime.shoggoth.reconnect([stage.model])
            await stage.runtime.shoggoth.ready()
            stage.runtime.residents.taker.means.understanding = Told(LINES)
            yield stage

    return opened


async def turn(stage, name="Ada"):
    return await stage.runtime.residents.step(stage[name])


async def ask(stage, line):
    """Has Ada answer, and work until she has no promise left. Gives all that Vi saw."""
    await stage.do(f"say {line}")
    for _ in range(20):
        await turn(stage)
        if not any(not each.is_standing for each in pursuits_of(stage["Ada"])):
            break
    return "\n".join(stage.heard())


def ada_with(keys, text=""):
    return COTTAGE | {"characters/Ada.md": f"---\n{keys}\n---\nTall.\n{text}"}


async def test_a_whispered_message_is_not_given_as_an_answer_aloud(cottage):
    async with cottage() as stage:
        await stage.do("whisper Ada -> Tell Tom that tea is ready.")
        await turn(stage)
        assert pursuits_of(stage["Ada"])
        for question in ("What are you working on?", "What did you promise to tell Tom?"):
            stage.model.requests.clear()
            await stage.do(f"say Ada, {question}")
            await turn(stage)
            told = [each.content for each in stage.model.requests[0].messages if each.role == "user"]
            assert "tea is ready" not in told[-1]


@pytest.mark.parametrize(
    ("line", "thing", "holder"),
    [
        ("Give me the spoon.", "Spoon", "Vi"),
        ("Fetch the rope.", "Rope", "Vi"),
        ("Stow the rope in the basket.", "Rope", "Basket"),
        ("Take Tom the spoon.", "Spoon", "Tom"),
    ],
)
async def test_a_request_is_agreed_to_in_one_model_call_and_done(cottage, line, thing, holder):
    async with cottage() as stage:
        assert 'Ada says, "Of course, I will."\nAda promises to' in await ask(stage, line)
        assert stage[thing].location is stage[holder]
        assert len(stage.model.requests) == 1
        assert [goal.state for goal in goals_of(stage["Ada"])] == ["x"]


async def test_a_model_that_follows_instructions_words_its_answer_in_a_chat(cottage):
    async with cottage(COTTAGE, '{"answer": false}', '"With pleasure, Vi." | to help', billions=3) as stage:
        seen = await ask(stage, "Give me the spoon.")
        assert 'Ada says to you, "With pleasure, Vi."' in seen and "gives you the Spoon" in seen


async def test_amounts_verbs_and_messages(cottage):
    async with cottage() as stage:
        assert "gives you 2 Coins" in await ask(stage, "Give me two coins.")
        assert "It clangs." in await ask(stage, "Ring the bell.")
        stage.heard("Tom")
        await ask(stage, "Tell Tom that tea is ready.")
        assert "Vi says that tea is ready" in "\n".join(stage.heard("Tom"))


async def test_what_is_found_out_is_brought_back(cottage):
    async with cottage() as stage:
        await stage.do("say Ask Tom when the tide turns.")
        while not any("Do you know when the tide turns?" in text for text in stage.heard("Tom")):
            assert (await turn(stage)) and stage.runtime.residents.taker.mind_of(stage["Ada"]).turns < 12
        await stage.do("say It turns at six.", by="Tom")
        for _ in range(5):
            await turn(stage)
        assert any("Tom says that" in text and "turns at six" in text for text in stage.heard())


@pytest.mark.parametrize(
    ("files", "line", "why"),
    [
        (ada_with("helpfulness: 0.1"), "Give me the spoon.", "I do not do favours"),
        (ada_with("", "\n## Relationships\n- Vi: You hate Vi.\n"), "Give me the spoon.", "I hate Vi"),
        (ada_with('keeps: ["[[Spoon]]"]'), "Give me the spoon.", "never part with it"),
        (with_goals("Ada", "- It is his\n  - Done when: bring Spoon to Tom"), "Give me the spoon.", "need"),
        (COTTAGE, "Give me the basket.", "because the Basket cannot be moved"),
        (COTTAGE, "Fetch a unicorn.", "no such thing"),
        (COTTAGE, "Sing a song.", "You do not know how to do that"),
    ],
)
async def test_a_refusal_has_its_reason_and_moves_nothing(cottage, files, line, why):
    async with cottage(files) as stage:
        await stage.do(f"say {line}")
        assert (await turn(stage)).command == "say No, I cannot."
        assert why in stage.model.requests[0].messages[-1].content
        assert not any(each.asker for each in pursuits_of(stage["Ada"]))


async def test_a_gift_wins_a_surly_resident_over(cottage):
    async with cottage(ada_with("helpfulness: 0.1")) as stage:
        assert "Ada will not bring the Spoon to you." in await ask(stage, "Give me the spoon.")
        await stage.play("> take letter\n> give letter to Ada")
        assert "gives you the Spoon" in await ask(stage, "Give me the spoon.")


async def test_words_that_belie_the_deed_are_never_spoken(cottage):
    replies = 'No, I will not."', 'I have fetched the rope."', 'Certainly. Here it is."'
    async with cottage(COTTAGE, *replies) as stage:
        seen = await ask(stage, "Fetch the rope.")
        assert "Ada says" not in seen and "Ada promises to bring the Rope to you." in seen
        assert 'Ada says, "Certainly."' in await ask(stage, "Give me the spoon.")


@pytest.mark.parametrize(
    ("sentence", "claims"),
    [
        ("I've brought the lamp.", True),
        ("I already put it away and locked up.", True),
        ("I have the lamp.", True),
        ("Here you go, dear!", True),
        ("It's done.", True),
        ("I'll put it away.", False),
        ("I have to find it first.", False),
        ("I haven't found it yet.", False),
        ("I was hoping you would ask.", False),
    ],
)
def test_what_claims_a_deed(sentence, claims):
    assert honesty.claims_a_deed(sentence) == claims


async def test_she_asks_which_and_takes_the_answer(cottage):
    keys = {f"items/{kind} Key.md": '---\nlocation: "[[Ada]]"\n---\nA key.\n' for kind in ("Iron", "Brass")}
    async with cottage(COTTAGE | keys) as stage:
        assert "Do you mean the Brass Key or the Iron Key?" in await ask(stage, "Give me the key.")
        await ask(stage, "What fine weather.")
        assert "gives you" not in await ask(stage, "The iron one.")
        await ask(stage, "Give me the key.")
        assert "gives you the Iron Key" in await ask(stage, "The iron one.")
        assert stage["Brass Key"].location is stage["Ada"]


@pytest.mark.parametrize("line", ["Never mind.", "Don't fetch the rope."])
async def test_a_request_can_be_taken_back(cottage, line):
    async with cottage() as stage:
        await stage.do("say Fetch the rope.")
        await turn(stage)
        assert "no longer means to bring the Rope" in await ask(stage, line)
        assert stage["Ada"].room is stage["Kitchen"] and not pursuits_of(stage["Ada"])


@pytest.mark.parametrize("line", ["Don't drop the rope.", "Don't be long."])
async def test_a_word_of_caution_leaves_the_errand_standing(cottage, line):
    async with cottage() as stage:
        await stage.do("say Fetch the rope.")
        await turn(stage)
        assert "gives you the Rope" in await ask(stage, line)


async def test_a_request_is_not_lost_to_a_later_line_or_to_leaving(cottage):
    async with cottage() as stage:
        await stage.do("say Give me the spoon.")
        assert "gives you the Spoon" in await ask(stage, "Thank you!")
        await stage.play("> say Follow me.\n> east")
        for _ in range(4):
            await turn(stage)
        assert stage["Ada"].room is stage["Yard"]


async def test_she_follows_waits_and_hands_nothing_over_unasked(cottage):
    async with cottage() as stage:
        await ask(stage, "Follow me.")
        assert "Ada arrives" in await stage.do("east")
        assert "Ada stops following you." in await ask(stage, "Ada, stop following me.")
        await ask(stage, "Wait here.")
        await stage.do("west")
        for _ in range(12):
            await turn(stage)
        assert stage["Ada"].room is stage["Yard"] and stage["Spoon"].location is stage["Ada"]


async def test_an_invitation_is_accepted_and_is_no_errand_for_now(cottage):
    async with cottage() as stage:
        assert "Of course" in await ask(stage, "Meet me in the Yard at five.")
        (goal,) = goals_of(stage["Ada"])
        assert goal.occasion(stage["Ada"]) and stage["Ada"].room is stage["Kitchen"]


async def test_she_comes_back_to_say_that_she_has_failed(cottage):
    async with cottage() as stage:
        seen = await ask(stage, "Fetch the spade.")
        assert re.search(r'Ada says.*"I could not bring the Spade to you, because the Spade is nowhere', seen)


@pytest.mark.parametrize(("keys", "holder"), [("", "Tom"), ("helpfulness: 0", "Ada")])
async def test_residents_ask_each_other(cottage, keys, holder):
    tom = {"characters/Tom.md": "A sailor.\n\n## Goals\n- Soup\n  - Done when: have Spoon\n"}
    async with cottage(ada_with(keys) | tom) as stage:
        await stage.do("examine Ada", by="Tom")
        for _ in range(8):
            await turn(stage, "Tom")
            await turn(stage)
        kinds = [event.kind for event in stage.runtime.weaver.history if event.act and event.target]
        wanted = ["request", "promise", "give", "promise_kept"] if holder == "Tom" else ["request", "decline"]
        assert [kind for kind in kinds if kind != "examine"] == wanted
        assert stage["Spoon"].location is stage[holder]


async def test_a_goal_in_plain_words_is_shown_pursued_and_ticked(cottage):
    async with cottage(with_goals("Ada", "- Get my rope back.\n- Be happy.\n- Wake at six.")) as stage:
        await stage.play("> goals Ada\n1. Get my rope back. (done when: have Rope)\nonly colours talk")
        assert "Wake at six. (names no room" in await stage.do("goals Ada")
        for _ in range(6):
            await turn(stage)
        assert [goal.state for goal in goals_of(stage["Ada"])][:3] == ["x", " ", " "]


async def test_a_promise_outlasts_a_restart_and_replays_without_a_model(cottage, tmp_path):
    async with cottage(with_goals("Ada", "- Get my rope back.")) as stage:
        await stage.do("say Take Tom the spoon.")
        await turn(stage)
    async with cottage({}) as stage:
        for _ in range(10):
            await turn(stage)
        assert (stage["Spoon"].location, stage["Rope"].location) == (stage["Tom"], stage["Ada"])
    replayed = cli("replay", "--vault", tmp_path)
    assert replayed.returncode == 0, replayed.stdout + replayed.stderr


async def test_a_free_model_is_shown_the_request_and_may_promise(cottage):
    async with cottage(COTTAGE, "promise Vi -> bring Rope to Vi | gladly", billions=27) as stage:
        await stage.do("say Fetch the rope.")
        assert (await turn(stage)).ok
        assert "promise Vi -> bring Rope to Vi" in stage.model.requests[0].messages[-1].content
        assert pursuits_of(stage["Ada"])[0].asker is stage["Vi"]


@pytest.mark.real_model
async def test_a_real_model_agrees_or_refuses_by_its_profile(tmp_path):
    surly = "A sailor.\n\n## Profile\nYou are Tom, a grumpy sailor who won't do anybody a favour.\n"
    files = COTTAGE | {"characters/Tom.md": surly}
    settings = {"llm": "embedded", "embedder": Config.embedder.default, "seed": 1}
    async with open_world(write_files(tmp_path, files), **settings) as stage:
        await stage.do("say Tom, would you ring the bell?")
        assert honesty.denies((await turn(stage, "Tom")).command)
        assert "Tom will not ring the Bell." in stage.heard()
        assert "gives you the Spoon" in await ask(stage, "Ada, could I have your spoon?")
