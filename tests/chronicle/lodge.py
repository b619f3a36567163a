"""A small world in which every kind of story can happen, and ways to read its chronicle."""

from miniworld.chronicle.forms.plain import paragraph


def _resident(room, more=""):
    return f"---\nlocation: {room}\nmind: agent\n---\nA lodger.\n{more}"


LODGE = {
    "world.md": "---\nformat: 1\nname: Lodge\nstart: Hall\nplayer: Wanda\nclock: 2026-06-05T09:00:00\n---\n",
    "rooms/Hall.md": "---\nexits: {north: Yard, up: Study}\n---\nLong.\n",
    "rooms/Yard.md": "---\nexits: {south: Hall}\n---\nCobbles.\n",
    "rooms/Study.md": "---\nexits: {down: Hall}\nprivate: true\nowner: Wanda\n---\nBooks.\n",
    "items/Lamp.md": "---\nlocation: Hall\n---\nBrass.\n",
    "items/Spectacles.md": "---\nlocation: Hall\nbelongs_to: Ada\n---\nBent.\n",
    "items/Chest.md": "---\nlocation: Hall\nfixed: true\ncontainer: open\n---\nOak.\n",
    "items/Urn.md": "---\nlocation: Hall\nfixed: true\ncontainer: open\n---\nStone.\n",
    "items/Pie.md": """
        Hot.

        ## Rules
        - When someone types "eat it"
          - Tell: You wolf the pie.
          - Tell others: {actor} wolfs a pie.
          - Remove it
    """,
    "items/Oven.md": """
        ---
        location: Yard
        fixed: true
        ---
        Brick.

        ## Rules
        - When someone types "bake"
          - Create [[Pie]] in actor
          - Tell: You bake a pie.
          - Tell others: {actor} fiddles with the oven.
    """,
    "characters/Wanda.md": "---\nlocation: Study\nmind: player\nrole: wizard\n---\nThe host.\n",
    "characters/Pat.md": "---\nlocation: Hall\nmind: player\nrole: player\n---\nA guest.\n",
    "characters/Ada.md": _resident("Hall", "\n## Relationships\n- Tom: You are fond of Tom.\n"),
    "characters/Tom.md": _resident(
        "Hall", "\n## Goals\n- Put a pie in the urn\n  - Done when: put Pie in Urn\n- Sell my secret map\n"
    ),
    "characters/Una.md": _resident("Yard"),
}

RUMOUR = """
    Ada> talk to Tom The miller has buried a copper kettle.
    Tom> north
    Tom> talk to Una They say the miller buried a copper kettle somewhere.
"""


async def account(stage, reader="Wanda", **args):
    session = stage.session(reader) if reader else stage.runtime.seat(None)
    return await session.view("chronicle", **{"most": 40, **args})


async def told(stage, reader="Wanda", **args):
    """Give each kind of story that the reader is told, with the title and text of the best of it."""
    stories = (await account(stage, reader, **args))["stories"]
    return {each["kind"]: f"{each['title']['text']}: {paragraph(each)}" for each in reversed(stories)}
