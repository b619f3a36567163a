import asyncio
import json

import pytest

from miniworld.minds.recall.lore import lore_for
from tests.fakes import ScriptedModel
from tests.importers.samples import DATA, V2, archive, card_chunk, chunk, file, picture, png
from tests.support import open_world


@pytest.mark.parametrize(
    "data",
    [
        DATA,
        V2,
        json.dumps(V2).encode("utf-16"),
        png(chara=V2),
        png(chara={"name": "Older"}, ccv3={"spec": "chara_card_v3", "data": DATA}),
        archive({"card.json": {"spec": "chara_card_v3", "data": DATA}, "assets/icon/main.png": b"x"}),
    ],
    ids=["V1", "V2", "UTF-16", "PNG", "V3 in a PNG", "CHARX"],
)
def test_a_card_becomes_an_agent_with_its_lore(bring, source, data):
    report = bring(file(source, data), "--room", "boathouse")
    brannock = bring["Brannock"]
    assert brannock.location.name == "The Boathouse"
    assert (brannock.fields["mind"], brannock.fields["role"]) == ("agent", "player")
    assert brannock.description == "Brannock has a grey beard."
    assert brannock.fields["profile"] == (
        "Brannock keeps a lighthouse.\n## Past\nBrannock has a grey beard. "
        "He owes The Traveler %%five%% [[coins]]."
        "\n\nPersonality: gruff\n\nScenario: The Traveler is shipwrecked."
    )
    assert [lore.text for lore in lore_for(brannock)] == [
        "It always rains.",
        "Brannock lights the lamp at dusk.",
    ]
    assert lore_for(bring["Eliza"]) == []
    assert "lore entry 4: it has no text" in report


def test_a_long_card_is_kept_whole_and_its_prompt_fits(bring, source):
    long = " ".join(f"{{{{char}}}} once counted {number} gulls for {{{{user}}}}." for number in range(2000))
    bring(file(source, {**V2, "data": {**DATA, "description": long}}))
    assert "counted 1999 gulls" in bring["Brannock"].fields["profile"]

    async def prompt():
        async with open_world(bring.vault) as stage:
            await stage.runtime.shoggoth.reconnect([ScriptedModel()])
            await stage.do("say Brannock, that is a fine lamp.")
            return await stage.do("@impersonate Brannock")

    shown = asyncio.run(prompt())
    assert "counted 0 gulls" in shown and "lights the lamp at dusk" in shown
    assert '[assistant]\nBrannock says:\n"Always."' in shown and "Wipe your feet" in shown
    assert len(shown) < 12_000
    for unwanted in ("{{", "<START>", "A NOTE TO READERS", "AN INSTRUCTION"):
        assert unwanted not in shown


@pytest.mark.parametrize("name", ["Brannock", "Moss"])
def test_an_exported_card_imports_back_unchanged(bring, bring_new, source, name):
    bring(file(source, V2))
    card = json.loads(bring.run("export", "--card", name)[1])
    assert (card["spec"], card["spec_version"]) == ("chara_card_v2", "2.0")
    bring_new(file(source, card, "again.json"))
    assert json.loads(bring_new.run("export", "--card", name)[1]) == card
    for key in ("description", "profile", "think_interval", "talkativeness", "greeting", "card"):
        assert bring_new[name].fields.get(key) == bring[name].fields.get(key)
    assert lore_for(bring_new[name]) == lore_for(bring[name])
    if name == "Brannock":
        assert (card["data"]["personality"], card["data"]["character_version"]) == ("gruff", "1.10")


def test_a_card_never_replaces_a_character_or_leaves_the_vault(bring, source):
    eliza = (bring.vault / "characters/Eliza.md").read_bytes()
    assert "share a name" in bring(file(source, {**DATA, "name": "Eliza", "role": "wizard"}))
    bring(file(source, {**DATA, "name": "../../CON"}))
    assert (bring.vault / "characters/Eliza.md").read_bytes() == eliza
    assert [obj.fields["role"] for obj in bring.world.named("Eliza")] == ["player", "player"]
    assert bring["../../CON"].location.name == "The Lobby"


