"""Gives the real command each oversize input under a 1 GB memory cap, and times its refusal.

    python -m benchmarks.limits [WORD ...]

With words, only the cases whose names hold one are run. A case passes if the command says what it should,
exits with a status other than 0 and no traceback, and leaves the vault as it was, all within a second. That
second includes starting Python. On a busy machine, go by the CPU time.

To add a case, write a function under `@case` that makes its input and returns the command's arguments.
"""

import asyncio
import io
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from benchmarks.faults.samples import play
from miniworld.bundled import install_world
from miniworld.storage.ledger import LEDGER
from miniworld.storage.past.checkpoint import CHECKPOINT
from miniworld.storage.past.lines import path_of, sealed
from miniworld.storage.past.snapshots import SNAPSHOTS
from tests.importers.samples import DATA, V2, archive, card_chunk, chunk, file, picture

MB, MEMORY_CAP, SECONDS, GIVE_UP_SECONDS = 10**6, 2**30, 1.0, 30
CASES = {}


def case(says):
    """The function is given an empty folder for its input, and a new vault."""

    def register(make):
        CASES[make.__name__.replace("_", " ")] = make, says
        return make

    return register


def importing(folder, data):
    return ["import", file(folder, data)]


def sparse(folder, head, size):
    with (folder / "large").open("wb") as large:
        large.write(head)
        large.truncate(size)
    return ["import", folder / "large"]


def tree(folder, files, *flags):
    for path, text in files:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return ["import", folder, *flags]


def zipped_zeros(name, megabytes):
    packed = io.BytesIO(archive({"card.json": V2} if name != "card.json" else {}))
    with ZipFile(packed, "a", ZIP_DEFLATED, compresslevel=1) as zipped, zipped.open(name, "w") as member:
        for _ in range(megabytes):
            member.write(bytes(MB))
    return packed.getvalue()


def text_bomb():
    return chunk(b"zTXt", b"chara\0\0" + zlib.compress(bytes(200 * MB)))


@case("no such file")
def missing_file_to_compare_with(folder, vault):
    return ["import", folder / "absent"]


@case("200,000 characters")
def card_with_a_line_of_250_000(folder, vault):
    return importing(folder, {**DATA, "description": "word " * 50_000})


@case("larger than 2 MB")
def card_of_3_mb(folder, vault):
    return importing(folder, {**DATA, "description": "A line of text.\n" * 200_000})


@case("2 MB")
def card_of_3_mb_in_three_fields(folder, vault):
    text = "A line of text.\n" * 65_000
    return importing(folder, {**DATA, "description": text, "scenario": text, "mes_example": text})


@case("larger than 2 MB")
def card_of_60_mb(folder, vault):
    return importing(folder, {**DATA, "description": "A line of text. " * 3_750_000})


@case("larger than 64 MB")
def card_of_2_gb(folder, vault):
    return sparse(folder, b"{", 2000 * MB)


@case("2 MB")
def card_whose_macros_make_50_mb(folder, vault):
    return importing(folder, {**DATA, "name": "N" * 200, "description": "<BOT>\n" * 250_000})


@case("32 deep")
def card_nested_600_deep(folder, vault):
    return importing(folder, json.dumps(DATA)[:-1].encode() + b', "a": ' + b"[" * 600 + b"]" * 600 + b"}")


@case("1,000,000 values")
def json_of_20_million_lists(folder, vault):
    return importing(folder, b'{"entries": [' + b"[]," * 20_000_000 + b"[]]}")


@case("20,000 entries")
def lorebook_of_100_000_entries(folder, vault):
    return importing(folder, {"entries": [{"keys": ["a"], "content": "b"}] * 100_000})


@case("256 text chunks")
def png_of_300_compressed_text_chunks(folder, vault):
    return importing(folder, picture(*[text_bomb()] * 300))


@case("once unpacked")
def png_that_unpacks_to_200_mb(folder, vault):
    return importing(folder, picture(text_bomb()))


@case("100,000 chunks")
def png_of_5_million_chunks(folder, vault):
    return importing(folder, picture(chunk(b"IDAT", b"") * 5_000_000, card_chunk("chara", V2)))


@case("100 times its size")
def charx_whose_card_unpacks_to_1_gb(folder, vault):
    return importing(folder, zipped_zeros("card.json", 1000))


@case("100 times its size")
def charx_whose_asset_unpacks_to_200_mb(folder, vault):
    return importing(folder, zipped_zeros("assets/a.png", 200))


@case("20,000 files")
def charx_of_50_000_files(folder, vault):
    return importing(folder, archive(dict.fromkeys(map(str, range(50_000)), b"")))


@case("list of files")
def charx_of_100_000_files(folder, vault):
    return importing(folder, archive(dict.fromkeys(map(str, range(100_000)), b"")))


@case("larger than 1,000 MB")
def charx_of_2_gb(folder, vault):
    return sparse(folder, b"PK\3\4", 2000 * MB)


@case("20,000 rooms")
def ini_of_50_000_rooms(folder, vault):
    return importing(folder, "".join(f"[Room{number}]\nName=A\n" for number in range(50_000)).encode())


@case("200,000 lines")
def ini_of_7_million_lines(folder, vault):
    return importing(folder, b"[Room1]\n" + b"\n" * 7 * MB)


@case("larger than 8 MB")
def ini_of_2_gb(folder, vault):
    return sparse(folder, b"[Room1]\n", 2000 * MB)


