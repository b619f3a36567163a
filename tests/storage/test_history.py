import json
import random
import zipfile
from contextlib import aclosing

import pytest

from miniworld.storage.disk.files import Folder
from miniworld.storage.past import journal
from miniworld.storage.past import lines as journal_lines
from miniworld.storage.past.playback import Diverged, chronicle
from tests.fakes import ScriptedModel
from tests.storage.inn import (
    ELIZA,
    INN,
    YARD,
    faults,
    loaded,
    markdown,
    objects,
    read,
    replayed,
    retype,
    vault_of,
)
from tests.support import cli, open_world, write_files


def without_world_file(folder):
    return {path: raw for path, raw in markdown(folder).items() if path != "world.md"}


async def test_restore_puts_back_every_byte_and_can_itself_be_taken_back(inn):
    write_files(inn.path, {"Diary.md": "Mine."})
    await inn.play("Eliza> note Tea -> Green\n> snapshot calm days")
    calm, calm_world = without_world_file(inn.path), loaded(inn.path)
    await inn.play(
        "> @dig Well\n> @rename Yard -> Court\n> @destroy Eliza\n> @spawn Bo -> A man\n> say Hi\n> @save"
    )
    write_files(inn.path, {"Diary.md": "Mine, later."})
    later, later_world = without_world_file(inn.path), loaded(inn.path)
    await inn.play("> restore Calm Days\nbefore-restore")
    assert (without_world_file(inn.path), objects(inn.world)) == (
        calm | {"Diary.md": b"Mine, later."},
        calm_world,
    )
    await inn.play("> snapshot --list\ncalm days\nbefore-restore\n> restore before-restore")
    assert (without_world_file(inn.path), objects(inn.world)) == (later, later_world)
    await inn.play("> restore calm days\n> @undo\n! nothing\n> @dig Loft\n#8")
    assert objects(replayed(inn.path).world) == objects(inn.world)


async def test_snapshots_refuse_what_they_should(inn):
    await inn.play(
        """
        > snapshot ../../a
        > snapshot ../../A
        ! already
        > restore b
        ! There are: ../../a
        Eliza> restore ../../a
        ! wizard
        """
    )
    (archive,) = (inn.path / ".miniworld/snapshots").iterdir()
    with zipfile.ZipFile(archive, "a") as opened:
        opened.writestr("../outside.md", "x")
    await inn.play("> restore ../../a\n! nothing was changed")
    archive.write_bytes(b"rubbish")
    await inn.play(f"> restore {archive.stem}\n! nothing was changed")
    assert not (inn.path.parent / "outside.md").exists()


async def test_undo_goes_back_step_by_step_even_after_a_restart(folder):
    lines = ["@dig Well", "@exit down to Well", "@describe here -> Gilt.", "@rename Yard -> Court"]
    lines += ["@set Eliza mood -> glad", "@destroy Barn", "@destroy Eliza", "@unlink north"]
    states = []
    async with open_world(folder) as stage:
        await stage.do("note Tea -> Green", "Eliza")
        for line in lines:
            states.append({id: dict(fields) for id, fields in objects(stage.world).items()})
            await stage.play(f"> {line}\n> say Between\n> @save")
    async with open_world(folder) as stage:
        for line in reversed(lines):
            await stage.play(f"> @undo\n{line}\n> @save")
            assert objects(stage.world) == loaded(folder) == states.pop()
        await stage.play("> @undo\n! nothing")
        assert "Tea" in stage.world.recent[5][0].text
    assert read(folder, ELIZA) == INN[ELIZA] and "# home" in read(folder, YARD)
    assert faults(folder) == []
    replayed(folder)


async def test_undo_leaves_what_was_typed_since(inn):
    await inn.play("> @describe Yard -> Swept.\n> @save")
    await retype(inn, YARD, "Swept.", "Mine.")
    await inn.play("> @undo\nleft so: the description of Yard")
    assert inn["Yard"].description == "Mine."


async def test_undo_gives_nobody_a_role_back(inn):
    await inn.play("> @set Eliza role -> wizard\nEliza> @set me role -> builder\nEliza> @undo\n! wizard")
    assert inn["Eliza"].fields["role"] == "builder"


async def test_a_thousand_inputs_of_agents_and_edits_replay_to_the_same_state(starter, monkeypatch):
    monkeypatch.setattr(journal, "FILE_BYTES", 100_000)
    chance = random.Random(1)
    for visit in range(2):
        async with open_world(starter, seed=visit) as stage:
            await stage.runtime.shoggoth.reconnect([ScriptedModel()])
            await stage.runtime.shoggoth.warm_up()
            log = vault_of(stage).store.journal
            async with aclosing(stage.runtime.residents.turns()) as turns:
                while (n := log.position.entries) < 505 * (visit + 1):
                    await anext(turns)
                    for _ in range(3):
                        _, move = chance.choice(stage.hub.registry.moves_of(stage.world.player))
                        await stage.session().send(move.line + f" word{n}" * bool(move.writes))
                    if chance.random() < 0.1:
                        await stage.do(f"@dig Room {n}")
                        typed = {f"rooms/Typed {n % 5}.md": f"Text {n}", "text/a.md": f"- say.others: {n}"}
                        write_files(starter, typed)
                        await retype(stage, "characters/Eliza.md", "## Profile\n", f"## Profile\nFact {n}. ")
                        await stage.do("@save")
    replay = replayed(starter)
    assert replay.inputs >= 1000 and objects(replay.world) == objects(stage.world) == loaded(starter)


@pytest.mark.parametrize("change", ["text", "drop", "swap", "cut", "resummed"])
async def test_a_changed_journal_is_detected(folder, change):
    async with open_world(folder) as stage:
        await stage.play("> say One\n> say Two\n> north")
    assert replayed(folder).inputs == 3
    file = folder / journal_lines.path_of(1)
    head, one, two, *rest = lines = file.read_bytes().splitlines(keepends=True)
    changed = {
        "text": [head, one.replace(b"One", b"Ten"), two, *rest],
        "drop": [head, two, *rest],
        "swap": [head, two, one, *rest],
        "cut": [head, one, two],
        "resummed": [head],
    }
    file.write_bytes(b"".join(changed[change]))
    if change == "resummed":
        forger = journal.Journal(Folder(folder))
        forger.resume(next(journal_lines.read(Folder(folder), journal_lines.Position(1))).after, 0)
        for line in lines[1:]:
            entry = json.loads(line.replace(b"say One", b"say Ten"))
            forger.append({key: value for key, value in entry.items() if key not in ("n", "sum")})
        forger.close()
    with pytest.raises(Diverged, match="000001.jsonl"):
        replayed(folder)


async def test_the_story_holds_what_an_onlooker_saw(inn):
    await inn.play(
        "> north\n> say [[Hi]] <b> | secret\n> think secret\n"
        "> whisper Eliza -> secret\n> note secret -> secret"
    )
    story = chronicle(Folder(inn.path), "Inn", set())
    assert "secret" not in story and ", Yard\n" in story and 'Ada says, "\\[\\[Hi]] &lt;b>"' in story


async def test_history_on_the_command_line(folder):
    async with open_world(folder) as stage:
        await stage.play("> say Early\n> snapshot one\n> say Late\n> @dig Well")
    result = cli("replay", "one", "--vault", folder)
    assert result.returncode == 0 and "Late" in result.stdout and "Early" not in result.stdout
    assert cli("restore", "one", "--vault", folder).returncode == 0
    assert not (folder / "rooms/Well.md").exists()
    assert "before-restore" in cli("snapshot", "--list", "--vault", folder).stdout
