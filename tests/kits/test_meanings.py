"""With kits' verbs about, a line does what its player meant and no other deed."""

from tests.authoring.games import page


async def test_a_gift_is_never_read_as_a_sale(village):
    props = '{purse: 10, buys: "1 [[Thimble]]"}'
    rules = "- Before someone gives it something: Refuse: No presents."
    stage = await village("shops", {
        "characters/Orrel.md": page(rules, location="Square", mind="bot", props=props),
        "items/Thimble.md": page(location="Pat", props="{price: 10}"),
    })  # fmt: skip
    for line in (
        "give Thimble to Orrel",
        "hand the thimble to orrel",
        "give thimble",
        "please give orrel the thimble",
    ):
        await stage.play(f"> {line}\n! No presents.")
    await stage.play("> trade thimble\nYou sell")


async def test_what_a_rule_forbids_is_not_done_by_a_synonym(village):
    rules = '- Before someone takes it: Refuse: It bites.\n- When someone types "catch it": Tell: Caught.'
    stage = await village("money", {"items/Eel.md": page(rules, location="Square")})
    await stage.play("> take eel\n! It bites.\n> catch eel\nCaught.")


async def test_a_question_back_names_no_id_and_no_secret_recipe(village):
    known, secret = '{made_from: "[[Flour]]"}', '{made_from: "[[Flour]]", secret_recipe: true}'
    recipes = {
        "Eel Pie": known,
        "Apple Pie": known,
        "Bride Pie": secret,
        "Red Tea": secret,
        "Blue Tea": secret,
    }
    files = {f"items/{name}.md": page(props=props) for name, props in recipes.items()}
    stage = await village("crafting", files | {"items/Flour.md": page(location="Pat")})
    await stage.play("> brew tea\n! Give its whole name.\n~ Red\n> bake bride pie\n! You do not know how")
    await stage.play("> bake pie\n! Which one do you mean: Apple Pie or Eel Pie?\n> eel\nYou make")


async def test_the_only_quest_on_offer_needs_no_name(village):
    cheat = '- When someone types "cheat"\n  - Now finish [[Rats]]\n  - Now finish [[Mice]]'
    stage = await village("quests", {
        "characters/Wilf.md": page(location="Square", mind="bot", props='{quests: "[[Rats]], [[Mice]]"}'),
        "items/Rats.md": page(),
        "items/Pen.md": page(cheat, location="Pat"),
        "items/Mice.md": page(props='{after: "[[Rats]]", repeats: true}'),
    })  # fmt: skip
    await stage.play("> accept the task\nNew quest: Rats\n> accept the job\n! have taken on\n> cheat")
    await stage.play("> accept\nNew quest: Mice\n> cheat\nQuest done: Mice\n> accept\nNew quest: Mice")


async def test_a_shop_answers_questions_of_price_and_other_questions_are_spoken(village):
    props = '{purse: 10, sells: "2 [[Pie]]", buys: "1 [[Thimble]]"}'
    stage = await village("shops", {
        "characters/Orrel.md": page(location="Square", mind="bot", props=props),
        "items/Thimble.md": page(location="Pat", props="{price: 10}"),
        "items/Pie.md": page(count=1, props="{price: 3}"),
    })  # fmt: skip
    for line in ("look at wares", "look at the wares", "what's for sale?", "What is for sale?"):
        assert "Pie, 3 Coins" in await stage.do(line)
    await stage.play("> how much for the thimble?\nwould give you 5\n> how much are pies\nasks 3")
    for line in ("How are you?", "what is your name", "what's new?", "how much is enough?", "what a day"):
        await stage.play(f"> {line}\nYou say")
    await stage.play("> look\nA square.\n> look at thimble\nPlain.\n> examine orrel\nPlain.")
