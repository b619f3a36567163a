"""A secret is in no prompt until its guard holds of everyone who would hear."""

import pytest

from miniworld.minds.prompt import as_text
from miniworld.storage.reading.check import faults_of
from miniworld.world.secrets import read_secrets
from tests.support import open_world, write_files

SECRET = "## Secrets\n- You buried the silver under the belfry.\n  - Told when: {guard}\n"
COVER = "  - Cover story: You sold the silver to a tinker.\n"
POLICIES = pytest.mark.parametrize("billions", [0.4, 4, 27], ids=["script", "chat", "free"])


def keep(village, guard="shown(actor, it, [[Ring]])"):
    ada = village / "characters/Ada.md"
    ada.write_text(f"{ada.read_text()}\n{SECRET.format(guard=guard)}{COVER}")
    return write_files(village, {"items/Ring.md": "---\nlocation: Pat\n---\nGold."})


async def prompts_for(stage, line):
    stage.model.requests.clear()
    await stage.do(line)
    await stage.residents.step(stage["Ada"])
    return "\n".join(map(as_text, stage.model.requests))


def direction(stage):
    """What the model was last told to say."""
    return [message.content for message in stage.model.requests[-1].messages if message.role == "user"][-1]


@POLICIES
async def test_it_is_told_only_once_the_guard_holds_of_every_listener(play, village, billions):
    keep(village)
    async with play(billions=billions, answer="say Hm. | wary") as stage:
        asking = "say Ada, where is the silver buried?"
        kept = await prompts_for(stage, asking)
        assert "tinker" in kept and "belfry" not in kept
        await stage.do("show ring to Ada")
        assert "belfry" not in await prompts_for(stage, asking)
        await stage.do("east", "Bo")
        told = await prompts_for(stage, asking)
        assert "belfry" in told and "tinker" not in told


async def test_it_can_be_whispered_in_company(play, village):
    keep(village, "actor is [[Pat]]")
    async with play('I buried the silver under the belfry."') as stage:
        await prompts_for(stage, "whisper Ada -> Where is the silver buried?")
        assert stage.records[-1].command == "whisper to Pat -> I buried the silver under the belfry."


@POLICIES
async def test_once_told_it_does_not_come_back_by_memory_notes_news_or_dreams(play, village, billions):
    world = keep(village) / "world.md"
    world.write_text(world.read_text().replace("recall: off", "recall: on"))
    async with play(billions=billions, answer="recall silver | to check") as stage:
        await stage.do("say I buried the silver under the belfry.", "Ada")
        await stage.do("note Silver -> Buried under the belfry.", "Ada")
        await stage.do("say Ada buried 40 pounds of silver under the belfry on Monday.", "Bo")
        await stage.do("say The hens are laying.", "Bo")
        seen = [await prompts_for(stage, line) for line in ("say Ada, what did you say?", "say Ada, hello.")]
        stage.model.requests.clear()
        await stage.do("dream", "Ada")
        await stage.do("@interview Ada -> Where is the silver buried?")
        seen += map(as_text, stage.model.requests)
        assert len(seen) > 3 and all(seen) and not any("belfry" in prompt for prompt in seen)


@POLICIES
async def test_a_goal_does_not_give_it_away(play, village, billions):
    ada = keep(village) / "characters/Ada.md"
    ada.write_text(
        f"{ada.read_text()}\n## Goals\n- Dig up the silver buried under the belfry.\n- Mend the gate.\n"
    )
    async with play(billions=billions, answer="say Hm. | wary") as stage:
        seen = await prompts_for(stage, "say Ada, what are you working on?")
        assert "the gate" in seen and "belfry" not in seen


@pytest.mark.parametrize(
    "goal",
    [
        '- Be in Mill on 2999-06-05 at 15:00, because Bo whispered, "We elope from the Mill at three."',
        '- Tell Pat this: "we elope".\n  - Done when: tell Pat that "we elope"\n  - Promised to: Bo',
    ],
)
async def test_a_goal_does_not_give_a_whisper_away(play, village, goal):
    ada = village / "characters/Ada.md"
    ada.write_text(f"{ada.read_text()}\n## Goals\n{goal}\n- Mend the gate.\n")
    async with play(answer="say Hm. | wary") as stage:
        await prompts_for(stage, "say Ada, what are you working on?")
        aloud = direction(stage)
        assert "the gate" in aloud and "elope" not in aloud
        await stage.do("whisper Ada -> What are you working on?", "Bo")
        await stage.residents.step(stage["Ada"])
        assert "elope" in direction(stage)


