"""Lines that the first release accepted, and that a looser reading could take for something else."""

from tests.support import open_world

RULES = """## Rules
- When someone types "chalk ...": Tell: Chalked: {words}
- When someone types "kiss her": Tell: The figurehead is cold.
- When someone types "again": Tell: Once more.
- When someone types "hello": Tell: An echo.
- When someone types "huff and puff": Tell: It stands.
"""
EXITS = "".join(f'  {name}: "[[Yard]]"\n' for name in ("back door", "jump", "through it", "up and over"))


async def test_they_mean_what_they_meant(house_files):
    async with open_world(house_files({"rooms/Hall.md": f"---\nexits:\n{EXITS}---\n{RULES}"})) as house:
        await house.play("""
            > x cup
            > chalk it up to her. go north
            Chalked: it up to her. go north
            > kiss her
            The figurehead is cold.
            > again
            Once more.
            > hello
            An echo.
            > huff and puff
            It stands.
            > light it
            It glows.
            > note That -> take it and go. n
            > notes that
            take it and go. n
            > who keys
            None is called "keys".
            > ask Bo, for what?
            You say to Bo, "for what?"
            > tell Bo to the mill!
            You say to Bo, "to the mill!"
            > say to be or not to be
            You say, "to be or not to be"
            > :waves and goes north. n
            Tom waves and goes north. n
        """)
        for line in ("go back", "jump", "through it", "up and over"):
            assert "You walk to Yard." in await house.do(line)
            await house.do("south")