@case("50,000 values")
def yaml_of_a_billion_aliases(folder, vault):
    laughs = "".join(f"k{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 10))
    return tree(folder, [("ROOM.yml", "name: &a0 ha\n" + laughs)])


@case("aliases written out")
def yaml_whose_aliases_make_2_gb(folder, vault):
    return tree(folder, [("ROOM.yml", f"a: &a {'x' * 100_000}\ndescription: [{'*a, ' * 20_000}]")])


@case("32 deep")
def yaml_nested_10_000_deep(folder, vault):
    return tree(folder, [("ROOM.yml", "description: " + "[ " * 10_000 + " ]" * 10_000)])


@case("64 deep")
def folders_nested_500_deep(folder, vault):
    return tree(folder, [("a/" * depth + "b.txt", "") for depth in range(500)], "--as-rooms")


@case("100,000 files")
def folder_of_110_000_files(folder, vault):
    return tree(folder, ((f"world/locations/{number}.png", "") for number in range(110_000)))


@case("20,000 rooms")
def folder_of_25_000_texts(folder, vault):
    return tree(folder, ((f"{number // 100}/{number}.txt", "a") for number in range(25_000)), "--as-rooms")


@case("all told")
def folder_of_100_mb_of_text(folder, vault):
    return tree(folder, ((f"{number}.txt", "line\n" * 20_000) for number in range(1000)), "--as-rooms")


def killed_with(vault, path, fill):
    """Leave the vault as a kill does, with one of the engine's own files filled or added to."""
    asyncio.run(play(vault, ["say Hello"], close=False))
    with (vault / path).open("ab" if path.endswith("l") else "wb") as private:
        private.truncate(fill) if isinstance(fill, int) else private.write(fill)
    return ["exec", "look", "--llm", "off"]


for path, what in ((path_of(1), "journal"), (CHECKPOINT, "checkpoint"), (LEDGER, "ledger")):
    for how, says, fill in (
        ("of 600 mb", " MB", lambda: 600 * MB),
        ("with a line of 300 mb", "256 MB", lambda: 300 * MB),
        ("of 50 million lines", "4,000,000 lines", lambda: b"\n" * 50 * MB),
        ("of 30 million lists", "20,000,000 values", lambda: b"[" + b"[]," * 30 * MB),
        ("nested 1 million deep", "64 levels", lambda: b"\n" + sealed(b'{"n":2,"a":%s}' % (b"[" * MB), 0)[0]),
    ):
        CASES[f"{what} {how}"] = lambda _, vault, path=path, fill=fill: killed_with(vault, path, fill()), says


def restoring(vault, fill):
    asyncio.run(play(vault, []))
    (vault / SNAPSHOTS).mkdir()
    with ZipFile(vault / SNAPSHOTS / "large.zip", "w", ZIP_DEFLATED, compresslevel=1) as zipped:
        zipped.write(vault / "world.md", "world.md")
        for name, data in fill:
            zipped.writestr(name, data)
    return ["restore", "large"]


@case("512 MB")
def snapshot_that_unpacks_to_600_mb(folder, vault):
    return restoring(vault, ((f"rooms/{number}.md", bytes(MB)) for number in range(600)))


@case("100 times its size")
def snapshot_that_unpacks_to_200_mb_of_zeros(folder, vault):
    return restoring(vault, [("memories/a/b.md", bytes(200 * MB))])


@case("512 MB")
def snapshot_of_600_mb(folder, vault):
    arguments = restoring(vault, [])
    os.truncate(vault / SNAPSHOTS / "large.zip", 600 * MB)
    return arguments


@case("250,000 files")
def snapshot_of_300_000_files(folder, vault):
    return restoring(vault, ((f"{number}.md", b"") for number in range(300_000)))


@case("limit of 64")
def snapshot_nested_10_000_deep(folder, vault):
    return restoring(vault, [("a/" * 10_000 + "b.md", b"")])


def contents(vault):
    return {
        path: path.stat().st_mtime_ns for path in vault.rglob("*") if path.is_file() and path.name != "lock"
    }


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (GIVE_UP_SECONDS, GIVE_UP_SECONDS))


def compiled_environment(cache):
    """An installed package starts from compiled modules, so a first run makes them."""
    environment = {**os.environ, "PYTHONPYCACHEPREFIX": str(cache), "PYTHONDONTWRITEBYTECODE": ""}
    first = ["import", file(cache, V2), "--vault", cache / "vault"]
    subprocess.run(
        [sys.executable, "-m", "miniworld", *first], env=environment, capture_output=True, check=True
    )
    return environment


def measure(make, says, environment):
    """Give the seconds on the clock, those of the CPU, and what went wrong if anything did."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, vault = Path(scratch, "input"), Path(scratch, "vault")
        folder.mkdir()
        install_world("starter", vault)
        command = [sys.executable, "-m", "miniworld", *make(folder, vault), "--vault", vault]
        before, used, began = contents(vault), os.times(), time.perf_counter()
        result = subprocess.run(command, env=environment, capture_output=True, text=True, preexec_fn=capped)
        seconds, cpu = time.perf_counter() - began, sum(os.times()[2:4]) - sum(used[2:4])
        said = (result.stdout + result.stderr).strip()
        if result.returncode <= 0 or says not in said or "Traceback" in said:
            return seconds, cpu, f"status {result.returncode}: {said[-200:]}"
        return seconds, cpu, "the vault changed" if contents(vault) != before else ""


def main(words, cache):
    failures, environment = 0, compiled_environment(cache)
    print(f"{'':42} seconds    CPU")
    for name, (make, says) in CASES.items():
        if not words or any(word in name for word in words):
            seconds, cpu, fault = measure(make, says, environment)
            fault = fault or ("slow" if seconds > SECONDS else "")
            failures += bool(fault)
            print(f"{name:42} {seconds:7.2f} {cpu:6.2f}  {fault}", flush=True)
    return bool(failures)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        sys.exit(main(sys.argv[1:], Path(cache)))
