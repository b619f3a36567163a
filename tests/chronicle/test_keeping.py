"""The chronicle across restarts, undoing and damage, and the notes that it leaves."""

import json
import zipfile

import pytest
from click.testing import CliRunner

from miniworld.chronicle.log.annals import Annals
from miniworld.cli import miniworld
from miniworld.storage.disk.files import Folder
from miniworld.storage.past import journal, lines
from tests.chronicle.lodge import LODGE, RUMOUR, account, told
from tests.games import playing
from tests.support import ROOT, open_world, write_files

GIFT = "Pat> take lamp\nPat> give lamp to Ada"
NOTE = "chronicle/2026-06-05.md"


def shell(folder, *args):
    return CliRunner().invoke(miniworld, ["chronicle", "--vault", str(folder), *args])


async def test_it_is_the_same_read_bit_by_bit_as_after_a_restart(folder):
    async with open_world(folder) as lodge:
        for line in f"{RUMOUR}> snapshot midway\n{GIFT}".strip().splitlines():
            await lodge.play(line)
            before = await account(lodge)
    async with open_world(folder) as lodge:
        assert await account(lodge) == before and len(before["stories"]) > 1


async def test_while_you_were_away_begins_after_your_last_line(lodge):
    await lodge.play(f"{RUMOUR}> emote yawns.\n{GIFT}")
    missed = (await lodge.session().view("recap"))["text"]
    assert missed.startswith("While you were away\n") and "Lamp" in missed and "kettle" not in missed
    assert "09:01:00 [Hall] Pat gives the Lamp to Ada." in await lodge.do("chronicle 1")
    await lodge.do("emote nods.")
    assert (await lodge.session().view("recap"))["text"].startswith("Lately:")


async def test_days_are_told_apart(lodge):
    await lodge.play(RUMOUR)
    lodge.runtime.keeper.pass_time(86_400)
    await lodge.play(GIFT)
    await lodge.play("""
        > chronicle
        Saturday 6 June 2026
        Lamp
        > chronicle yesterday
        kettle
        > chronicle all
        (2026-06-05 09:00)
        > chronicle about the lamp
        1. Ada warms to Pat
        > chronicle 0001-01-01
        Nothing that you know of has happened.
        > chronicle soon
        ! `soon` is no day.
        > chronicle 7
        ! Your chronicle has 0 stories.
    """)
    assert "rumour" not in await told(lodge)


async def test_what_a_restore_took_back_is_not_told_until_that_is_restored(lodge):
    await lodge.play(f"{RUMOUR}> snapshot calm\n{GIFT}\n> restore calm")
    assert list(await told(lodge)) == ["rumour"]
    await lodge.do("restore before-restore")
    assert {"rumour", "friendship"} <= set(await told(lodge))


async def test_what_a_game_took_back_is_not_told_until_a_save_brings_it_back(tmp_path):
    world = LODGE["world.md"].replace("name:", "settings: {game: on}\nname:")
    async with playing(write_files(tmp_path, {**LODGE, "world.md": world})) as lodge:
        await lodge.play("> down\n> take lamp\n> give lamp to Ada\n> save gift\n> chronicle\nLamp\n> undo")
        await lodge.refused("chronicle 1")
        await lodge.do("load gift")
        assert list(await told(lodge)) == ["friendship"]
        await lodge.do("restart")
        assert not await told(lodge)


async def test_a_goal_that_was_ticked_and_unticked_is_not_told(lodge):
    await lodge.play("> plan Sweep the stairs\n> @finish-goal 1")
    assert "goal" in await told(lodge)
    await lodge.do("@undo")
    assert not await told(lodge)


async def test_entries_in_the_first_release_s_form_tell_the_same(tmp_path, monkeypatch):
    async def play(name):
        async with open_world(write_files(tmp_path / name, LODGE)) as lodge:
            await lodge.play(f"""{RUMOUR}{GIFT}
                Ada> put lamp in urn
                Pat> get lamp from urn
                Pat> drop lamp
                Una> bake
                Una> emote hums.
                > @event all -> Thunder.
            """)
            return [await told(lodge, reader) for reader in ("Pat", "Tom", None)]

    def as_released(tx):
        entry = {key: part for key, part in entry_of(tx).items() if key != "shown"}
        return entry | {"memories": [(memory[:6], owners) for memory, owners in tx.memories]}

    now, entry_of = await play("now"), journal.entry_of
    monkeypatch.setattr(journal, "entry_of", as_released)
    assert await play("then") == now and {"rumour", "journey", "happening", "doings"} <= set(now[-1])


def test_the_first_release_s_journal_is_read(tmp_path):
    with zipfile.ZipFile(ROOT / "tests/release/vault-0.1.0.zip") as archive:
        archive.extractall(tmp_path)
    records = Annals(Folder(tmp_path / "vault")).records()
    assert any(each.actor.name == "Pat" and "my boat is called Heron" in each.words for each in records)
    assert json.loads(shell(tmp_path / "vault", "all", "--json").stdout)["days"] == ["2026-06-05"]


