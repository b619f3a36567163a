"""Pronouns, lists, adjectives, ordinals, plurals, scenery, and questions back."""

from tests.support import open_world


async def test_pronouns(house):
    await house.play("""
        > take it
        ! What do you mean by "it"?
        > the cup
        You take the Cup.
        > x lamp
        > light it
        It glows.
        > take it
        You take the Lamp.
        > show it to nan
        > give it to her
        You give the Lamp to Anna Reed.
        > whisper to her that it is hers
        You whisper to Anna Reed, "that it is hers"
        > take plate and red book
        > drop them
        You put down the Plate.
        You put down the Red Leather Book.
        > x mirror
        > touch it
        You touch the mirror.
        > say take it
        You say, "take it"
    """)
    assert house["Cup"].location is house["Tom"]


async def test_a_name_with_a_pronoun_or_a_joint_in_it_is_a_name(house_files, put):
    more = {
        "characters/Cousin It.md": put("Hall", mind="player"),
        "characters/Her Majesty.md": put("Hall", mind="player"),
        "items/Salt and Pepper.md": put("Hall"),
    }
    async with open_world(house_files(more)) as house:
        await house.play("""
            > grab salt and pepper
            You take the Salt and Pepper.
            > give salt and pepper to Cousin It
            You give the Salt and Pepper to Cousin It.
            > talk to her majesty good day
            You say to Her Majesty, "good day"
        """)


async def test_lists_and_exceptions(house):
    await house.play("""
        > take cup and moon
        ! You see no "moon" here.
        > take cup, bell and plate
        ! You take the Cup.
        ! The Bell cannot be moved.
        ! You take the Plate.
        > drop all but the key
        > take all except lamp and books
    """)
    assert {thing.name for thing in house["Tom"].contents} == {"Brass Key", "Cup", "Plate"}
    await house.play("""
        > take all except moon
        ! You see no "moon" here.
        > open chest
        > put cup and plate in the chest
        You put the Plate in the Chest.
        > take all from chest except the plate
        You take the Cup from the Chest.
        You take the Ring from the Chest.
        > drop cup and ring
        You put down the Ring.
        > take books
        You take the Green Book.
        You take the Red Leather Book.
    """)
    assert house["Plate"].location is house["Chest"]


async def test_adjectives_and_ordinals(house_files, put):
    swords = {f"items/{name} Sword.md": put("Hall", id=id) for id, name in ((50, "Long"), (51, "Short"))}
    async with open_world(house_files(swords)) as house:
        for words, name in {
            "red book": "Red Leather Book",
            "leather red book": "Red Leather Book",
            "the blue cup": "Cup",
            "2.sword": "Short Sword",
            "second sword": "Short Sword",
            "the 1st sword": "Long Sword",
            "sword 2": "Short Sword",
            "longsword": "Long Sword",
        }.items():
            assert await house.do(f"take {words}") == f"You take the {name}."
            await house.do("drop it")
        for words in ("3.sword", "blue book", "red cup"):
            assert f'You see no "{words}"' in await house.refused(f"take {words}")


async def test_apostrophes_and_plurals(house_files, put):
    more = {"items/Captain’s Log.md": put("Hall"), "items/Mate's Hat.md": put("Hall")}
    more |= {f"items/{name}.md": put("Hall", count=3) for name in ("fox", "knife", "piece of eight")}
    async with open_world(house_files(more)) as house:
        await house.play("""
            > look
            3 foxes
            3 knives
            3 pieces of eight
            > take captain's log
            You take Captain’s Log.
            > take mate’s hat
            You take Mate's Hat.
            > take foxes
            You take 3 foxes.
            > take two knives
            You take 2 knives.
            > take 2 pieces of eight
            You take 2 pieces of eight.
        """)


async def test_a_question_takes_a_short_answer(house):
    for answer in ("green", "the green one", "1", "first", "recipes"):
        assert "Which one do you mean: Green Book" in await house.refused("take book")
        assert await house.do(answer) == "You take the Green Book."
        await house.do("drop it")
    await house.play("""
        > take book then go north
        ! Which one
        > red
        You take the Red Leather Book.
        You walk to Yard.
        > s
        > give
        ! What do you want to give?
        > book
        ! Whom do you want to give the Red Leather Book to?
        > never mind
        > give key
        ! Whom do you want to give the Brass Key to?
        > to Bo
        You give the Brass Key to Bo.
        > push
        ! What do you want to push?
        > inventory
        You are carrying
        > tkae cup
        ! Did you mean `take cup`?
        > yes
        You take the Cup.
        > take plaet
        ! Did you mean `take plate`?
    """)


async def test_a_noun_in_the_prose_gives_its_sentence(house):
    assert await house.do("look at the mirror") == "A cracked mirror hangs over the hearth."
    await house.play("""
        > x stuffed owl
        You look closely at the stuffed owls. Two stuffed owls watch the door.
        > take owl
        ! That is only part of the scenery.
        > x over
        ! You see no
        > up
        > x rafters
        ! It is too dark to see.
    """)
