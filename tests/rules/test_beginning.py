"""A game's opening, and keeping its plot from `rooms`, `who`, `where` and `map`."""

from miniworld.rules.checking.mistakes import find_mistakes
from tests.rules.conftest import BASE
from tests.rules.helpers import thing
from tests.support import cli, open_world, write_files

GAME = {
    "world.md": """
        ---
        format: 1
        start: Hall
        player: Ann
        ---
        ## Rules
        - When someone begins
          - Tell: The telegram said *come at once*.
          - Create 3 [[Coin]] in actor
          - Set actor.nerve to 5
    """,
    "items/Coin.md": thing(location=None, count=1),
}


async def test_each_person_begins_once_and_residents_never(tmp_path):
    async with open_world(write_files(tmp_path, BASE | GAME), seed=1) as stage:
        assert not find_mistakes(stage.world, stage.hub.registry)
        assert "telegram" not in await stage.do("detail brief")
        first = await stage.session().send("look")
        assert first.output.startswith("The telegram said *come at once*.\nHall\n")
        assert first.data["emphasis"] and first.data["scene"]
        assert "telegram" not in await stage.do("@newplayer Di") + await stage.do("look", "Cy")
        assert "telegram" in await stage.refused("take moon", "Di")
        assert await stage.do("i", "Di") == "You are carrying 3 Coins."
        assert (stage["Di"].props, stage["Cy"].props) == ({"nerve": 5}, {})
    async with open_world(tmp_path, seed=1) as stage:
        assert await stage.do("i") == "You are carrying 3 Coins."
        await stage.play("> @set me has_begun ->\n> look\ntelegram")
    assert cli("replay", "--quiet", "--vault", tmp_path).returncode == 0


async def test_an_opening_belongs_to_the_world_or_to_one_character(build):
    rule = "- When someone begins: Tell: Ready, {actor}?"
    stage = await build({"characters/Bob.md": thing(rule, mind="player"), "items/Orb.md": thing(rule)})
    assert "Ready" not in await stage.do("look")
    assert (await stage.do("look", "Bob")).count("Ready, Bob?") == 1
    (mistake,) = find_mistakes(stage.world, stage.hub.registry)
    assert mistake.id == stage["Orb"].id and "world.md" in mistake.remedy


async def test_with_spoilers_off_a_player_learns_only_what_they_find(build):
    world = BASE["world.md"].replace("format: 1", "format: 1\nsettings: {spoilers: off}")
    stage = await build(
        {
            "world.md": world,
            "characters/Ann.md": thing(role="player"),
            "characters/Bob.md": thing(role="wizard", mind="player"),
            "characters/Murderer.md": thing(location="Cellar"),
            "rooms/Cellar.md": "Damp.",
        }
    )
    told = [(await stage.session().send(line)).output for line in ("rooms", "who", "map", "where Cy")]
    told.append(str(await stage.session().view("completions", line="where ")))
    assert not any(word in "".join(told) for word in ("Murderer", "Cellar", "Yard"))
    assert "Cy is in Hall" in told[3]
    assert await stage.refused("where Murderer") == await stage.refused("where Nobody")
    await stage.play("""
        > north
        > rooms
        2 rooms
        > @tp Cellar
        ! Only a builder
        Bob> where Murderer
        Cellar
        Cy> where Murderer
        Cellar
    """)
