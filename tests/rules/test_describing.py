"""Descriptions that vary with state, and details that have no file."""

from miniworld.minds.knowing.facts import described
from miniworld.rules.checking.mistakes import find_mistakes
from tests.rules.helpers import state, thing

STOVE = """
- When someone types "light it": Set lit to true
- When someone looks at it
  - Add 1 to looks
  - If lit: Describe: A fire roars behind the grate.
  - If actor.name is "Bob": Describe also: You built it, {actor}.
"""
HALL = """---
exits: {north: Yard}
---
A hall with a scarred desk and a rug.

## Rules
- When someone looks at it
  - If [[Stove]].lit: Describe also: Shadows dance.
- When someone looks at "writing desk" or "blotter"
  - Describe: Ink everywhere.
  - If [[Key]].hidden
    - Describe also: Something glints.
    - Reveal [[Key]]
- When someone looks at "rug"
  - Describe also: It is worn.
- When someone looks at "ceiling": Tell: Cobwebs.
- When someone looks at "wall"
  - If [[Stove]].lit: Describe: Sooty.
"""
HOUSE = {"rooms/Hall.md": HALL, "items/Stove.md": thing(STOVE), "items/Key.md": thing(hidden=True)}


async def test_a_description_follows_the_state_and_the_viewer(build):
    stage = await build(HOUSE)
    assert not find_mistakes(stage.world, stage.hub.registry)
    assert "Shadows" not in await stage.do("look")
    await stage.play("""
        > x stove
        A thing.
        > light stove
        > look stove
        A fire roars behind the grate.
        Bob> look stove
        A fire roars behind the grate. You built it, Bob.
        > look
        a rug. Shadows dance.
        > x grate
        A fire roars
    """)
    before = state(stage.world)
    assert "roars" in " ".join(described(stage["Stove"], stage["Cy"]))
    assert state(stage.world) == before
    assert stage["Stove"].props["looks"] == 3 and stage["Stove"].description == "A thing."
    await stage.do("north", "Cy")
    assert "roars" not in " ".join(described(stage["Stove"], stage["Cy"]))


async def test_a_things_own_description_overrules_its_prototypes(build):
    rule = "- When someone looks at it: Describe: {}"
    files = {"items/Pot.md": thing(rule.format("Plain."), location=None)}
    stage = await build(files | {"items/Urn.md": thing(rule.format("Ornate."), prototype="Pot")})
    assert await stage.do("look urn") == "Urn\nOrnate."


async def test_details(build):
    stage = await build(HOUSE | {"items/Blotter Roll.md": thing()})
    assert await stage.do("look at the blotter") == "Ink everywhere. Something glints."
    assert await stage.do("x scarred desk") == "You look closely at the writing desk. Ink everywhere."
    assert await stage.do("search desk") == "You search the writing desk. Ink everywhere."
    assert await stage.do("look rug") == "A hall with a scarred desk and a rug. It is worn."
    assert await stage.do("look ceiling") == "Cobwebs."
    assert await stage.do("look walls") == "You see nothing special."
    await stage.do("take key")
    assert await stage.refused("take ceiling") != await stage.refused("take moon")
    await stage.play("> x glass desk\nA hall\n> @set here dark -> true\n> x ceiling\n! dark")


async def test_check_names_a_description_that_cannot_work(build):
    rules = """
        - When someone takes it: Describe: Gone.
        - When someone looks at it: If chance(50): Describe: Maybe.
        - When someone looks at "the": Describe: What?
    """
    stage = await build({"items/Orb.md": thing(rules)})
    causes = [mistake.cause for mistake in find_mistakes(stage.world, stage.hub.registry)]
    assert all(part in cause for part, cause in zip(["belongs", "chance", "Nobody"], causes, strict=True))


async def test_a_faulty_description_shows_the_prose_and_says_why(build):
    stage = await build({"items/Orb.md": thing("- When someone looks at it: Describe: {1 / 0}")})
    await stage.play("> look orb\nA thing.\ndivides by zero")
