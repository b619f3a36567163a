"""@lock and @unlock."""

from tests.support import open_world, write_files

FILES = {
    "world.md": "---\nformat: 1\nstart: Hall\nplayer: Ann\n---\n",
    "rooms/Hall.md": "---\nexits:\n  north: Yard\n---\nA hall.",
    "rooms/Yard.md": "---\nowner: Bob\nexits:\n  south: Hall\n---\nA yard.",
    "items/Brass Key.md": "---\nlocation: Hall\n---\nSmall.",
    "characters/Ann.md": "---\nlocation: Hall\n---\nA wizard.",
    "characters/Bob.md": "---\nlocation: Hall\nmind: player\nrole: builder\n---\nA builder.",
}


async def test_a_builder_locks_an_exit_of_their_own(tmp_path):
    async with open_world(write_files(tmp_path, FILES)) as stage:
        await stage.play("""
            Bob> @lock north
            ! not yours
            > @lock west
            ! no exit called "west"
            > @lock north with moon
            ! moon
            > @lock n with brass key
            is locked, and the Brass Key opens it.
            So is the way back, "south".
            > north
            ! locked
            > take key
            > unlock north
            Bob> north
            Bob> @lock south
            The way back is as it was
            Bob> south
            ! locked
            Bob> @undo
            Bob> south
            > @lock north
            > @unlock north one-way
            > north
            > south
            ! locked
        """)
