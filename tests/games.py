"""A small game with a clock, timers, a resident and a purse, and the means to compare two of its moments."""

from miniworld.storage.playthroughs.places import folder_to_play
from tests.support import open_world

OPENING = "The telegram said only COME."
MANOR = {
    "world.md": f"""
        ---
        format: 1
        name: The Manor
        start: "[[Hall]]"
        player: "[[The Inspector]]"
        clock: 1926-12-25T19:50:00
        settings:
          game: on
        ---
        ## Rules
        - When someone begins
          - Tell: {OPENING}
        - At 20:00
          - Set [[Hall]].dark to true
        - Every 45 seconds
          - Add 1 to drips
        """,
    "rooms/Hall.md": '---\nexits: {north: "[[Study]]"}\n---\nA cold hall.\n',
    "rooms/Study.md": '---\nexits: {south: "[[Hall]]"}\n---\nBooks.\n',
    "items/Purse.md": '---\nlocation: "[[The Inspector]]"\ncontainer: open\n---\nLeather.\n',
    "items/Coin.md": '---\nlocation: "[[Purse]]"\ncount: 5\n---\nSilver.\n',
    "items/Fuse.md": """
        ---
        location: "[[Hall]]"
        props:
          length: 3
        ---
        Tarred.

        ## Rules
        - When someone types "light it"
          - Set burning to true
          - Start bang for 60 seconds
        - When bang runs out
          - Set [[Study]].ruined to true
        """,
    "characters/The Inspector.md": '---\nlocation: "[[Hall]]"\nprops:\n  nerve: 7\n---\nDamp.\n',
    "characters/Ada.md": "---\nlocation: Hall\nmind: npc\n---\nThe cook.\n\n## Goals\n- Have the Fuse\n",
    "memories/Ada/Childhood.md": "- I was born in the scullery.\n",
}


def playing(source, name=None, **settings):
    return open_world(folder_to_play(source, name), **settings)


def files_of(source):
    paths = (path for path in source.rglob("*") if ".miniworld" not in path.relative_to(source).parts)
    return {path: path.read_bytes() for path in paths if path.is_file()}


def moment(stage):
    world = stage.world
    objects = {id: dict(obj.fields) for id, obj in world.objects.items()}
    memories = {id: [(each.id, each.text) for each in held] for id, held in world.recent.items() if held}
    return world.clock, objects, {id: held for id, held in memories.items() if id in objects}
