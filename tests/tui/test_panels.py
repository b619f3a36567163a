"""What the side of the home screen holds, at the two usual sizes."""

import pytest

from tests.gateways.support import INN
from tests.support import open_world, write_files
from tests.tui.helpers import sitting_at, until

FILES = {
    **{path: text for path, text in INN.items() if "Quin" not in path and "Bea" not in path},
    "rooms/Yard.md": "---\nexits: {south: Hall}\n---\n**Wet** cobbles.\n",
}


def side(desk):
    left = desk.home.query_one("#side").region.x
    return "\n".join(row[left:] for row in desk.rows)


@pytest.mark.parametrize("size", [(80, 24), (120, 40)], ids=["80x24", "120x40"])
async def test_the_side_has_people_with_their_doings_things_exits_and_a_map(size, tmp_path):
    async with open_world(write_files(tmp_path, FILES)) as stage, sitting_at(stage.session(), size) as desk:
        stage.runtime.keeper.apply("line", actor=stage["Ada"].id, line="emote polishes a glass.")
        await until(lambda: "polishes a glass" in side(desk) and side(desk).count("Study") == 2)
        await until(lambda: "○ Pat" in side(desk))  # The panel grows a frame after its rows are drawn.
        for text in ("● Ada", "offline", "Here: Lamp", "north  Yard"):
            assert text in side(desk)

        await desk.pilot.click(offset=desk.find("north  Yard"))
        await desk.sees("Wet cobbles.", "south  Hall", "Nobody but you.")
        assert not desk.shows("**")


async def test_help_that_is_longer_than_the_screen_is_shown_from_its_beginning(tmp_path):
    bell = '---\nlocation: Hall\n---\nBrass.\n\n## Rules\n- When someone types "ring it"\n  - Tell: Dong.\n'
    vault = write_files(tmp_path, {**FILES, "items/Bell.md": bell})
    async with open_world(vault) as stage, sitting_at(stage.session(), (80, 24)) as desk:
        await desk.type("help", "`ring Bell`", "↓ more")
        await desk.type("ring bell", "Dong.")
