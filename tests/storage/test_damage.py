"""A journal or checkpoint that is damaged after a kill: every sound entry is kept, and the loss is told."""

import json
import re
import shutil
import zlib

import pytest

from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.storage.past.checkpoint import CHECKPOINT
from miniworld.storage.past.journal import TALLY
from miniworld.storage.past.lines import JOURNAL, path_of
from miniworld.storage.past.tail import DAMAGED
from tests.storage.inn import as_after_a_crash, faults, objects, read
from tests.support import cli, open_world

FILE = path_of(1)
ROOMS = ["One", "Two", "Three", "Four"]


@pytest.fixture
async def killed(inn, tmp_path):
    await inn.play("\n".join(f"> @dig {name}" for name in ROOMS))
    return as_after_a_crash(inn.path, tmp_path / "killed")


def as_the_first_release_wrote_it(folder):
    """No line repeats the checksum before it or says what was `shown`, and nothing counts the entries."""
    head, *entries = (folder / FILE).read_bytes().splitlines(keepends=True)
    checksum = int(json.loads(head)["sum"], 16)
    for entry in entries:
        text = re.sub(rb',"shown":\[\[.*?\]\]', b"", entry[: entry.rindex(b',"prev"')])
        checksum = zlib.crc32(text, checksum)
        head += text + b',"sum":"%08x"}\n' % checksum
    (folder / FILE).write_bytes(head)
    (folder / TALLY).unlink()


def damage(folder, change):
    lines = (folder / FILE).read_bytes().splitlines(keepends=True)
    (folder / FILE).write_bytes(raw := b"".join(change(lines)))
    return raw


async def reopened(folder):
    """The rooms that survive, and what the status line says."""
    async with open_world(folder) as stage:
        said = stage.hub.status.get("vault", {"text": ""})["text"]
        return [name for name in ROOMS if stage.world.named(name)], said


DAMAGE = {
    "a word": (lambda ls: [*ls[:2], ls[2].replace(b'"room"', b'"roam"'), *ls[3:]], ["Two"]),
    "a checksum": (lambda ls: [*ls[:2], ls[2][:-11] + b'00000000"}\n', *ls[3:]], ["Two"]),
    "a line and its end": (lambda ls: [*ls[:2], b"\xff" * len(ls[2]), *ls[3:]], ["Two"]),
    "zeros across two": (lambda ls: [*ls[:2], ls[2][:50], bytes(99), ls[3][50:], ls[4]], ["Two", "Three"]),
    "a line removed": (lambda ls: [*ls[:2], *ls[3:]], ["Two"]),
    "the last line": (lambda ls: [*ls[:4], ls[4].replace(b"Four", b"Fore")], ["Four"]),
    "the end overwritten": (lambda ls: [*ls[:4], b"rubbish"], ["Four"]),
    "everything": (lambda ls: [b"\x89rubbish\n" * 50], ROOMS),
    "the head shortened": (lambda ls: [ls[0][200:], *ls[1:]], []),
    "lines swapped": (lambda ls: [ls[0], ls[2], ls[1], *ls[3:]], []),
    "a line doubled": (lambda ls: [*ls[:3], *ls[2:]], []),
    "rubbish between": (lambda ls: [*ls[:2], b"<<<<<<< rubbish\n", *ls[2:]], []),
    "saved by Notepad": (lambda ls: [b"\xef\xbb\xbf", *(line[:-1] + b"\r\n" for line in ls)], []),
}


@pytest.mark.parametrize("older", [False, True])
@pytest.mark.parametrize("kind", DAMAGE)
async def test_damage_costs_only_what_it_touches_and_is_told(killed, kind, older):
    change, lost = DAMAGE[kind]
    if older:
        as_the_first_release_wrote_it(killed)
    raw = damage(killed, change)
    rooms, said = await reopened(killed)
    assert rooms == [name for name in ROOMS if name not in lost]
    assert FILE in said and (older or ("Lost:" in said) == bool(lost))
    assert [path.read_bytes() for path in (killed / DAMAGED).iterdir()] == [raw]
    assert said in read(killed, ".miniworld/logs/miniworld.log") and faults(killed) == []