async def test_rubbish_in_the_journal_costs_only_its_own_entry(lodge):
    await lodge.play(RUMOUR)
    store = lodge.runtime.vault.store
    sound = next(
        line.content for line in lines.read(store.folder, lines.Position(1)) if "shown" in line.content
    )
    for key in ("input", "counters", "memories", "story", "shown", "changes"):
        for rubbish in (
            None,
            7,
            "x",
            [[]],
            [[[], {}, None, 1.5]],
            [[1, "say", [], {}]],
            [[1, "goals", 2, 3]],
        ):
            store.journal.append({**sound, key: rubbish}, is_input=False)
    await lodge.play(GIFT)
    assert {"rumour", "friendship"} <= set(await told(lodge))


async def test_a_note_links_cites_and_draws_and_is_no_part_of_the_world(tmp_path):
    world = LODGE["world.md"].replace("name:", 'types: {"#npc": character}\nname:')
    folder = write_files(tmp_path, {**LODGE, "world.md": world})
    async with open_world(folder) as lodge:
        await lodge.play(RUMOUR.replace("kettle.", "kettle. #npc [[Urn]] <b> %% `$=x`") + GIFT)
        await lodge.refused("chronicle write", "Pat")
        assert await lodge.do("chronicle write") == f"Wrote {NOTE}"
        before = {id: set(obj.fields) for id, obj in lodge.world.objects.items()}
    note = (folder / NOTE).read_text("utf-8")
    assert "In [[Hall]], [[Ada]] says to [[Tom]]" in note and "the [[Lamp]]" in note
    assert r"\#npc \[\[Urn\]\] \<b\> \%\% \`\$\=x\`" in note
    assert '["Tom"] -->|"09:00"| ' in note and "[^2]: 09:00:" in note
    async with open_world(folder) as lodge:
        assert before.keys() == lodge.world.objects.keys() and not lodge.runtime.vault.faults
        assert not [key for key in lodge.world.root.fields if key.startswith("lore:")]


async def test_a_note_is_brought_up_to_date_unless_it_has_been_edited(lodge):
    path = lodge.path / NOTE
    await lodge.play(f"> chronicle write\n! No note was written{RUMOUR}> chronicle write")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    await lodge.play(f"{GIFT}\n> chronicle write")
    assert "Lamp" in path.read_text("utf-8")
    for edited in (
        path.read_bytes() + b"Mine.\n",
        path.read_bytes().replace(b"date:", b"mood: 1\ndate:"),
        b"",
    ):
        path.write_bytes(edited)
        assert (await lodge.do("chronicle write")).endswith("left alone. Wrote chronicle/2026-06-05 (2).md")
        assert path.read_bytes() == edited
    assert len(list(path.parent.iterdir())) == 2


@pytest.mark.parametrize("obstacle", ["mapped", "link", "file"])
async def test_no_note_is_written_where_it_does_not_belong(tmp_path, obstacle):
    world = LODGE["world.md"].replace(
        "name:", "types: {chronicle/: room}\nname:" if obstacle == "mapped" else "name:"
    )
    folder = write_files(tmp_path / "lodge", {**LODGE, "world.md": world})
    if obstacle == "link":
        (folder / "chronicle").symlink_to(tmp_path)
    elif obstacle == "file":
        (folder / "chronicle").touch()
    async with open_world(folder) as lodge:
        await lodge.play(RUMOUR)
        assert "written" in await lodge.refused("chronicle write")
    assert not [path for path in tmp_path.rglob("2026-06-05.md") if "memories" not in path.parts]


def test_the_shell_tells_it_to_each_kind_of_reader(folder):
    def play(name, *typed):
        done = CliRunner().invoke(miniworld, ["exec", "--vault", str(folder), "--as", name, *typed])
        assert done.exit_code == 0, done.output

    play("Pat", "take lamp", "give lamp to Ada", "whisper Ada Hush now.")
    play("Ada", "whisper Pat Not a word.")
    assert "Ada warms to Pat" in (whole := shell(folder).output) and "━━▶ Tom +3, Pat +2" in whole
    assert "Hush" not in whole and "Hush" in shell(folder, "--private").output
    assert (
        "warms" not in (public := shell(folder, "--spectator", "--events").output) and "[Hall] Pat" in public
    )
    assert "You warm to Pat" in shell(folder, "--as", "Ada").output
    assert shell(folder, "--write").exit_code == 0
    assert (folder / NOTE).read_text("utf-8").endswith(shell(folder, "--markdown").stdout)
    refused = shell(folder, "--about", "Zebra")
    assert refused.exit_code == 1 and "Nothing in this world is called 'Zebra'" in refused.output
