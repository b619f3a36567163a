"""`show`, and the rules that answer it."""

from miniworld.world.events import Act
from tests.support import open_world, write_files

FILES = {
    "world.md": '---\nformat: 1\nstart: "[[Hall]]"\nplayer: "[[Tom]]"\n---\n',
    "rooms/Hall.md": "A hall.",
    "characters/Tom.md": '---\nlocation: "[[Hall]]"\nmind: player\n---\n',
    "characters/Bo.md": '---\nlocation: "[[Hall]]"\nmind: player\n---\n',
    "characters/Old Ann.md": """
        ---
        location: "[[Hall]]"
        mind: player
        ---
        ## Rules
        - Before someone shows it [[Toad]]
          - Refuse: She shuts her eyes.
        - When someone shows it [[Ring]]
          - Tell: She knows the {thing}.
        """,
    "items/Ring.md": '---\nlocation: "[[Tom]]"\n---\nEngraved with an A.',
    "items/Toad.md": '---\nlocation: "[[Tom]]"\n---\n',
}


async def test_a_thing_shown_is_kept_seen_and_answered(tmp_path):
    async with open_world(write_files(tmp_path, FILES)) as stage:
        stage.session("Old Ann"), stage.session("Bo")
        await stage.play("""
            > show ring to ann
            You show the Ring to Old Ann.
            She knows the Ring.
            > show toad to ann
            ! She shuts her eyes.
            > show moon to ann
            ! You are not carrying "moon".
            """)
        assert stage["Ring"].location is stage["Tom"]
        assert stage.heard("Old Ann") == ["Tom shows you the Ring. Engraved with an A."]
        assert stage.heard("Bo") == ["Tom shows the Ring to Old Ann."]
        memory = stage.world.recent[stage["Old Ann"].id][-1]
        assert (memory.act, memory.to) == (
            Act("show", stage["Hall"].id, stage["Ring"].id),
            stage["Old Ann"].id,
        )
        assert "You show the Ring to Old Ann." in await stage.do("show old ann the ring")
