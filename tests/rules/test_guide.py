"""Plays each recipe of the builder's guide from the guide's own text."""

import re

import pytest

from miniworld.rules.checking.mistakes import find_mistakes
from miniworld.rules.wiring.reflexes import reflex_of
from tests.support import ROOT, open_world, write_files

GUIDE = (ROOT / "docs" / "building.md").read_text("utf-8")
_PARTS = re.split(r"(?m)^## (?!(?:Rules|Profile)$)(.*)\n", GUIDE)[1:]
RECIPES = {
    title: text for title, text in zip(_PARTS[::2], _PARTS[1::2], strict=True) if "```markdown" in text
}


def files_of(title):
    return dict(re.findall(r"(?s)`([^`\n]+\.md)`\n\n```markdown\n(.*?)```", RECIPES[title]))


@pytest.mark.parametrize("title", RECIPES)
async def test_recipe(title, starter):
    (transcript,) = re.findall(r"(?s)```play\n(.*?)```", RECIPES[title])
    assert len(files_of(title)) == RECIPES[title].count("```markdown") > 0
    async with open_world(write_files(starter, files_of(title)), seed=1) as stage:
        assert find_mistakes(stage.world, stage.hub.registry) == []
        await stage.play(transcript)


async def test_the_magpie_has_its_reflex(starter):
    async with open_world(write_files(starter, files_of("A patrol and a reflex"))) as stage:
        assert reflex_of(stage.hub.registry, stage["Magpie"]) == "take Thimble"
        await stage.do("take Thimble", by="Magpie")
        assert reflex_of(stage.hub.registry, stage["Magpie"]) is None
