"""Whatever is written takes effect, or is named with its file and line. A person's own notes are left be."""

import re

import pytest

from miniworld.errors import UserError
from miniworld.minds.aids import AIDS
from miniworld.world.settings import SETTINGS
from tests.storage.inn import INN, faults, loaded, vault_of
from tests.support import ROOT, open_world, write_files

BELL, WORLD = "items/Bell.md", "world.md"
POKE = '- When someone types "poke it"\n'


def front(lines):
    return f"---\n{lines}\n---\nText.\n"


def world(lines):
    return {WORLD: INN[WORLD].replace("next_id: 6", lines)}


def rules(lines):
    return {BELL: f"---\nlocation: Hall\n---\nA bell.\n\n## Rules\n{lines}\n"}


# The files, a piece of the line that must be named, and words of the cause or remedy.
IDLE = [
    (world("settings:\n  menu: on\n  langauge: Welsh"), "langauge", "Did you mean `language`"),
    (world("settings:\n  menu: sometimes"), "menu", "on or off"),
    (world("settings:\n  quota: -1"), "quota", "from 0 up"),
    (world("settings:\n  prompt_form: [chat]"), "prompt_form", "script or chat"),
    (world("settings:\n  model: big"), "model", "miniworld config model"),
    (world("max score: 10"), "max score", "under `settings:`"),
    (world("setings:\n  menu: off"), "setings", "Did you mean `settings`"),
    (world("type: x\ntypse:\n  room: Places/"), "typse", "Did you mean `types`"),
    (world("types:\n  room: Plases/"), "types", "no folder `plases/`"),
    ({BELL: front("dark: true")}, "dark", "components: [location]"),
    ({BELL: front("mind: npc")}, "mind", "components: [thinker]"),
    ({BELL: front("locaton: [[Hall]]")}, "locaton", "Did you mean `location`"),
    ({BELL: front("fixed: true\nFixed: false")}, "Fixed", "one key"),
    ({BELL: front("container: open\ncount: 2")}, "count", "do not stack"),
    ({"characters/Bo.md": "# Bo\n---\nmind: npc\n---\n"}, "mind", "not in the front matter"),
    (rules(f'{POKE}  - Set it.profile to "Loud."'), "Set", "`profile` of Bell"),
    ({BELL: front("count: 0")}, "count", "from 1 up"),
    ({BELL: "---\ndescription: Brass.\n---\n"}, "description", "below the second"),
    ({"characters/Bo.md": front("profile: You spy.")}, "profile", "## Profile"),
    ({"characters/Bo.md": front("talkativeness: 8")}, "talk", "from 0 to 1"),
    ({"rooms/Barn.md": front("id: 3\nexits:\nwest: [[Yard]]")}, "west", "under `exits:`"),
    ({"rooms/Barn.md": front("id: 3\nexits:\n  west:\n    to: Yard\n    lock: true")}, "lock", "`locked`"),
    ({"characters/Bo.md": "A boy.\n\n## Porfile\nYou spy."}, "Porfile", "## Profile"),
    ({"characters/Bo.md": "A boy.\nSecret: he spies."}, "Secret", "taken for a heading"),
    ({BELL: "A bell.\n\n## Profile\nYou ring."}, "Profile", "components: [thinker]"),
    ({BELL: "# Bell\n## Description\nBrass."}, "Description", "Nobody is shown"),
    ({BELL: "—\nlocation: [[Hall]]\n—\nA bell."}, "location", "not in the front matter"),
    ({BELL: f"A bell. 100%%\n\n## Rules\n{POKE}  - Tell: Ow."}, "100", "hides the rest"),
    ({BELL: f"A bell.\n\n{POKE}  - Tell: Ow."}, "When", "under `## Rules`"),
    ({BELL: f"A bell.\n\n## Behaviour\n{POKE}  - Tell: Ow."}, "When", "under `## Rules`"),
    ({BELL: f"A bell.\n\n## Notes\n### Rules\n{POKE}  - Tell: Ow."}, "When", "under `## Rules`"),
    (rules("When someone takes it: Tell: Ow."), "When", "taken for a comment"),
    (rules("> - When someone takes it: Tell: Ow."), "When", "taken for a comment"),
    (rules(f"{POKE}  - Tell: Ow.\n    Add 1 to pokes"), "Add", "more of the line above"),
    (rules(f"{POKE}  - Tell: Ow.\n  –Ad 1 to pokes"), "Ad 1", "Did you mean `Add`"),
    (rules(f"{POKE}  - Set it.description to 1"), "Set", "cannot set the `description`"),
    (rules(f'{POKE}  - Set actor.profile to "x"\n  - Tell: {{actor.profile}}'), "Set", "`profile`"),
    (rules(f"{POKE}  - Set [[Eliza]].talkativeness to 1"), "Set", "`talkativeness` of Eliza"),
    (rules(f"{POKE}  - Set world.clock to 1"), "Set", "`clock`"),
    (rules(f"{POKE}  - Set here.light to true"), "Set", "`light` of Hall"),
    (rules(f"{POKE}  - Stop\n  - Tell: Ow."), "Tell", "never reached"),
    (rules(f"{POKE}  - Start fuse for 5s"), "Start", "No rule waits"),
    (rules(f"{POKE}  - Cancel fuse"), "Cancel", "No rule starts"),
    (rules("- When someone opens it: Tell: Ow."), "When", "cannot be opened"),
    (
        rules(f"{POKE}  - Tell: Ow.\n### GM\nHm.\n## Notes\nHm.\n\n# **rules**\n\n- Whn it rains"),
        "Whn",
        "trigger",
    ),
    ({"text/mine.md": "# Mine\nA note.\n\n- say actor: Hi"}, "say", "rewords no message"),
    ({"text/mine.md": "say.actor: Hi"}, "say", "rewords no message"),
    ({"text/mine.md": "- say.actor: Hi\n  there"}, "there", "not part of"),
    ({"text/mine.md": "- say.actor: One\n- say.actor: Two"}, "Two", "given twice"),
    ({"text/mine.md": "- say.actor: { text }"}, "say", "shown as typed"),
    ({"text/a.md": "\n\n- say.actor: One", "text/b.md": "- say.actor: Two"}, "One", "also in text/b.md"),
    ({"room/Loft.md": "A loft."}, "A loft", "`rooms/`"),
    ({"Charcters/Bo.md": "A boy."}, "A boy", "`characters/`"),
    ({"memory/Eliza/Youth.md": "- Born."}, "Born", "`memories/`"),
    ({"rooms/Loft.md.txt": "A loft."}, "A loft", "`.md`"),
    ({"memories/Eliza.md": "- Born."}, "Born", "`memories/Eliza/`"),
    ({"notes/Elisa.md": "Hers."}, "Hers", "`notes/Eliza/`"),
]


