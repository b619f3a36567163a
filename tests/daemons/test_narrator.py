"""The narrator, with a scripted model: which lines reach it, and what it can and cannot make happen."""

import asyncio

import pytest

from miniworld.commands.engine.inputs import apply_input
from miniworld.minds.prompt import as_text
from miniworld.models.protocol import ModelError
from tests.fakes import ScriptedModel
from tests.rules.test_agents import MODEL
from tests.support import open_world, write_files

FILES = {
    "world.md": """
        ---
        player: "[[Ada]]"
        settings: {narrator: on}
        ---
        A harbour town.

        ## Rules
        - When the narrator rules "something is smashed"
          - Require not thing.fixed
          - Remove thing
          - Tell: The pieces scatter.
        - When the narrator stirs "the lamp gutters"
          - Set [[Taproom]].dark to true
        - Every turn
          - Add 1 to turns
        """,
    "rooms/Taproom.md": "---\nexits: {down: '[[Cellar]]'}\n---\nA low room with sawdust on the floor.\n",
    "rooms/Cellar.md": "Damp.\n",
    "characters/Ada.md": "---\nmind: player\nlocation: '[[Taproom]]'\n---\nA sailor.\n",
    "characters/Bo.md": "---\nmind: player\nlocation: '[[Taproom]]'\n---\nA cook.\n",
    "items/Bottle.md": "---\nlocation: '[[Taproom]]'\n---\nGlass.\n\n"
    '## Rules\n- When someone types "spin it"\n  - Tell: It spins.\n',
    "items/Anvil.md": "---\nlocation: '[[Taproom]]'\nfixed: true\n---\nIron.\n",
    "items/Ruby.md": "---\nlocation: '[[Taproom]]'\nhidden: true\n---\nRed.\n",
}
SMASHED = "the Bottle is smashed"


def answer(effect):
    return {SMASHED: "1", "the lamp gutters": "\n1. the", "none of these": "2."}.get(effect, "9")


def ruling(effect="none of these", narration="You do your best."):
    if effect == "none of these":
        return ["You find a sword.", answer(effect), narration]
    return [narration, answer(effect), "**Yes**, it"]


def stirring(effect, narration):
    return [answer(effect), narration]


@pytest.fixture
async def inn(tmp_path):
    async with open_world(write_files(tmp_path / "inn", FILES)) as stage:
        yield stage


async def narrated_by(stage, *replies, billions=8, **more):
    model = ScriptedModel(*replies, billions=billions, **more)
    await stage.runtime.shoggoth.reconnect([model])
    return model


async def test_a_ruling_applies_the_authors_effect_and_replays_with_no_model(inn, tmp_path):
    model = await narrated_by(inn, *ruling(SMASHED, "You swing the bottle down."))
    inputs = []
    inn.hub.listeners.append(lambda outcome: inputs.append(outcome.tx.input))
    await inn.do("think The Ruby is my secret.")
    assert await inn.do("bounce the bottle off my head") == "You swing the bottle down.\nThe pieces scatter."
    assert inn["Bottle"].room is None and inn.world.root.props["turns"] == 1
    assert inn.heard("Ada")[-1] == "The pieces scatter."
    foreseeing, choosing, _ = map(as_text, model.requests)
    assert SMASHED in choosing and "Anvil is smashed" not in choosing and "smashed" not in foreseeing
    assert "Ruby" not in foreseeing + choosing
    async with open_world(write_files(tmp_path / "again", FILES)) as again:
        for input in inputs:
            assert apply_input(again.world, again.hub.registry, input).ok
        assert again["Bottle"].room is None


async def test_onlookers_see_the_attempt(inn):
    await narrated_by(inn, *ruling())
    inn.session("Bo")
    await inn.do("juggle my boots")
    assert inn.heard("Bo")[-1] == "Ada tries to juggle their boots."


