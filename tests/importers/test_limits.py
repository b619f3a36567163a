import zlib
from zipfile import ZIP_BZIP2, ZipInfo

import pytest

from miniworld.importers import files, folders
from miniworld.importers.cards import charx
from miniworld.importers.cards import png as pictures
from tests.importers.samples import DATA, V2, archive, card_chunk, chunk, file, picture
from tests.support import write_files


def nested(depth):
    return b'{"name": "A", "personality": "b", "scenario": ' + b"[" * depth + b"]" * depth + b"}"


def link():
    member = ZipInfo("assets/main.png")
    member.external_attr = 0o120777 << 16
    return member


def with_lore(text):
    return {**DATA, "character_book": {"entries": [{"keys": ["a"], "content": text}]}}


OVERSIZE = {
    "a long line": (lambda: {**DATA, "description": "word " * 50_000}, "longer than 200,000 characters"),
    "a long line of lore": (lambda: with_lore("word " * 50_000), "longer than 200,000 characters"),
    "a long line in a list": (lambda: {**DATA, "tags": ["word " * 50_000]}, "longer than 200,000 characters"),
    "3 MB": (
        lambda: {**DATA, "first_mes": "Line.\n" * 500_000},
        "`first_mes` of the card is larger than 2 MB",
    ),
    "lore that is large in bytes": (lambda: with_lore(("灯" * 999 + "\n") * 800), "larger than 2 MB"),
    "a name repeated": (
        lambda: {**DATA, "name": "N" * 200, "scenario": "<BOT>\n" * 20_000},
        "larger than 2 MB",
    ),
    "600 deep": (lambda: nested(600), "nested more than 32 deep"),
    "100,000 deep": (lambda: nested(100_000), "nested more than 32 deep"),
    "many values": (lambda: b'{"entries": [' + b"0," * 1_000_000 + b"0]}", "more than 1,000,000 values"),
    "many entries": (lambda: {"entries": [{"content": "a"}] * 20_001}, "more than 20,000 entries"),
    "many keys": (lambda: {"entries": [{"keys": "a," * 10_001}]}, "lists more than 10,000"),
    "many texts": (lambda: picture(*[card_chunk("chara", {})] * 300), "more than 256 text chunks"),
    "a path upwards": (lambda: archive({"card.json": V2, "a\\..\\..\\b": b""}), "leads out of it"),
    "an absolute path": (lambda: archive({"card.json": V2, "/b": b""}), "leads out of it"),
    "a drive": (lambda: archive({"card.json": V2, "C:b": b""}), "leads out of it"),
    "a link": (lambda: archive({"card.json": V2, link(): b"elsewhere"}), "has a link"),
    "bzip2": (lambda: archive({"card.json": V2}, ZIP_BZIP2), "packed in an unusual way"),
    "many sections": (lambda: b"[Room1]\n" * 20_001, "more than 20,000 rooms and things"),
    "a long value": (lambda: b"[Room1]\nName=" + b"a" * 200_001, "longer than 200,000 characters"),
}


@pytest.mark.parametrize("case", OVERSIZE)
def test_past_a_limit_nothing_is_written(bring_new, source, case):
    make, cause = OVERSIZE[case]
    assert cause in bring_new.refuses(file(source, make()))
    assert not bring_new.vault.exists()


@pytest.mark.parametrize(
    ("module", "limit", "data", "cause"),
    [
        (
            pictures,
            "MAX_SOURCE_BYTES",
            picture(chunk(b"zTXt", b"chara\0\0" + zlib.compress(bytes(999)))),
            "unpacked",
        ),
        (pictures, "MAX_PNG_CHUNKS", picture(*[chunk(b"IDAT", b"")] * 100), "more than 100 chunks"),
        (charx, "MAX_SOURCE_BYTES", archive({"card.json": V2}), "once unpacked"),
        (charx, "MAX_SOURCE_BYTES", archive({"card.json": b"", "a": bytes(99_999)}), "100 times its size"),
        (charx, "MAX_ZIP_MEMBERS", archive({str(n): b"" for n in range(101)}), "more than 100 files"),
        (charx, "MAX_ZIP_INDEX_BYTES", archive({"a" * 100: b""}), "list of files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bomb_is_refused(bring_new, source, monkeypatch, module, limit, data, cause):
    monkeypatch.setattr(module, limit, 100)
    assert cause in bring_new.refuses(file(source, data))


LAUGHS = "".join(f"k{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 9))


@pytest.mark.parametrize(
    ("tree", "cause"),
    [
        ({"ROOM.yml": "name: &a0 ha\n" + LAUGHS}, "ROOM.yml has more than 50,000 values"),
        ({"ROOM.yml": f"a: &a {'x' * 9999}\ndescription: [{'*a, ' * 999}]"}, "with its aliases written out"),
        (
            {"ROOM.yml": "name: A", "deep.yml": "a: " + "[ " * 99 + " ]" * 99},
            "deep.yml is nested more than 32",
        ),
        ({"ROOM.yml": "name: A", "a/" * 66 + "b": ""}, "folders are nested more than 64 deep"),
        (
            {"world/locations/A.md": "# A", "world/locations/B.md": "line\n" * 500_000},
            "B.md is larger than 2 MB",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_oversize_file_refuses_its_whole_tree(bring_new, source, tree, cause):
    assert cause in bring_new.refuses(
        write_files(source, {path: text.encode() for path, text in tree.items()})
    )


@pytest.mark.parametrize(
    ("module", "limit", "flags", "cause"),
    [
        (files, "MAX_TREE_ENTRIES", [], "more than 2 files and folders"),
        (files, "MAX_SOURCE_BYTES", [], "its text, all told"),
        (files, "MAX_TREE_ENTRIES", ["--as-rooms"], "more than 2 files and folders"),
        (folders, "MAX_SOURCE_BYTES", ["--as-rooms"], "its text, all told"),
    ],
)
def test_too_large_a_tree_is_refused(bring_new, source, monkeypatch, module, limit, flags, cause):
    monkeypatch.setattr(module, limit, 2)
    write_files(source, {"ROOM.yml": "name: A", "a/ROOM.yml": "name: B"})
    assert cause in bring_new.refuses(source, *flags)
