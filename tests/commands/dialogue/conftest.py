"""A small house with a little of everything that a line can name."""

import pytest

from tests.support import open_world, write_files


def placed(where, text="", **fields):
    rows = "".join(f"{key}: {value}\n" for key, value in fields.items())
    return f'---\nlocation: "[[{where}]]"\n{rows}---\n{text}'


HOUSE = {
    "world.md": '---\nformat: 1\nstart: "[[Hall]]"\nplayer: "[[Tom]]"\n---\n',
    "rooms/Hall.md": '---\nexits:\n  north: "[[Yard]]"\n  up: {to: "[[Loft]]", aliases: [stairs]}\n---\n'
    "A cracked mirror hangs over the hearth. Two stuffed owls watch the door.",
    "rooms/Yard.md": '---\nexits:\n  south: "[[Hall]]"\n  east: "[[Lane]]"\n---\nCobbles.',
    "rooms/Lane.md": '---\nexits:\n  west: "[[Yard]]"\n  east: "[[Mill]]"\n---\nMud.',
    "rooms/Mill.md": '---\nexits:\n  west: "[[Lane]]"\n---\nFlour.\n\n## Rules\n'
    '- When someone types "zorble": Tell: It zorbles.\n',
    "rooms/Loft.md": '---\ndark: true\nexits:\n  down: "[[Hall]]"\n---\nRafters.',
    "characters/Tom.md": placed("Hall", mind="player", role="player"),
    "characters/Anna Reed.md": placed("Hall", "A tall woman in grey.", mind="player", aliases="[Nan]"),
    "characters/Bo.md": placed("Hall", mind="player", role="wizard"),
    "characters/Miller.md": placed("Mill", mind="bot"),
    "items/Cup.md": placed("Hall", "Chipped and blue."),
    "items/Plate.md": placed("Hall"),
    "items/Lamp.md": placed("Hall", '## Rules\n- When someone types "light it": Tell: It glows.\n'),
    "items/Red Leather Book.md": placed("Hall", "Sermons."),
    "items/Green Book.md": placed("Hall", "Recipes."),
    "items/Chest.md": placed("Hall", fixed="true", container="locked", key='"[[Brass Key]]"'),
    "items/Ring.md": placed("Chest"),
    "items/Brass Key.md": placed("Tom"),
    "items/Bell.md": placed(
        "Hall",
        '## Rules\n- When someone types "press it"\n  - Start echo for 5 minutes\n  - Tell: Ding.\n'
        "- When echo runs out: Announce: Dong.\n",
        fixed="true",
    ),
}


@pytest.fixture
def house_files(tmp_path):
    return lambda more=(): write_files(tmp_path / "house", {**HOUSE, **dict(more)})


@pytest.fixture
def put():
    return placed


@pytest.fixture
async def house(house_files):
    async with open_world(house_files()) as stage:
        yield stage