@pytest.mark.parametrize(
    ("replies", "told"),
    [
        (["You drop it.", answer(SMASHED), "No.", "You catch it."], "You catch it."),
        (ruling(), "You do your best."),
        (ruling(narration="You dig. You find 50 crowns of King Olaf's."), "You dig."),
        ([*ruling(narration="Olaf appears."), "You find Olaf."], "You try, but nothing comes of it."),
        (["You win.", answer("the Ruby is yours"), "You do your best."], "You do your best."),
    ],
)
async def test_nothing_is_conjured(inn, replies, told):
    await narrated_by(inn, *replies)
    assert await inn.do("juggle the bottle") == told
    assert inn["Bottle"].room is inn["Taproom"] and not inn["Ada"].contents


async def test_a_small_model_only_describes(inn):
    model = await narrated_by(inn, " cold glass.", billions=3)
    told = await inn.do("juggle my bottle")
    assert told == "You try to juggle your bottle, but nothing comes of it. The air smells of cold glass."
    assert inn["Bottle"].room and "smashed" not in as_text(model.requests[0])


@pytest.mark.real_model
async def test_a_real_small_model_describes_and_changes_nothing(tmp_path):
    async with open_world(write_files(tmp_path, FILES), **MODEL) as stage:
        told = await stage.do("smash the bottle")
        assert told.startswith("You try to smash the bottle, but nothing comes of it.")
        assert stage["Bottle"].room is stage["Taproom"]


async def test_a_ruling_that_the_world_has_outrun_changes_nothing(inn):
    model = await narrated_by(inn, *ruling(SMASHED))
    model.gate.clear()
    pending = asyncio.create_task(inn.refused("juggle the bottle"))
    while not model.owners:
        await asyncio.sleep(0)
    await inn.do("take bottle", "Bo")
    await inn.do("go down", "Bo")
    model.gate.set()
    assert "moment has passed" in await pending
    assert inn["Bottle"] in inn["Bo"].contents


async def test_only_what_no_verb_covers_reaches_it(inn):
    model = await narrated_by(inn, answer=lambda request: "You do your best.")
    covered = (
        "spin bottle",
        "take sword",
        "lokk",
        "smile",
        "hello",
        "Where is the cellar?",
        "I feel tired",
        "dance with me",
        "wisper Bo the key is here",
        "secretly pocket the bottle",
        "try to take the bottle",
        "try to whisper the password",
        "wait",
        "xyzzy plugh @dig",
    )
    for line in covered:
        await inn.session().send(line)
        assert not model.requests, line
    odd = (
        "kick the anvil",
        "kick it",
        "I try to stand on my head",
        "throw sawdust in the cook's eyes",
        "Levitate!",
        "try to use the bottle as a rolling pin",
    )
    for line in odd:
        assert await inn.do(line) == "You do your best.", line
    assert "to kick anvil." in as_text(model.requests[1]).lower()


async def test_with_no_model_or_no_setting_the_usual_replies_stand(inn, tmp_path):
    usual = (await inn.session().send("kick the anvil")).output
    assert "Anvil" in usual and "juggle" in await inn.refused("juggle the bottle")
    plain = FILES | {"world.md": FILES["world.md"].replace("narrator: on", "narrator: off")}
    async with open_world(write_files(tmp_path / "plain", plain)) as stage:
        model = await narrated_by(stage)
        assert (await stage.session().send("kick the anvil")).output == usual
        assert "narrator: on" in await stage.refused("@stir") and not model.requests


async def test_a_models_failure_stays_out_of_the_story(inn):
    await narrated_by(inn, ModelError("It fell over."))
    before = inn.world.next_event
    assert (
        await inn.refused("juggle the bottle", "Bo")
        == "The narrator could not answer, so nothing has happened."
    )
    assert inn.world.next_event == before


async def test_a_quiet_scene_is_stirred_once_until_someone_acts(inn):
    model = await narrated_by(inn, *stirring("the lamp gutters", "The flame sinks."))
    narrator, keeper = inn.runtime.narrator, inn.runtime.keeper
    await inn.do("smile")
    await narrator.stir_if_due()
    assert not model.requests
    for _ in range(2):
        keeper.pass_time(120)
        await narrator.stir_if_due()
    assert len(model.requests) == 2 and inn.heard("Ada")[-1] == "The flame sinks."
    assert inn["Taproom"].fields["dark"]


async def test_a_wizard_can_stir_at_once(inn):
    await narrated_by(inn, *stirring("none of these", "A gull cries."))
    assert await inn.do("@stir") == "A gull cries."