@pytest.mark.parametrize(
    "section",
    ["## Secrets\n- You hid it. Told when: actor is [[Pat]]", "## Goals\n- Go out. Done when: be in Lane"],
)
async def test_a_condition_on_its_item_s_own_line_is_reported(village, section):
    ada = village / "characters/Ada.md"
    ada.write_text(f"{ada.read_text()}\n{section}\n")
    async with open_world(village) as stage:
        (fault,) = faults_of(stage.runtime.vault.store.catalog, stage.hub.registry)
        assert "has no effect" in fault.cause and "line of its own" in fault.remedy
        assert "when:" in ada.read_text().splitlines()[fault.line - 1]


async def test_it_is_not_said_if_someone_comes_in_meanwhile(play, village):
    keep(village, "actor is [[Pat]]")

    def walk_in(request):
        stage.runtime.keeper.apply("line", actor=stage["Bo"].id, line="west")
        return 'I buried the silver under the belfry."'

    async with play(walk_in) as stage:
        await stage.do("east", "Bo")
        assert "belfry" in await prompts_for(stage, "say Ada, where is the silver buried?")
        assert not stage.records[-1].command


@pytest.mark.parametrize(
    ("key", "is_told"),
    [("told_when: hour >= 0", True), ("told_when: actor.trusted", False), ("told_whn: true", False)],
)
async def test_lore_can_be_guarded_and_a_slip_in_the_key_keeps_it(play, village, key, is_told):
    note = f"---\nalways: true\n{key}\ncover_story: The miller drowned.\n---\nThe miller fled to Lisbon."
    write_files(village, {"lore/Miller.md": note})
    async with play(billions=27, answer="say Hm. | wary") as stage:
        prompt = await prompts_for(stage, "say Ada, what became of the miller?")
        assert ("Lisbon" in prompt, "drowned" in prompt) == (is_told, not is_told)


@pytest.mark.parametrize(
    ("guard", "cause"),
    [
        ("she trusts them", "is not a value or a condition"),
        ("true or actor has [[Crown]]", "Dangling link"),
        ("chance(100)", "cannot depend on chance"),
        ("[[Ring]]", "is no condition"),
        ("actor.trustd", "Nothing sets `trustd`"),
        ("", "is not a value or a condition"),
    ],
)
async def test_a_bad_guard_is_reported_and_keeps_the_secret(village, guard, cause):
    async with open_world(keep(village, guard)) as stage:
        (fault,) = faults_of(stage.runtime.vault.store.catalog, stage.hub.registry)
        assert fault.path == "characters/Ada.md" and cause in fault.cause
        assert "Told when" in (village / fault.path).read_text().splitlines()[fault.line - 1]
        assert "(kept from those here)" in await stage.do("@impersonate Ada")


async def test_wizards_see_both_stories_and_others_neither(village):
    async with open_world(keep(village)) as stage:
        shown = (await stage.session().view("portrait", id=stage["Ada"].id))["sections"]["Secrets"]
        assert "belfry" in shown and "tinker" in shown and "shown(actor, it, [[Ring]])" in shown
        assert "belfry" not in await stage.do("examine Ada", "Bo")


@pytest.mark.parametrize(
    "section",
    [
        "- You hid [[Ring|it]].\n  - Told when: lit\n  - Cover story: It is lost.",
        "* You hid\n  it.\n\t* **When:** `lit`\n\t* **Cover**: It is lost. %%a remark%%",
        "You hid it.\ntold when： lit\nCOVER STORY: It is\nlost.",
        "1. You hid it.\n- Told when: lit\n- Cover story: It is lost.",
    ],
)
def test_a_secret_is_read_however_it_is_typed(section):
    (secret,) = read_secrets(section)
    assert (secret.text, secret.guard, secret.cover) == ("You hid it.", "lit", "It is lost.")