@pytest.mark.parametrize(("files", "piece", "words"), IDLE, ids=[case[2] for case in IDLE])
def test_what_does_nothing_is_named(folder, files, piece, words):
    (fault,) = faults(write_files(folder, files), warnings=True)
    assert fault.path == next(iter(files)) and words in str(fault)
    assert piece in (folder / fault.path).read_text("utf-8").split("\n")[fault.line - 1]


def test_a_persons_own_keys_notes_and_folders_pass_in_silence(folder):
    own = "type: npc\ntags: [a]\ntitle: T\ncounty: Kent\nmode: calm\nweight: 3\npros: [brave]\nsound: loud"
    notes = (
        "\n## History\nWhen someone enters, she hides.\nLocation: up north\n\n## Goal posts\n- Every day\n"
    )
    files = {
        **world("author: Me\ntags: [x]\nlanguages: [Elvish]"),
        "rooms/Barn.md": front(f"id: 3\ntemperature: 12\nlocation: The North\nup: [[Atlas]]\n{own}") + notes,
        "characters/Bo.md": front(f"description: A boy\n{own}") + notes,
        BELL: front(f"model: T\nrole: music\n{own}") + "## Rules\nA bell rule, by me.\n%% Tell: off %%\n",
        "notes/Shopping.md": "Eggs.",
        "note/Ideas.md": "None.",
        "Roots/Family.md": "Old.",
        "rooms/map.png": b"\x89PNG",
        "text/mine.md": "Terse, e.g.: this.\n\n– **say.actor**：Said.\n<!--\n- say.others: No\n-->\n---\n",
    }
    assert faults(write_files(folder, files), warnings=True) == []
    assert {key: text for key, text in loaded(folder)[0].items() if "text:" in key} == {
        "text:say.actor": "Said."
    }


