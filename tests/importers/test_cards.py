import asyncio
import base64
import json
import struct
import zlib

import pytest

from miniworld.minds.recall.lore import lore_for
from tests.fakes import ScriptedModel
from tests.support import open_world

DATA = {
    "name": "Brannock",
    "description": "{{Char}} keeps a lighthouse.\r\n## Past\n<BOT> has a grey beard. "
    "He owes <USER> %%five%% [[coins]].",
    "personality": "gruff",
    "scenario": "{{user}} is shipwrecked.",
    "first_mes": "Wipe your feet, {{USER}}.",
    "mes_example": "<START>\n{{user}}: Cold?\n{{char}}: Always.",
    "creator_notes": "A NOTE TO READERS",
    "system_prompt": "AN INSTRUCTION",
    "alternate_greetings": ["You again,\n{{user}}?"],
    "tags": ["sea", "1984"],
    "creator": "someone",
    "character_version": "1.10",
    "character_book": {
        "entries": [
            {
                "keys": ["lamp"],
                "content": "{{char}} lights the lamp at dusk.",
                "enabled": True,
                "insertion_order": 5,
            },
            {"keys": [], "comment": "Weather: bad?", "content": "It always rains.", "constant": True},
            {"keys": ["wreck"], "content": "Disabled.", "enabled": False},
            {"keys": ["nothing"], "content": ""},
        ]
    },
}
V2 = {"spec": "chara_card_v2", "spec_version": "2.0", "data": DATA}


def png(**texts):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    encoded = [
        key.encode() + b"\0" + base64.b64encode(json.dumps(card).encode()) for key, card in texts.items()
    ]
    chunks = [chunk(b"IHDR", bytes(13)), *(chunk(b"tEXt", text) for text in encoded), chunk(b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)


def file(source, data, name="card.bin"):
    (source / name).write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
    return source / name


@pytest.mark.parametrize(
    "data",
    [
        DATA,
        V2,
        json.dumps(V2).encode("utf-16"),
        png(chara=V2),
        png(chara={"name": "Older"}, ccv3={"spec": "chara_card_v3", "data": DATA}),
    ],
    ids=["V1", "V2", "UTF-16", "PNG", "V3 in a PNG"],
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
        "Brannock lights the lamp at dusk.",
        "It always rains.",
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
            await stage.do("say Brannock, who lights the lamp?")
            return await stage.do("@impersonate Brannock")

    shown = asyncio.run(prompt())
    assert "counted 0 gulls" in shown and "lights the lamp at dusk" in shown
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


def test_a_lorebook_in_the_other_spelling_is_for_everyone(bring, source):
    entries = {
        "0": {
            "key": ["tide"],
            "keysecondary": ["moon"],
            "selective": True,
            "content": "Tides turn.",
            "order": 2,
        },
        "1": {"key": ["tide"], "keysecondary": ["moon"], "content": "Ask {{user}}.", "order": 1},
        "2": {"key": ["gull"], "content": "Off.", "disable": True},
    }
    bring(file(source, {"entries": entries}, "Coast.json"))
    lore = lore_for(bring["Moss"])
    assert [(entry.text, entry.secondary_keys) for entry in lore] == [
        ("Ask The Traveler.", []),
        ("Tides turn.", ["moon"]),
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (png(), "holds no character card"),
        (png(chara=V2)[:-40], "cut short"),
        (json.dumps(V2).encode()[:90], "damaged at line 1"),
        (b'{"a":' * 100_000, "damaged"),
        ({"name": "left-pad", "description": "A package."}, "neither a character card nor a lorebook"),
        ({"spec": "chara_card_v2", "data": {"description": "x"}}, "no `name`"),
        ({"entries": 7}, "neither a list nor a mapping"),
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
