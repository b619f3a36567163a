import io
import json
import stat
import struct
import warnings
import zipfile

import pytest
from click.testing import CliRunner

from miniworld.authoring.packs.format import MAX_FILES, Pack, encoded, read_pack
from miniworld.authoring.packs.shelf import shelve
from miniworld.cli import miniworld
from miniworld.config import data_dir
from miniworld.errors import UserError
from tests.authoring.games import files_in, game, page

WORLD = ("world.md", b"---\nformat: 1\n---\n")
RULES = '- When someone types "knock"\n  - Add 1 to knocks\n  - Tell: Knock {knocks}.'


def zipped(*members, manifest=None, method=zipfile.ZIP_DEFLATED):
    raw = io.BytesIO()
    with zipfile.ZipFile(raw, "w", method) as archive, warnings.catch_warnings(action="ignore"):
        archive.writestr("pack.json", json.dumps(manifest or {"format": 1, "name": "Trial"}))
        for name, data in members:
            archive.writestr(name, data)
    return raw.getvalue()


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member, b"../outside"


def claiming(size):
    """Its last member holds a megabyte, whatever the index says."""
    raw = bytearray(zipped(WORLD, ("rooms/A.md", bytes(2**20))))
    struct.pack_into("<I", raw, raw.rindex(b"PK\1\2") + 24, size)
    return bytes(raw)


UNFIT = {
    "upwards": (lambda: zipped(WORLD, ("rooms/../../a.md", b"")), "leads out"),
    "upwards on Windows": (lambda: zipped(WORLD, ("rooms\\..\\..\\a.md", b"")), "leads out"),
    "absolute": (lambda: zipped(WORLD, ("/a.md", b"")), "leads out"),
    "a drive": (lambda: zipped(WORLD, ("C:a.md", b"")), "leads out"),
    "a link": (lambda: zipped(WORLD, link("rooms/a.md")), "has a link"),
    "twice": (lambda: zipped(WORLD, WORLD), "twice"),
    "letter case": (lambda: zipped(WORLD, ("World.md", b"")), "cannot both exist"),
    "accents": (lambda: zipped(WORLD, ("\xe9.md", b""), ("e\u0301.md", b"")), "cannot both exist"),
    "file and folder": (lambda: zipped(WORLD, ("a.md", b""), ("A.md/b.md", b"")), "cannot both exist"),
    "a device": (lambda: zipped(WORLD, ("rooms/con.md", b"")), "every computer allows"),
    "a stream": (lambda: zipped(WORLD, ("rooms/a.md:b.md", b"")), "every computer allows"),
    "a playthrough": (
        lambda: zipped(WORLD, (".miniworld/playthroughs/main/world.md", b"")),
        "only a world's",
    ),
    "code": (lambda: zipped(WORLD, ("policy.py", b"")), "only a world's"),
    "a long path": (lambda: zipped(WORLD, ("a/" * 300 + "b.md", b"")), "400 bytes"),
    "a bomb": (lambda: zipped(WORLD, ("a.md", bytes(17 * 2**20))), "100 times"),
    "too large": (lambda: claiming(65 * 2**20), "64 MB"),
    "larger than it says": (lambda: claiming(10), "damaged"),
    "too many": (
        lambda: zipped(WORLD, ("PK\1\2" * 16_000, b""), ("PK\1\2" * 5000, b"")),
        f"{MAX_FILES:,} files",
    ),
    "bzip2": (lambda: zipped(WORLD, method=zipfile.ZIP_BZIP2), "unusual way"),
    "cut short": (lambda: zipped(WORLD)[:-30], "cut short"),
    "no world": (lambda: zipped(), "no world.md"),
    "a newer pack": (lambda: zipped(WORLD, manifest={"format": 2}), "Upgrade"),
    "a newer world": (lambda: zipped(("world.md", b"---\nformat: 2\n---\n")), "Upgrade"),
    "no format": (lambda: zipped(WORLD, manifest=["x"]), "does not give a format"),
}


