"""Commands, file operations, restores and crashes in any order: files, journal and world always agree."""

import os
import random

import pytest

from miniworld.daemons.markdown_vault.closed import read_vault
from tests.storage.inn import EFFORT, as_after_a_crash, loaded, markdown, objects, replayed, vault_of
from tests.support import open_world, write_files

NAMES = ["Hall", "Yard", "Eliza", "eliza", "Well", "Bo", "a/b", "Lamp"]


def a_command(chance, world):
    name, target = chance.choice(NAMES), f"#{chance.choice(list(world.objects)[1:])}"
    return chance.choice(
        [
            f"@dig {name}",
            f"@spawn {name} -> Someone",
            f"@create {name}",
            f"@exit way{chance.randrange(3)} to {target}",
            f"@rename {target} -> {name}",
            f"@rename {target} -> {name}",
            f"@destroy {target}",
            f"@tp {target}",
            f"@describe {target} -> {chance.random()}",
            f"note {name} -> {chance.random()}",
            f"take {name}",
            f"say {chance.random()}",
            "@undo",
            "@undo",
            "@save",
            f"snapshot s{chance.randrange(2)}",
            f"restore s{chance.randrange(2)}",
        ]
    )


def change_a_file(chance, folder):
    path = folder / chance.choice(sorted(markdown(folder).keys() - {"world.md", "miniworld-conflicts.md"}))
    stem, other = (chance.choice(NAMES).replace("/", " ") for _ in range(2))
    new = path.with_stem(stem)
    action = chance.choice(["create", "append", "rename", "move", "copy", "delete"])
    if action == "create":
        new = folder / chance.choice(["rooms", "characters", "items"]) / new.name
        if not new.exists():
            text = f"---\nlocation: [[{other}]]\nexits: {{up: [[{other}]]}}\n---\nBy [[{other}]]."
            write_files(folder, {new: text})
    elif action == "append":
        path.write_bytes(path.read_bytes() + f"\n- More {chance.random()}\n".encode())
    elif action == "delete":
        path.unlink()
    elif not (new := new.parent / "deep" / path.name if action == "move" else new).exists():
        new.write_bytes(path.read_bytes()) if action == "copy" else os.renames(path, new)
    return action, path, new


@pytest.mark.parametrize("seed", range(4 * EFFORT))
async def test_files_journal_and_world_agree(folder, tmp_path, seed):
    chance = random.Random(seed)
    for visit in range(2):
        async with open_world(folder) as stage:
            vault = vault_of(stage)
            for step in range(25):
                if chance.random() < 0.3:
                    print(change_a_file(chance, folder))
                    await vault.refresh()
                else:
                    reply = await stage.session().send(line := a_command(chance, stage.world))
                    print(line, "=>", reply.output[:70])
                    assert "Miniworld itself failed" not in reply.output
                if step % 8 == 7:
                    crashed = as_after_a_crash(folder, tmp_path / f"{visit}-{step}")
                    assert loaded(crashed) == objects(stage.world)
            await vault.save()
            assert await vault.save() == 0 and not vault.store.has_unsaved
        saved = read_vault(folder).world
        assert objects(saved) == objects(stage.world)
        for character in saved.of_type("character"):
            assert {m.text for m in saved.recent[character.id]} == {
                m.text for m in stage.world.recent[character.id]
            }
    assert objects(replayed(folder).world) == objects(stage.world)
