"""The manual says what the product does: its commands are run, and its links followed."""

import re
import shlex
import subprocess
import sys
from urllib.parse import unquote

import pytest

from scripts import command_reference
from tests.support import ROOT, cli, copy_world

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pages_with("moo")
async def test_world_commands(page, stage):
    await stage.play("".join(blocks(page, "moo")))


@pages_with("sh")
def test_shell_commands(page, tmp_path):
    assert cli("init").returncode == 0
    for line in "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert program == "miniworld", f"Mark this block `console`, since it cannot be run here: {line}"
        files = {}
        while arguments[-2:-1] in (["<"], [">"]):
            *arguments, direction, name = arguments
            files[direction] = tmp_path / name
        result = cli(*arguments, cwd=tmp_path, input=files["<"].read_text("utf-8") if "<" in files else None)
        assert result.returncode == 0, f"{line}\n{result.stdout}{result.stderr}"
        if ">" in files:
            files[">"].write_text(result.stdout, "utf-8")


def test_the_python_example(tmp_path):
    example = "".join(blocks(ROOT / "docs" / "python.md", "python"))
    copy_world("starter", tmp_path / "my-world")
    prelude = f"import sys; sys.path.insert(0, {str(ROOT)!r})\n"
    output = subprocess.check_output(
        [sys.executable, "-c", prelude + example], cwd=tmp_path, text=True, timeout=120
    )
    assert "The Traveler rings the dinner bell.\n" in output and "This is my turn 1." in output


def test_the_command_reference_is_current():
    written = command_reference.PAGE.read_text("utf-8")
    assert written == command_reference.page(), "Run: python -m scripts.command_reference"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"^(`{3,}).*?^\1$|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / unquote(file) if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