async def test_the_loss_is_placed_among_the_commands(killed):
    damage(killed, DAMAGE["a word"][0])
    told = "1 command (entry 2, among them what reads as `@dig Two`) after `@dig One` and before `@dig Three`"
    checked = cli("check", "--vault", killed)
    assert checked.returncode == 1 and told in checked.stdout
    assert told in cli("exec", "look", "--vault", killed).stderr


@pytest.mark.parametrize(
    ("how", "told"),
    [
        (lambda folder: (folder / FILE).write_bytes(b""), "is empty. Lost: 4 commands"),
        (lambda folder: (folder / FILE).unlink(), "is missing. Lost: 4 commands"),
        (lambda folder: shutil.rmtree(folder / JOURNAL), "is missing. Lost: 4 commands"),
        (lambda folder: damage(folder, lambda ls: ls[:4]), "is cut short. Lost: 1 command (entry 4)"),
        (
            lambda folder: damage(folder, lambda ls: [*ls[:3], ls[3][:40]]),
            "Lost: 2 commands (entries 3 to 4)",
        ),
        (lambda folder: [(folder / path).unlink() for path in (FILE, TALLY)], "whatever was done after"),
        (lambda folder: [(folder / path).unlink() for path in (FILE, CHECKPOINT)], "entries 1 to 4"),
    ],
)
async def test_a_journal_that_has_lost_its_end_is_noticed(killed, how, told):
    how(killed)
    assert told in (await reopened(killed))[1]


async def test_a_journal_lost_in_a_later_visit_is_noticed_and_one_lost_while_closed_is_no_loss(
    folder, tmp_path
):
    async with open_world(folder) as stage:
        await stage.do("@dig One")
    closed = as_after_a_crash(folder, tmp_path / "closed")
    async with open_world(folder) as stage:
        await stage.do("@dig Two")
        killed = as_after_a_crash(folder, tmp_path / "killed")
    for each in (closed, killed):
        shutil.rmtree(each / JOURNAL)
    assert await reopened(closed) == (["One"], "")
    assert "Lost: 1 command" in (await reopened(killed))[1]


@pytest.mark.parametrize(("cut", "rooms"), [(1, ROOMS), (30, ROOMS[:3])])
async def test_a_torn_last_entry_passes_in_silence(killed, cut, rooms):
    damage(killed, lambda lines: [*lines[:-1], lines[-1][:-cut]])
    assert await reopened(killed) == (rooms, "")


async def test_a_loss_is_told_until_the_world_closes_normally(killed, tmp_path):
    (killed / FILE).unlink()
    async with open_world(killed) as stage:
        await stage.play("> @dig Well\n> @save")
        assert "Lost: 4" in str(read_vault(as_after_a_crash(killed, tmp_path / "again")).losses)
    assert await reopened(killed) == ([], "")


async def test_entries_that_build_on_a_lost_one_are_kept_as_far_as_they_can_be(inn, tmp_path):
    lines = ["@describe here -> First.", "@dig Well", "@describe here -> Second.", "@exit down to Well"]
    await inn.play(
        "\n".join(f"> {line}" for line in [*lines, "@describe Well -> Deep.", "down", "say Hello"])
    )
    killed = as_after_a_crash(inn.path, tmp_path / "killed")
    damage(killed, lambda lines: [lines[0], *lines[3:]])
    async with open_world(killed) as stage:
        assert (stage["Hall"].description, list(stage["Hall"].fields["exits"])) == ("Second.", ["north"])
        assert stage["Ada"].room.name == "Hall" and "Hello" in stage.world.recent[4][-1].text
    assert "Deep." in read(killed, "miniworld-conflicts.md") and faults(killed) == []


@pytest.mark.parametrize("change", [lambda raw: b"{", lambda raw: raw.replace(b"[1,", b"[7,", 1), None])
async def test_a_damaged_checkpoint_is_made_good_from_the_journal(inn, killed, change):
    file = killed / CHECKPOINT
    file.write_bytes(change(file.read_bytes())) if change else file.unlink()
    async with open_world(killed) as stage:
        assert objects(stage.world) == objects(inn.world) and CHECKPOINT in stage.hub.status["vault"]["text"]


async def test_a_journal_emptied_under_an_open_world_is_replaced(inn, tmp_path):
    await inn.do("@dig One")
    (inn.path / FILE).write_bytes(b"")
    await inn.play("> @save\n> @dig Two")
    assert await reopened(as_after_a_crash(inn.path, tmp_path / "killed")) == (["One", "Two"], "")