@pytest.mark.parametrize("case", UNFIT)
def test_an_unfit_pack_is_refused_and_nothing_is_written(tmp_path, case):
    make, cause = UNFIT[case]
    (file := tmp_path / "gift.miniworld").write_bytes(make())
    with pytest.raises(UserError, match=cause):
        shelve(file)
    assert list(tmp_path.iterdir()) == [file] and not data_dir().exists()


def run(*words):
    return CliRunner().invoke(miniworld, list(map(str, words)), standalone_mode=False, catch_exceptions=False)


def test_a_pack_holds_what_was_written_and_nothing_of_play(tmp_path):
    kept = b"- I was born at sea.\n- 09:00:00 I saw it. (kind:: saw)\n- 09:00:01 Imported. ^m2\n"
    lived = b"- 09:00:02 A test. (kind:: heard) (from:: 2) ^m3\n  More of it.\n"
    vault = game(tmp_path, RULES, {
        "memories/Pat/1900-01-01.md": kept + lived,
        "memories/Pat/1900-01-02.md": lived,
        "notes/Pat/Plan.md": "Knock.",
        "notes/Pat/Dream.md": page(kind="dream"),
        "README.md": "Enjoy.",
        "Diary.md": "Private.",
        ".env": "KEY=1",
    })  # fmt: skip
    run("exec", "--vault", vault, "knock", "snapshot")
    said = run("pack", vault, "--to", tmp_path / "gift").output
    files = read_pack(tmp_path / "gift.miniworld").files
    assert set(files) == {
        "world.md", "rooms/Hall.md", "characters/Pat.md", "notes/Pat/Plan.md", "README.md",
        "memories/Pat/1900-01-01.md",
    }  # fmt: skip
    assert files["memories/Pat/1900-01-01.md"] == kept and files["rooms/Hall.md"] == page(RULES).encode()
    assert "2 memories and 1 dream" in said and "no part of the world: Diary.md" in said


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"items/Cup.md": page(location="Nowhere at all")}, "items/Cup.md:2:"),
        (
            {"characters/Pat.md": page(location="Hall", ending="won")},
            "Pat.md:3: Nothing was packed: `ending`",
        ),
        ({"rooms/Why?.md": "Because."}, "every computer allows"),
    ],
)
def test_a_world_that_a_friend_could_not_play_is_not_packed(tmp_path, files, said):
    result = run("pack", vault := game(tmp_path, RULES, files), "--to", tmp_path)
    assert result.return_value == 1 and said in result.output and list(tmp_path.iterdir()) == [vault]


def test_progress_outlasts_a_move_of_the_file_and_a_new_edition(tmp_path):
    vault, gift, moved = game(tmp_path, RULES), tmp_path / "Trial.miniworld", tmp_path / "moved.miniworld"
    run("pack", vault, "--to", tmp_path)
    assert "Knock 1." in run("exec", "--vault", gift, "knock").stdout
    assert "Knock 2." in run("exec", "--vault", gift.rename(moved), "knock").stdout
    run("pack", game(tmp_path, RULES.replace("Knock {", "Rap {")), "--to", moved)
    played = run("exec", "--vault", moved, "knock")
    assert "Rap 3." in played.stdout and "new edition" in played.stderr


def test_another_pack_of_that_name_takes_nothing_over(tmp_path):
    def shelved(name, text):
        (file := tmp_path / name).write_bytes(encoded(Pack("../Trial", dict([WORLD, ("rooms/A.md", text)]))))
        return shelve(file).folder

    first, other = shelved("a.miniworld", b"One."), shelved("b.miniworld", b"Two.")
    (first / "rooms" / "A.md").write_bytes(b"Played in.")
    before, newer = files_in(first), shelved("a.miniworld", b"Three.")
    assert sorted(data_dir().glob("packs/T*")) == [first, other, newer] and files_in(first) == before
