import re
import shutil

import pytest
from click.testing import CliRunner

from miniworld import bundled
from miniworld.cli import miniworld
from miniworld.errors import UserError
from miniworld.kits import copy_kits, with_needs
from tests.kits.conftest import VILLAGE
from tests.support import ROOT, open_world, write_files


def run(vault, *words):
    return CliRunner().invoke(miniworld, ["--vault", str(vault), *words])


def test_a_kit_brings_what_it_needs_and_leaves_an_authors_files_alone(tmp_path):
    write_files(tmp_path, VILLAGE | {"items/money/coin.md": "Mine."})
    assert run(tmp_path, "kit", "add", "Shops").output.splitlines()[:3] == [
        "Kept your own items/money/coin.md",
        "Added items/kits/Money Kit.md",
        "Added items/kits/Shops Kit.md",
    ]
    (tmp_path / "items/kits/Shops Kit.md").write_text("Edited.")
    assert run(tmp_path, "kit", "add", "shops").output.splitlines()[1:] == [
        "Already had items/kits/Money Kit.md",
        "Kept your own items/kits/Shops Kit.md",
    ]
    assert (tmp_path / "items/kits/Shops Kit.md").read_text() == "Edited."
    listed = run(tmp_path, "kit").output.splitlines()
    assert [line.split()[0] for line in listed if line.endswith("(added)")] == ["money", "shops"]


def test_nothing_is_added_if_a_name_is_wrong_or_the_folder_leads_out(tmp_path):
    vault = write_files(tmp_path / "vault", VILLAGE)
    refused = run(vault, "kit", "add", "money", "shopz")
    assert refused.exit_code == 1 and not (vault / "items").exists()
    (tmp_path / "elsewhere").mkdir()
    (vault / "items").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(UserError, match="leads out"):
        copy_kits(vault, with_needs(bundled.bundled_kits(), ["money"]))
    assert not list((tmp_path / "elsewhere").iterdir())


@pytest.mark.parametrize("name", bundled.bundled_kits())
def test_each_kit_is_sound_by_itself(tmp_path, name):
    run(write_files(tmp_path, VILLAGE), "kit", "add", name)
    assert run(tmp_path, "check", "--json").output == ""


def test_a_bundled_world_gets_the_kits_that_it_names(tmp_path, monkeypatch):
    source = write_files(tmp_path / "source", {"world.md": "---\nformat: 1\nkits: [fight]\n---\n"})
    monkeypatch.setattr(bundled, "bundled_worlds", lambda: {"arena": source})
    bundled.install_world("arena", vault := tmp_path / "vault")
    assert sorted(path.stem for path in (vault / "items/kits").iterdir()) == ["Fight Kit", "Skills Kit"]
    shutil.rmtree(vault / "items")
    assert "Run: miniworld kit add fight" in run(vault, "check").output


def test_check_names_a_mark_that_would_not_work(tmp_path):
    files = {
        "items/Loaf.md": "---\nprice: 3\n---\n",
        "items/Pie.md": "---\nprops:\n  pirce: 3\n---\n",
        "items/Bun.md": "---\nprops:\n  price: three\n---\n",
        "characters/Marta.md": "---\nlocation: Mill\nprops:\n  sells: 6 [[Laof]]\n  buys: 2 Pei\n---\n",
    }
    run(write_files(tmp_path, VILLAGE | files), "kit", "add", "shops")
    assert run(tmp_path, "check").output.splitlines()[:-1] == [
        "characters/Marta.md:4: warning: Dangling link: there is nothing called [[Laof]]. "
        "Write it like `sells: 6 [[Loaf]], 2 [[Pie]]`.",
        'characters/Marta.md:5: warning: There is nothing called "Pei". Write it like `buys: 4 [[Egg]]`.',
        'items/Bun.md:3: warning: "three" is not a number. Write it like `price: 3`.',
        "items/Loaf.md:2: warning: Rules do not see `price` here. Indent it under `props:`.",
        "items/Pie.md:3: warning: No rule reads `pirce`. Did you mean `price`?",
    ]


async def test_the_manuals_example(starter):
    page = (ROOT / "docs" / "kits.md").read_text("utf-8")
    write_files(starter, dict(re.findall(r"(?s)`([^`\n]+\.md)`\n\n```markdown\n(.*?)```", page)))
    copy_kits(starter, with_needs(bundled.bundled_kits(), ["shops", "quests"]))
    async with open_world(starter) as stage:
        await stage.play(*re.findall(r"(?s)```play\n(.*?)```", page))
