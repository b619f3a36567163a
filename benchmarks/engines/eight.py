"""A world of eight residents who have little to do but talk, so that most turns call the model."""

import frontmatter

from miniworld.bundled import install_world
from tests.support import write_files

ROOMS = {
    "The Waiting Room": "Rain runs down the window. The ferry is late.",
    "The Reading Room": "A fire is dying in the grate. The lamps have just been lit.",
    "The Net Loft": "It smells of tar. Gulls are quarrelling on the roof.",
    "The Snug": "Two benches face each other. Somebody is singing next door.",
}


def make_world(folder):
    """The first eight of `town`, with their looks and profiles, two to a room."""
    install_world("town", town := folder.with_name(f"{folder.name}-source"))
    files = {"world.md": "---\nformat: 1\nclock: 2026-06-05T19:00:00\n---\nAn evening in a harbour town.\n"}
    files |= {f"rooms/{name}.md": text for name, text in ROOMS.items()}
    for path, room in zip(sorted(town.glob("characters/*.md")), [*ROOMS] * 2, strict=False):
        person = frontmatter.load(path).content.partition("## Goals")[0]
        files[f"characters/{path.name}"] = (
            f"---\nlocation: {room}\nmind: agent\nthink_interval: 10\n---\n{person}"
        )
    return write_files(folder, files)
