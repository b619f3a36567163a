import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.disk.files import safe_stem
from miniworld.storage.markdown import prose
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.memories import format_memory, parse_memories
from miniworld.storage.markdown.yaml.edit import same
from miniworld.storage.markdown.yaml.read import plain
from miniworld.world.events import Act, Memory
from tests.storage.strategies import data, names, texts

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)


@quick
@given(texts)
def test_any_text_is_shown_as_it_was_given(text):
    assert prose.display(prose.escape(text)) == text


@quick
@given(texts, texts, texts)
def test_new_prose_replaces_only_what_was_shown(typed, public, profile):
    old = Document(b"---\nid: 1\n---\n" + typed.replace("<<<<<<<", "").encode())
    new = old.edited(body=old.body_with({None: public, "Profile": profile}))
    assert new.sections()[None] == public
    assert new.sections().get("Profile", "") == profile


@quick
@given(st.dictionaries(names, data, max_size=4), st.dictionaries(names, data, max_size=3), st.booleans())
def test_any_data_can_be_spliced_into_any_front_matter(old, changes, flow):
    front = (
        yaml.safe_dump(old, default_flow_style=flow or False, allow_unicode=True)
        if old and "<<<" not in str(old)
        else ""
    )
    document = Document(f"---\n# keep me\n{front}---\nBody\n".encode())
    wanted = (
        dict(list(document.data.items())[1:])
        | changes
        | dict(zip(list(old)[1:2], changes.values(), strict=False))
    )
    edited = document.edited(wanted)
    assert same(plain(edited.data), plain(wanted))
    assert "# keep me" in edited.text and edited.body == "Body\n"


@quick
@given(
    texts.filter(bool),
    st.integers(0, 86399),
    st.sampled_from(["", "heard"]),
    st.sampled_from([None, 7]),
    st.sampled_from(
        [None, Act("leave"), Act("drop", 2, 5), Act("arrive", 2, None, 3), Act("put", 2, 5, 6, 40)]
    ),
    st.sampled_from([None, (0, 3)]),
)
def test_any_memory_is_read_back(text, second, kind, source, act, margins):
    memory = Memory(12, 86400.0 + second, text, kind, source, None, act, margins)
    assert Memory.from_row(json.loads(json.dumps(memory))) == memory
    assert parse_memories(format_memory(memory) * 2, "1970-01-02.md") == ([memory, memory], [])


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        ("a: 1 # one\nb:   2\n", {"a": 5}, "a: 5 # one\nb:   2\n"),
        (
            "p:\n    x: 1\n    # c\n    y: 2\nz: ~\n",
            {"p": {"y": 2, "w": 3}},
            "p:\n    # c\n    y: 2\n    w: 3\nz: ~\n",
        ),
        ("l:\n- a # first\n- b\n", {"l": ["a", "b", "c"]}, "l:\n- a # first\n- b\n- c\n"),
        ("t: |\n  x\n  y\n\nu: 1\n", {"t": "z"}, "t: z\n\nu: 1\n"),
        ("at: #3\nb: [[A, b]]\n", {"at": "[[B]]"}, 'at: "[[B]]"\nb: [[A, b]]\n'),
        ("e:\nf: 1\n", {"e": "no"}, 'e: "no"\nf: 1\n'),
        ("m: {a: 1,   b: 2}\n", {"m": {"a": 1, "b": 3}}, "m: {a: 1,   b: 3}\n"),
        ("a: &x 1\nb: *x\n", {"b": 2}, "a: &x 1\nb: 2\n"),
        ("a: 1\na: 2\n", {"a": 3}, "a: 1\na: 3\n"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_splice_leaves_the_rest_alone(before, change, after, newline):
    document = Document(f"---\n{before}---\nText".replace("\n", newline).encode())
    assert document.edited(document.data | change).text == f"---\n{after}---\nText".replace("\n", newline)


@pytest.mark.parametrize(
    ("body", "public"),
    [
        ("See [[places/The Garden#Beds]], [[Moss|him]] and [this](x.md).", "See The Garden, him and this."),
        ("A %%secret%% b <!-- secret --> c", "A b c"),
        ("A\n\n%%\nsecret\n## Profile\n%%\n\nB", "A\n\nB"),
        ("A\n%% secret, never closed", "A"),
        ("A\n```dataview\nLIST secret\n```\nB `= this.secret`", "A\nB"),
        ("# Title\n![[secret.png]]\n#npc #secret\nA", "A"),
        ("A\n```\nstray fence\n## GM\nsecret", "A\n```\nstray fence"),
        ("A\n### Notes\nsecret", "A"),
        ("A\n##GM\nsecret", "A"),
        ("A\n# GM notes\nsecret\n## Profile\nsecret", "A"),
        ("A\n\n---\n\nB {{date}}", "A\n\n---\n\nB {{date}}"),
        ("\x1b[31mA\x1b[0m", "A"),
    ],
)
def test_what_is_public(body, public):
    assert Document(body.encode()).sections()[None] == public


def test_a_gm_part_inside_a_section_is_hidden_and_outlives_a_rewrite():
    document = Document(b"Hi\n\n## Profile\nOld [[Moss]].\n### GM\nsecret\n### Habits\nTea.\n")
    assert document.sections()["Profile"] == "Old Moss.\n### Habits\nTea."
    assert document.body_with({"Profile": "New."}) == "Hi\n\n## Profile\nNew.\n\n### GM\nsecret\n"


def test_lines_that_stay_keep_their_links():
    document = Document(b"## Goals\n- Ask [[Moss|him]]\n- Sleep\n")
    assert document.body_with({"Goals": "- Eat\n- Ask him"}) == "## Goals\n- Eat\n- Ask [[Moss|him]]\n"


def test_memories_as_people_type_them():
    text = "# Monday\n- Bare [[Moss]] %%no%%\n* 9:05 Timed\n  and more ^m4\nstray\n"
    text += "%%\n- hidden\n%%\n## GM\n- hidden"
    memories, faults = parse_memories(text, "1970-01-01.md")
    assert memories == [Memory(None, None, "Bare Moss"), Memory(4, 32700, "Timed\nand more")]
    assert [fault.line for fault in faults] == [5]


_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 30))


@pytest.mark.parametrize(
    ("front", "cause"),
    [
        (_BOMB, "aliases"),
        ("a: " + "[ " * 50_000, "nested"),
        ("a: &a [*a]", "anchor"),
        ("a: " + "x" * 300_000, "longer"),
    ],
    ids=["aliases", "nesting", "loop", "line"],
)
def test_limits(front, cause):
    with pytest.raises(Unreadable, match=cause):
        Document(f"---\n{front}\n---\n".encode())


def test_yaml_tags_run_nothing():
    assert Document(b"---\na: !!python/object/apply:len [x]\n---\n").data == {"a": ["x"]}


@pytest.mark.parametrize(
    ("name", "stem"),
    [
        ("The Café", "The Café"),
        ("a/b", "a b"),
        ("..", "Unnamed"),
        ("CON", "CON_"),
        ("nul.txt", "nul_.txt"),
        ("What?", "What"),
    ],
)
def test_safe_names(name, stem):
    assert safe_stem(name) == stem
