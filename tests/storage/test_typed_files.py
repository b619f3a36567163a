"""Files as people type them."""

import json
import os

import pytest

from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.errors import UserError
from miniworld.world.components import fields_of
from miniworld.world.fields import Kind
from tests.storage.inn import ELIZA, INN, YARD, faults, loaded, markdown, read, vault_of
from tests.support import ROOT, cli, open_world, write_files

CAFE = {**INN, YARD: INN[YARD].replace("A yard.", "A café’s yard.")}
FORMS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "ansi": lambda text: text.encode("cp1252"),
    "blank line first": lambda text: ("\n" + text).encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
}


@pytest.mark.parametrize("form", FORMS)
async def test_any_form_is_the_same_world_and_keeps_its_form(tmp_path, form):
    clean = write_files(tmp_path / "clean", CAFE)
    typed = write_files(tmp_path / "typed", {path: FORMS[form](text) for path, text in CAFE.items()})
    assert loaded(typed) == loaded(clean)
    async with open_world(typed) as stage:
        await stage.do("south", "Eliza")
    assert (typed / ELIZA).read_bytes() == FORMS[form](CAFE[ELIZA].replace("Yard", "Hall"))
    assert faults(typed, warnings=True) == []


@pytest.mark.parametrize(
    ("old", "new"), [("\n", "\r"), (": ", ":\xa0"), ("  ", "\xa0\xa0"), ("## ", "##\xa0")]
)
def test_old_line_ends_and_pasted_spaces(tmp_path, folder, old, new):
    typed = {path: text.replace(old, new).encode() for path, text in INN.items()}
    assert loaded(write_files(tmp_path / "typed", typed)) == loaded(folder)


def test_capitals_in_paths(tmp_path, folder):
    shouted = {
        path.replace(".md", ".MD").replace("rooms", "Rooms"): text.encode() for path, text in INN.items()
    }
    assert loaded(write_files(tmp_path / "shouted", shouted)) == loaded(folder)


@pytest.mark.parametrize(
    ("line", "key", "value"),
    [
        *[
            (f"location: {link}", "location", 3)
            for link in (
                "#3",
                "3",
                "#3 # barn",
                "[[Barn]]",
                "barn",
                '"[[rooms/BARN.md#Loft|there]]"',
                "\n  - [[Barn]]",
            )
        ],
        ("name: 1984", "name", "1984"),
        ("aliases: lamp", "aliases", ["lamp"]),
        ("aliases: lamp, no", "aliases", ["lamp", "no"]),
        ("Aliases: [1, on]", "aliases", ["1", "on"]),
        ('think_interval: "8"', "think_interval", 8),
        ("Think Interval: 8s", "think_interval", 8),
        ("Mind: NPC", "mind", "npc"),
        ("locked: yes", "locked", True),
        (
            'props: {a: no, b: 22:30, c: 3, d: "3", e: true}',
            "props",
            {"a": "no", "b": "22:30", "c": 3, "d": "3", "e": True},
        ),
        ("content: x\nhandler: y\non: z\ncreated: {{date}}", "description", "Text."),
    ],
)
def test_values(folder, line, key, value):
    write_files(folder, {ELIZA: f"---\nid: 5\n{line}\n---\nText.\n"})
    assert loaded(folder)[5][key] == value
    assert faults(folder, warnings=True) == []


