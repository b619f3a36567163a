"""Headings, links and punctuation in the forms that people really type."""

import pytest

from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.memories import parse_memories
from miniworld.storage.markdown.prose import display, escape
from tests.storage.inn import ELIZA, YARD, faults, loaded, read
from tests.support import open_world, write_files

PROFILE_HEADINGS = [
    *(f"{'#' * level} Profile" for level in range(1, 7)),
    *("#Profile", "#profile", "# PROFILE:", "# **Profile**", "## __Profile__", "## `Profile`", "# Profiles"),
    *("## 🎭 Profile", "## 1. Profile", "## Profile (private)", "## Profile："),
    *("#\u3000Profile", "＃＃ Profile"),
    *("\u200b## Profile", "\xa0## Profile", "     ## Profile", "> ## Profile", "## Profile {#p}"),
    *("Profile\n=======", "Profile\n---", "**Profile**\n---", "**Profile**", "__Profile:__", "*Profile*"),
    *("**Profile** %%mine%%", "Profile:", "PROFILE", "[Profile]", "【Profile】", "<h2>Profile</h2>"),
    *("--- Profile ---", "== Profile =="),
]  # fmt: skip
PRIVATE_HEADINGS = [
    *("# Profil", "# Eliza’s profile", "# Character Profile", "# Secrets", "# Backstory"),
    *("**GM**", "GM notes\n---", "# DM notes", "**Game Master only**", "**Secret:**", "> [!gm]", "SECRETS"),
    *("> [!note] GM only", "> [!secret]- Do not read", "＃＃ 秘密", "**Private notes**"),
]  # fmt: skip


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_any_spelling_of_a_reserved_heading_is_that_section(newline):
    for heading in PROFILE_HEADINGS:
        for public in ("A cook.\n\n", "A cook.\n", ""):
            document = Document(
                f"{public}{heading}\nA spy.\n\n## Goals\n- Flee\n".replace("\n", newline).encode()
            )
            assert list(document.sections().values()) == [public.strip(), "A spy.", "- Flee"], heading
            rewritten = document.body_with({"Profile": "Retired."})
            assert rewritten.replace("\n\n", "\n").count("rofile") == document.body.count("rofile"), heading
            assert "spy" not in rewritten and "Retired." in rewritten, heading


def test_a_heading_that_was_probably_private_is_private():
    for heading in PRIVATE_HEADINGS:
        for public in ("A cook.\n\n", ""):
            assert Document(f"{public}{heading}\nA spy.\n".encode()).sections()[None] == public.strip(), (
                heading
            )
    for rest in (
        "# Past\nA spy.",
        "Past\n----\nA spy.",
        "**Profile:** A spy.",
        "GM: a spy.",
        "**GM** – a spy.",
    ):
        assert Document(f"A cook.\n\n{rest}\n".encode()).sections()[None] == "A cook.", rest


@pytest.mark.parametrize(
    "text",
    [
        "A door marked\nPRIVATE",
        "Rules:\n1. No fighting.",
        "A hall.\n\n# Appearance\nLong.",
        "It ends here.\n---\nAnd goes on.",
        "**Goal:** find the key.",
        "She has a noble profile: sharp and pale.",
        "- Secrets\n- Lies",
        "**Dungeon Master**",
    ],
)
def test_prose_that_only_resembles_a_private_heading_stays_public(text):
    assert Document(text.encode()).sections() == {None: text}


@pytest.mark.parametrize("title", ["# Secret Passage", "# Private Ryan", "Old Tom\n======="])
def test_a_title_is_left_out(title):
    assert Document(f"{title}\nText.".encode()).sections() == {None: "Text."}


def test_labels_under_a_real_heading_are_its_text_but_for_the_gm():
    body = "## Profile\nGoals: win.\n**Secrets**\nMany.\n\n**GM:** she lies.\n\nTall.\n\n**GM**\nMore lies."
    assert Document(body.encode()).sections()["Profile"] == "Goals: win.\n**Secrets**\nMany.\n\nTall."


def test_what_the_world_writes_never_becomes_a_heading():
    for heading in [*PROFILE_HEADINGS, *PRIVATE_HEADINGS, "Past\n----"]:
        text = f"One.\n\n{heading}\nTwo."
        assert display(escape(text)) == text
        for typed in (b"Old.\n", b"Old.\n\n**Profile**\nOld.\n"):
            old = Document(typed)
            new = old.edited(body=old.body_with({None: text, "Profile": text}))
            assert list(new.sections().values()) == [text, text], heading


def test_rewriting_one_section_exposes_and_hides_no_other():
    document = Document(b"A cook.\n# Past\nA spy.\n# GM\nLies.\n")
    edited = document.edited(body=document.body_with({None: "", "Profile": "New."}))
    assert edited.sections() == {None: "", "Past": "A spy.", "Profile": "New."}


def test_any_form_of_link_is_an_exit(folder):
    links = [
        *("“[[Ann's Shed (old)]]”", "‘[[Ann’s Shed (old)]]’", "«[[Ann's\xa0Shed (old)]]»"),
        *("“Ann's Shed (old)”", "[a, b](Ann's Shed (old).md)"),
        *("[shed](<Ann's Shed (old).md>)", "[shed](Ann's%20Shed%20(old).md#Loft)"),
        *('"[shed](../rooms/Ann%27s%20Shed%20%28old%29.md \'A shed\')"', '"![[Ann\'s Shed (old)#^b1]]"'),
        *("[[Ann's Shed (old)\\|shed]]", "【【Ann's Shed (old)】】", "[[Ann's  Shed （old）]]"),
        *('"[[Ann\'s Shed (old)]]"\xa0', "\u3000[[Ann's Shed (old)]]"),
        "[s](obsidian://open?vault=v&file=rooms%2FAnn's%20Shed%20(old))",
    ]  # fmt: skip
    exits = "".join(f"  e{number}: {link}\n" for number, link in enumerate(links))
    write_files(
        folder, {YARD: f"---\nid: 2\nexits:\n{exits}---\n", "rooms/Ann's Shed (old).md": "---\nid: 9\n---\n"}
    )
    assert faults(folder) == []
    assert list(loaded(folder)[2]["exits"].values()) == [{"to": 9}] * len(links)