def test_a_card_with_no_name_is_named_after_its_file(bring, source):
    report = bring(file(source, {**V2, "data": {**DATA, "name": " "}}, "Old Tom.json"))
    assert bring["Old Tom"].fields["profile"].startswith("Old Tom keeps a lighthouse.")
    assert "it is called Old Tom, after its file" in report


def test_whatever_a_card_has_that_is_not_used_is_reported(bring, source):
    data = {
        **DATA,
        "name": "B" * 250,
        "personality": "{{random:gruff,gruff}} {{getvar::mood}}\x1b[31m",
        "voice": "deep",
        "extensions": {"talkativeness": "lots", "world": "Coast", "depth_prompt": {"prompt": "Hum."}},
        "assets": [{"type": "icon"}],
    }
    card = card_chunk("chara", {**V2, "data": data, "scenario": "Another.", "first_mes": DATA["first_mes"]})
    texts = chunk(b"tEXt", b"Software\0Paint"), *[chunk(b"tEXt", b"chara-ext-asset_:0\0eA==")] * 300
    report = bring.preview(file(source, picture(card, *texts)))
    for said in (
        "cut to 200 characters",
        '{{random:gruff,gruff}} in `personality` of the card: settled once, as "gruff"',
        "{{getvar::mood}} in `personality` of the card: a macro that means nothing here",
        "`personality` of the card: control characters were taken out",
        "`voice: deep`, `extensions.talkativeness: lots`, `extensions.depth_prompt.prompt: Hum.` of the card",
        "`scenario: Another.` of the card, outside `data`",
        'the lorebook "Coast": the card only names it',
        "`alternate_greetings` of the card: kept in the character's file, but put in no prompt",
        "the picture and 300 more inside it",
        'text "software": no part of the card',
        "pictures and other assets",
    ):
        assert said in report
    assert "first_mes" not in report


def test_an_archive_s_other_files_and_a_repeated_key_are_reported(bring, source):
    card = json.dumps(DATA).replace("{", '{"creator": "another", ', 1).encode()
    files = {"card.json": card, "assets/a.png": b"", "assets/b.png": b"", "module.risum": b"x"}
    report = bring.preview(file(source, b"\xff\xd8\xff a picture" + archive(files)))
    assert all(said in report for said in ("assets/ (2 in it)", "module.risum", "an earlier `creator`"))


def test_a_card_that_changed_since_it_was_imported_says_what_is_not_taken(bring, source):
    bring(file(source, V2))
    report = bring.preview(file(source, {**DATA, "first_mes": "Out."}))
    assert "`greeting` of Brannock: the world has its own" in report


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (png(), "holds no character card"),
        (png(chara=V2)[:-40], "cut short"),
        (json.dumps(V2).encode()[:90], "damaged at line 1"),
        (png(chara=V2).replace(b"chara\0eyJ", b"chara\0eyK"), "inside the picture is damaged"),
        (archive({"card.json": V2})[:-30], "damaged or cut short"),
        (archive({"notes.txt": b"x"}), "no card.json"),
        ({"entries": [{"keys": ["a"], "txet": "b"}]}, "nothing in it. lore entry 1: it has no text"),
        ({"name": "left-pad", "description": "A package."}, "neither a character card nor a lorebook"),
        ({"entries": 7}, "neither a list nor a mapping"),
        (
            b"```json\n" + json.dumps(V2).encode(),
            "line 1: Expecting value. JSON has no comments, code fences",
        ),
        (bytes(range(256)), "is not a character card"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_wrong_or_damaged_file_changes_nothing(bring_new, source, data, cause):
    assert cause in bring_new.refuses(file(source, data))
    assert not bring_new.vault.exists()


def test_a_missing_file_or_room_is_named(bring, source):
    assert "no such file" in bring.refuses(source / "absent.png")
    assert 'no room called "Moon"' in bring.refuses(file(source, V2), "--room", "Moon")