@pytest.mark.parametrize(
    ("typed", "exits"),
    [
        ("Exits:\n  no: [[Hall]]\n  on: #3\n  1: Hall", {"no": {"to": 1}, "on": {"to": 3}, "1": {"to": 1}}),
        (
            "exits:\n  gate: {To: [[Barn]], aliases: w, locked: yes}",
            {"gate": {"to": 3, "aliases": ["w"], "locked": True}},
        ),
        ("exits: {up: #3}", {"up": {"to": 3}}),
        ('exits:\n  - "[[Barn]]"\n  - south: [[Hall]]', {"Barn": {"to": 3}, "south": {"to": 1}}),
    ],
)
def test_exits(folder, typed, exits):
    write_files(folder, {YARD: f"---\nid: 2\n{typed}\n---\n"})
    assert loaded(folder)[2]["exits"] == exits


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('---\nid: 2\nexits:\n  south: "[[Hall]]\n---\nA yard.', 4, "Broken YAML"),
        ("---\nid: 2\nexits:\n\tsouth: Hall\n---\nA yard.", 4, "tab"),
        ("---\nid: 2\nmood: odd: very\n---\nA yard.", 3, "Broken YAML"),
        ("---\nid: 2\n---\n<<<<<<< HEAD\nA yard.\n=======\nB\n>>>>>>> other\n", 4, "conflict"),
        ("---\nid: 2\n\nA yard.", 1, "never closed"),
    ],
)
async def test_a_broken_file_is_reported_salvaged_and_left_alone(folder, text, line, cause):
    write_files(folder, {YARD: text})
    (fault,) = faults(folder)
    assert fault[:2] == (YARD, line) and cause in fault.cause
    async with open_world(folder) as stage:
        assert "A yard." in await stage.do("north")
        await stage.do("@describe here -> Swept.")
        assert f"{YARD}:{line}" in await stage.refused("@save")
        assert f"{YARD}:{line}" in stage.hub.status["vault"]["text"]
    assert read(folder, YARD) == text
    write_files(folder, {YARD: INN[YARD]})
    async with open_world(folder):
        assert read(folder, YARD) == INN[YARD].replace("A yard.", "Swept.")


async def test_a_foreign_value_is_kept_ignored_and_mentioned(folder):
    write_files(folder, {ELIZA: "---\nid: 20240101-a\nrole: innkeeper\nlocation: Yard\n---\n"})
    assert [(fault.line, fault.warning) for fault in faults(folder, warnings=True)] == [(3, True)]
    async with open_world(folder) as stage:
        await stage.do("south", "Eliza")
    assert read(folder, ELIZA) == '---\nid: 20240101-a\nrole: innkeeper\nlocation: "[[Hall]]"\n---\n'


async def test_the_least_world(tmp_path):
    files = {"world.md": b"---\nformat: 1\n---\n"}
    async with open_world(write_files(tmp_path, files)) as stage:
        assert "The Lobby" in await stage.do("look")
    assert markdown(tmp_path) == files
    write_files(tmp_path, {"rooms/Cell.md": "One sentence."})
    async with open_world(tmp_path) as stage:
        assert "One sentence." in await stage.do("look")
        await stage.play("> @dig Attic\n> @tp Attic")
    async with open_world(tmp_path) as stage:
        assert (stage.world.start.name, stage.world.player.room.name) == ("Cell", "Attic")
    assert faults(tmp_path) == []


async def test_ids_are_provisional_in_path_order_and_a_copy_gives_way(folder):
    write_files(folder, {"rooms/B.md": "B", "rooms/A.md": "A"})
    async with open_world(folder) as stage:
        assert [stage["A"].id, stage["B"].id] == [6, 7]
        await stage.do("@describe B -> Bee")
    assert (read(folder, "rooms/A.md"), read(folder, "rooms/B.md")) == ("A", "---\nid: 7\n---\nBee")
    write_files(folder, {"rooms/A copy.md": INN[YARD]})
    assert {id: fields["name"] for id, fields in loaded(folder).items() if id in (2, 6, 8)} == {
        2: "Yard",
        6: "A",
        8: "A copy",
    }
    assert [(fault.path, fault.cause[:12]) for fault in faults(folder)] == [
        ("rooms/A copy.md", "Duplicate id")
    ]


async def test_a_newer_format_is_refused_untouched(tmp_path):
    write_files(tmp_path, {"world.md": "---\nformat: 2\n---\n"})
    with pytest.raises(UserError, match="Upgrade"):
        async with open_world(tmp_path):
            pass
    assert os.listdir(tmp_path) == ["world.md"]


