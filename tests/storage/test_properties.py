import asyncio
import random
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.world.components import fields_of
from miniworld.world.fields import Kind
from tests.storage.inn import (
    EFFORT,
    ELIZA,
    INN,
    YARD,
    as_after_a_crash,
    faults,
    loaded,
    markdown,
    objects,
    read,
    save_as_editor,
    vault_of,
)
from tests.storage.strategies import data, names, texts
from tests.support import open_world, write_files

quick = settings(
    max_examples=20 * EFFORT,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
TYPES = {1: "room", 2: "room", 3: "room", 4: "character", 5: "character"} | {
    6: "room",
    7: "character",
    8: "item",
    9: "item",
}
words = texts.filter(bool)


def ids_of(types):
    return st.sampled_from([id for id, type in TYPES.items() if type in types])


def values_of(field):
    """Going by the declaration alone, so that a new component is covered as it is added."""
    way = st.fixed_dictionaries(
        {"to": ids_of(["room"])},
        optional={"aliases": st.lists(names, max_size=2), "locked": st.booleans(), "key": ids_of(["item"])},
    )
    return {
        Kind.TEXT: names,
        Kind.NAMES: st.lists(names, max_size=2),
        Kind.COMPONENTS: st.just(["unheard of"]),
        Kind.CHOICE: st.sampled_from(field.choices or [None]),
        Kind.FLAG: st.booleans(),
        Kind.NUMBER: st.integers(-5, 5) | st.floats(-1e9, 1e9),
        Kind.SECONDS: st.integers(1, 99) | st.just(0.5),
        Kind.LINK: ids_of(field.links_to),
        Kind.LINKS: st.lists(ids_of(field.links_to), max_size=2),
        Kind.EXITS: st.dictionaries(names, way, min_size=1, max_size=2),
        Kind.MAP: st.dictionaries(names, data, min_size=1, max_size=2),
        Kind.DATA: data,
        Kind.PROSE: words,
        Kind.SECTION: words,
    }.get(field.kind)


def changes_to(id):
    declared = {
        key: values for key, field in fields_of(TYPES[id]).items() if (values := values_of(field)) is not None
    }
    options = [st.tuples(st.just(id), st.just(key), values) for key, values in declared.items()]
    options += [st.tuples(st.just(id), st.just("name"), names)] * 3
    if TYPES[id] == "character":
        options += [
            st.tuples(st.just(id), names.map("note:{}".format), texts.map(lambda text: {"text": text}))
        ] * 3
    return st.one_of(options)


changes = st.lists(st.one_of([changes_to(id) for id in TYPES]), min_size=3, max_size=12)


@quick
@given(st.lists(names, min_size=4, max_size=4), changes, changes, words)
def test_any_world_survives_save_and_load(new_names, first, second, speech):
    async def run(folder):
        async with open_world(folder) as stage:
            store = vault_of(stage).store
            born = [(id, "type", TYPES[id]) for id in range(6, 10)] + [(7, "location", 1)]
            born += [(id, "name", name) for id, name in zip(range(6, 10), new_names, strict=True)]
            for puts in (born + first, second):
                assert stage.runtime.keeper.apply("edit", data={"puts": puts}).ok
                stage.runtime.keeper.apply("line", actor=4, line=f"say {speech}")
                expected = {id: dict(fields) for id, fields in objects(stage.world).items()}
                await vault_of(stage).save()
                assert objects(stage.world) == expected and not store.has_unsaved
        (folder / ".miniworld").rename(folder / ".set aside")
        world = read_vault(folder).world
        assert objects(world) == expected
        for id in (4, 5, 7):
            assert [m.text for m in world.recent[id]] == [m.text for m in stage.world.recent[id]]

    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(run(write_files(Path(scratch), INN)))


typed_lines = st.sampled_from(
    [
        "id: 1",
        "id: x",
        "location: #1",
        "Exits: {n: [[A]]}",
        "role: cook",
        "# note",
        "",
        "\tbad: [",
        "aliases: a",
    ]
) | st.builds("{}: {}".format, names, names)
typed_files = st.builds(
    lambda front, body, end, encoding: (
        "\n".join(["---", *front, "---"] * bool(front) + [body]).replace("\n", end)
    ).encode(encoding),
    st.lists(typed_lines, max_size=4),
    texts,
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
typed_paths = st.builds(
    "{}/{}".format,
    st.sampled_from(
        [
            "rooms",
            "rooms/x",
            "characters",
            "items",
            "notes/A",
            "memories/A",
            "lore",
            "text",
            "prompts",
            "mine",
        ]
    ),
    st.sampled_from(["A.md", "B.MD", "2026-01-01.md"]),
)


@quick
@given(typed_files, st.dictionaries(typed_paths, typed_files | st.binary(max_size=20), max_size=8))
def test_opening_and_closing_changes_no_byte(root, files):
    async def run(folder):
        before = markdown(folder)
        async with open_world(folder) as stage:
            await stage.do("look")
            await vault_of(stage).refresh()
        faults(folder)
        assert markdown(folder) == before

    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(run(write_files(Path(scratch), {"world.md": root, **files})))


class Typist:
    """Keeps a file open in an editor that never reloads by itself."""

    def __init__(self, stage, path):
        self.stage, self.path = stage, path
        self.reload()

    def reload(self):
        self.buffer = read(self.stage.path, self.path)

    def type(self, chance, word):
        front, _, body = self.buffer[4:].partition("---\n")
        kind = chance.choice(["description", "props", "comment"])
        if kind == "description":
            body = f"{word} {body}"
        elif kind == "comment":
            front += f"# {word}\n"
        else:
            front = (front if "props:\n" in front else front + "props:\n").replace(
                "props:\n", f"props:\n  {word}: 1\n"
            )
        self.buffer = f"---\n{front}---\n{body}"
        return kind


@pytest.mark.parametrize("seed", range(6 * EFFORT))
async def test_any_interleaving_keeps_every_typed_change(inn, tmp_path, seed):
    chance = random.Random(seed)
    typists = {5: Typist(inn, ELIZA), 2: Typist(inn, YARD)}
    typed, engine_props, engine_prose, room = [], [], [], 2
    for step in range(40):
        id, word = chance.choice([5, 2]), f"w{step}x"
        typist = typists[id]
        match chance.choice(["type", "type", "type unseen", "walk", "set", "describe", "save", "reload"]):
            case "type" | "type unseen" as action:
                kind = typist.type(chance, word)
                typed.append((id, kind, word))
                if action == "type unseen":
                    write_files(inn.path, {typist.path: typist.buffer})
                    await inn.do("@save")
                await save_as_editor(inn, typist.path, typist.buffer) if action == "type" else await vault_of(
                    inn
                ).refresh()
                assert kind != "description" or word in inn.world.objects[id].description
            case "walk":
                way, to = chance.choice(list(inn["Eliza"].room.fields["exits"].items()))
                await inn.do(way, "Eliza")
                room = to["to"]
            case "set":
                await inn.do(f"@set #{id} {word} -> 1")
                engine_props.append((id, word))
            case "describe":
                await inn.do(f"@describe #{id} -> {inn.world.objects[id].description} {word}")
                engine_prose.append((id, word))
            case "save":
                await inn.do("@save")
            case "reload":
                typist.reload()
        assert inn["Eliza"].room.id == room
    assert loaded(as_after_a_crash(inn.path, tmp_path / "crashed")) == objects(inn.world)
    await inn.do("@save")
    world = read_vault(inn.path).world
    kept = read(inn.path, "miniworld-conflicts.md") if (inn.path / "miniworld-conflicts.md").exists() else ""
    assert all(word in read(inn.path, typists[id].path) for id, _, word in typed)
    assert all(word in world.objects[id].props for id, word in engine_props)
    assert all(word in world.objects[id].description + kept for id, word in engine_prose)