async def test_every_form_of_link_follows_a_rename(folder):
    before = (
        "[yard](Yard.md), [gate](../rooms/Yard.md#The%20gate 'Hm'), [y](<Yard.md>), [web](https://a.example/Yard.md)\n"
        "| [[Yard\\|the yard]] | [[Yard#Gate]] | [[Diary/Yard]] | [mine](Diary/Yard.md) |\n\n[1]: Yard.md\n"
    )
    write_files(folder, {"items/Map.md": before, "lore/Maps.md": "See [it](Yard.md)."})
    async with open_world(folder) as stage:
        await stage.do("@rename Yard -> Ann’s Yard (old)")
        await stage.do("@tp Ann's Yard (old)")
    new, coded = "Ann’s Yard (old)", "Ann’s%20Yard%20%28old%29.md"
    assert read(folder, "lore/Maps.md") == f"See [it]({coded})."
    assert read(folder, "items/Map.md").endswith(
        f"[yard]({coded}), [gate](../rooms/{coded}#The%20gate 'Hm'), [y](<{new}.md>), "
        "[web](https://a.example/Yard.md)\n"
        f"| [[{new}\\|the yard]] | [[{new}#Gate]] | [[Diary/Yard]] | [mine](Diary/Yard.md) |\n"
        f"\n[1]: {coded}\n"
    )


def test_names_that_differ_only_in_typography_stay_apart(folder):
    rooms = {"rooms/Ann's.md": "---\nid: 8\n---\n", "rooms/Ann’s.md": "---\nid: 9\n---\n"}
    write_files(folder, {YARD: "---\nid: 2\nexits:\n  a: [[Ann's]]\n  b: [[Ann’s]]\n---\n", **rooms})
    assert loaded(folder)[2]["exits"] == {"a": {"to": 8}, "b": {"to": 9}}


@pytest.mark.parametrize(
    ("typed", "key", "value"),
    [
        ("location：[[Barn]]", "location", 3),
        ("location:Barn", "location", 3),
        ("aliases: [“Liz, dear”, ‘Li’]", "aliases", ["Liz, dear", "Li"]),
        ("aliases:\n  – Liz\n  • Li\n  -Lee", "aliases", ["Liz", "Li", "Lee"]),
        ("think\xa0interval:\u202f８\u202fs", "think_interval", 8),
        ("mind: ｎｐｃ", "mind", "npc"),
        ("locked: “yes”", "locked", True),
        (
            "props:\n\u3000debt：−３\n\u3000motto: |\n    注意：小心",
            "props",
            {"debt": -3, "motto": "注意：小心\n"},
        ),
    ],
)
async def test_typography_in_front_matter(folder, typed, key, value):
    write_files(folder, {ELIZA: f"---\nid: 5\n{typed}\nmine:\n  — Hello：there\n---\nText.\n"})
    assert loaded(folder)[5][key] == value
    assert faults(folder, warnings=True) == []
    async with open_world(folder) as stage:
        await stage.do("@set Eliza restlessness -> 1")
    assert loaded(folder)[5][key] == value and "— Hello：there" in read(folder, ELIZA)


def test_any_bullet_is_a_memory():
    text = "– One\n•Two\n-Three\n1. Four\n—\xa09:05\xa0Five\n**GM**\n- Hidden\n"
    memories, problems = parse_memories(text, "1970-01-01.md")
    assert ([memory.text for memory in memories], problems) == (["One", "Two", "Three", "Four", "Five"], [])


@pytest.mark.parametrize(
    ("body", "sections"),
    [
        ("A [[Cook|100%% cook]].\n## Profile\nA spy.", {None: "A 100%% cook.", "Profile": "A spy."}),
        ("## Profile %% or\nsomething %%\nA spy.", {None: "", "Profile": "A spy."}),
        ("## Profile\n**GM:** lies %% and\n\nmore %%\n\nA spy.", {None: "", "Profile": "A spy."}),
        ("**Profile**\nA spy.\nGoals: flee\n===", {None: "", "**Profile**": "A spy.", "Goals:": "flee\n==="}),
        ("---\n---\nid: 1\n---\nA cook.", {None: "A cook."}),
    ],
)
def test_marks_that_overlap_expose_nothing(body, sections):
    assert Document(body.encode()).sections() == sections


@pytest.mark.parametrize("body", ["", "\xa0", "    ", "```query\n===\n", "Secret<!--\n===\n", "## <!--"])
def test_any_text_can_be_added_to_any_body(body):
    document = Document(body.encode())
    for text in ("\n\n===\nA", "> [!gm]!\n", "GM"):
        edited = document.edited(body=document.body_with({"Profile": text})).sections()
        assert edited.pop("Profile") == text and edited == document.sections()
        assert document.edited(body=document.body_with({None: text})).sections()[None] == text


@pytest.mark.parametrize("text", ["---\nid: 1\n---\nmotto: none\n---\n", "---\n---\nid: 1\n---\nA cook."])
def test_removing_the_last_key_leaves_the_body_as_it_was(text):
    document = Document(text.encode())
    assert (document.edited({}).data, document.edited({}).body) == ({}, document.body)