CAMPAIGN = {
    "world.md": "---\nformat: 1\ntypes:\n  NPCs/: character\n  room:\n    - #place\n---\n",
    "NPCs/Old Tom.md": "---\ntype: npc\nlocation: [[Inn]]\nlocked: true\n---\n"
    "# Old Tom\nA drunk.\n## GM\nA spy.\n",
    "Atlas/Inn.md": "---\ntags: [place/town]\n---\nWarm.\n",
    "Atlas/Moor.md": "Cold.\n\n#place\n",
    "Sessions/One.md": "---\nbroken: [\n---\nWe met [[Old Tom]].\n",
    ".obsidian/x.md": "#place",
}


async def test_a_campaign_comes_alive_as_it_is(tmp_path):
    before = markdown(write_files(tmp_path, CAMPAIGN))
    async with open_world(tmp_path) as stage:
        assert (stage["Old Tom"].description, stage["Old Tom"].room.name) == ("A drunk.", "Inn")
        assert stage["Moor"].description == "Cold." and "spy" not in json.dumps(stage["Old Tom"].fields)
        await stage.do("say Hello", "Old Tom")
        await stage.refused("@set-description -> Sober.", "Old Tom")
    assert all(markdown(tmp_path)[path] == raw for path, raw in before.items() if path != "world.md")
    result = cli("check", "--vault", tmp_path)
    assert result.returncode == 0 and "NPCs/Old Tom.md: came alive as the character Old Tom" in result.stdout
    assert "Sessions" not in result.stdout


def test_check_gives_file_line_cause_and_remedy(folder):
    write_files(
        folder,
        {
            "rooms/Lost.md": '---\nexits:\n  up: "[[Nowhere]]"\n---\n',
            "items/Box.md": "---\nlocation: Bag\n---\n",
            "items/Bag.md": "---\nlocation: Box\n---\n",
            "text/mine.md": "- say.actr: x\n",
        },
    )
    result = cli("check", "--vault", folder)
    assert result.returncode == 1
    for expected in (
        "rooms/Lost.md:3: Dangling link: there is no room called [[Nowhere]]. Correct",
        "rooms/Lost.md:1: warning: Unreachable",
        "items/Bag.md:2: Containment cycle: Bag is in Box is in Bag.",
        "text/mine.md:1: warning: There is no message called `say.actr`. Did you mean `say.actor`?",
    ):
        assert expected in result.stdout
    assert not (folder / ".miniworld").exists()


def test_a_file_too_large_is_refused_and_the_rest_loads(folder):
    write_files(folder, {"rooms/Huge.md": "word\n" * 500_000})
    assert [fault.cause for fault in faults(folder)] == ["The file is larger than 2 MB."]
    assert len(loaded(folder)) == 6


@pytest.mark.skipif(os.name == "nt", reason="making a symlink needs a privilege")
async def test_nothing_leads_out_of_the_vault(tmp_path, folder):
    outside = write_files(tmp_path / "outside", {"Secret.md": "- Secret."})
    (folder / "rooms/Leak.md").symlink_to(outside / "Secret.md")
    for name in ("items", "memories", "notes", "rooms/more"):
        (folder / name).symlink_to(outside)
    write_files(folder, {"rooms/Up.md": '---\nexits: {up: "[[../../outside/Secret]]"}\n---\n'})
    async with open_world(folder) as stage:
        await stage.play("> say Hello\n> note ../../x -> y\n> @dig ../../outside/z\n> @save\n! symbolic link")
        assert {"rooms/Leak.md", "items", "rooms/more"} <= {fault.path for fault in vault_of(stage).faults}
    assert os.listdir(outside) == ["Secret.md"]
    world = read_vault(folder).world
    assert "Secret" not in str(loaded(folder)) and "note:../../x" in world.player.fields
    assert "Hello" in world.recent[4][0].text


@pytest.mark.parametrize("type", ["world", "room", "character", "item"])
def test_every_reserved_key_is_documented(type):
    table = read(ROOT, "docs/vault.md").partition("### Reserved keys")[2].partition("###")[0]
    stated = (field for field in fields_of(type).values() if field.kind not in (Kind.PROSE, Kind.SECTIONS))
    assert [name for field in stated if (name := field.heading or f"`{field.key}`") not in table] == []