async def test_a_reserved_word_that_rules_read_back_is_the_builders_own(folder):
    typed = f"{POKE}  - Require not actor.found: Again?\n  - Set actor.found to true\n"
    write_files(folder, rules(typed + '- When someone types "mould it": Set actor.profile to "A newt."'))
    async with open_world(folder) as stage:
        await stage.play(
            "> poke bell\n> poke bell\n! Again?\n> mould bell\n! cannot set the `profile` of Ada"
        )
        assert stage["Ada"].props == {"found": True}


async def test_the_status_line_names_the_first_until_it_is_mended(folder):
    write_files(folder, world("settings:\n  langauge: Welsh") | rules(f"{POKE}  - Move it to [[Loft]]"))
    async with open_world(folder) as stage:
        vault = vault_of(stage)
        assert re.match(rf"{BELL}:8: Dangling .* \(and 1 more", stage.hub.status["vault"]["text"])
        await stage.play("> @dig Loft\n> @save")
        assert stage.hub.status["vault"]["text"].startswith("world.md:7: warning: There is no setting")
        await stage.play("> @set world langauge ->\n> @save")
        assert "vault" not in stage.hub.status
        write_files(folder, rules(f"{POKE}  - Tell: Ow.\n    Add 1 to pokes"))
        await vault.refresh()
        assert stage.hub.status["vault"]["text"].startswith(f"{BELL}:9: warning")


async def test_set_refuses_what_would_do_nothing(inn):
    for line, words in {
        "world clock -> 2030-01-01": "edit world.md",
        "world langauge -> Welsh": "Did you mean `language`",
        "world settings.quota -> lots": "a number",
        "world weather -> rain": "props.weather",
        "here fixed -> true": "components: [item]",
        "here drak -> true": "Did you mean `dark`",
        "here id -> 9": "keeps `id`",
        "Eliza talkativeness -> 5": "from 0 to 1",
    }.items():
        assert words in await inn.refused(f"@set {line}")
    for line in (
        "world Max-Score -> 9",
        "world props.weather -> rain",
        "world Weather -> sun",
        "here props.id -> 9",
    ):
        await inn.do(f"@set {line}")
    assert (inn.world.setting("max_score", 0), inn.world.root.props) == (9, {"weather": "sun"})
    await inn.do("@set Eliza aliases -> 小丽，园丁")
    assert inn["Eliza"].aliases == ["小丽", "园丁"]


def test_every_setting_that_is_read_is_declared_and_documented():
    sources = (path.read_text("utf-8") for path in (ROOT / "miniworld").rglob("*.py"))
    asked = {name for source in sources for name in re.findall(r'world\.setting\("(\w+)"', source)}
    assert asked | set(AIDS) == set(SETTINGS)
    page = (ROOT / "docs/vault.md").read_text("utf-8")
    assert [name for name in SETTINGS if f"`{name}`" not in page] == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a\n" * 100_001, "100,000 lines"),
        ("## a\n" * 10_001, "10,000 headings"),
        ("[[a]] [b](c)\n" * 25_001, "50,000 links"),
        ("## Rules\n" + f"{POKE}  - Stop\n" * 5_001, "10,000 lines of rules"),
    ],
    ids=["lines", "headings", "links", "rules"],
)
def test_past_a_limit_the_file_is_named_and_the_rest_loads(folder, text, cause):
    (fault,) = faults(write_files(folder, {BELL: text}))
    assert fault.path == BELL and cause in fault.cause


def test_too_many_files_are_refused_but_memories_are_not_counted(folder, monkeypatch):
    monkeypatch.setattr("miniworld.storage.reading.reader.MAX_FILES", 5)
    assert len(loaded(write_files(folder, {"memories/Eliza/Youth.md": "- Born."}))) == 6
    with pytest.raises(UserError, match="more than 5 files"):
        loaded(write_files(folder, {BELL: "A bell."}))
