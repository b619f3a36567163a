"""Each kit, played as an author who has read only its table would set it up."""

from tests.rules.helpers import thing


def item(props="{}", location=None, **keys):
    return thing(location=location, props=props, **keys)


def person(props, location="Square", rules=""):
    return thing(rules, location=location, props=props)


def world(props, rules=""):
    front = f"format: 1\nstart: Square\nplayer: Pat\nclock: 1900-05-01T09:00:00\nprops: {props}"
    return {"world.md": f"---\n{front}\n---\n## Rules\n{rules}\n"}


SHOP = {
    "characters/Pat.md": person("{purse: 60}"),
    "characters/Marta.md": person("{sells: '6 [[Loaf]]', buys: '2 [[Egg]]', purse: 9, faction: '[[Guild]]'}"),
    "items/Loaf.md": item("{price: 10}", count=1),
    "items/Egg.md": item("{price: 10}", "Pat", count=5),
    "items/Guild.md": item("{rivals: '[[Thieves]]', likes: '[[Egg]]'}"),
    "items/Thieves.md": item(),
}


async def test_prices_follow_the_stock_and_the_shelf_is_filled_at_dawn(village):
    stage = await village("shops", SHOP)
    await stage.play("""
        > wares
        - Loaf, 10 Coins (6 in stock)
        - Wanted: Egg, for 7 Coins
        > buy 3 loaves
        You buy 3 Loaves for 33 Coins.
        > value loaf
        Marta asks 13 Coins.
        > buy 4 loaves
        ! Marta has only 3 Loaves.
        > buy three loaves from marta
        ! That comes to 45 Coins, and you have 27.
        = actor has 3 [[Loaf]] and [[Marta]].takings is 33
        > sell 2 eggs
        You sell 2 Eggs for 12 Coins.
        > sell loaf
        ! Nobody here buys that.
        > wait until 7 am
        > wares
        - Loaf, 10 Coins (6 in stock)
    """)


async def test_buying_and_selling_back_never_pays(village):
    both = "{sells: '4 [[Loaf]]', buys: '4 [[Loaf]]', purse: 99, faction: '[[Guild]]', markup: -40}"
    friend = {
        "characters/Marta.md": person(both),
        "characters/Pat.md": person("{purse: 60, '[[Guild]]': 100}"),
    }
    stage = await village("shops", SHOP | friend)
    await stage.play("> buy 4 loaves\n> sell 4 loaves\n= count([[Coin]], actor) is below 60")


async def test_a_stall_is_its_keepers_and_takes_the_worlds_own_coin(village):
    stall = item(
        "{sells: '2 [[Loaf]]', keeper: '[[Pat]]', restock: never}", "Square", container="lidless", fixed=True
    )
    files = {
        "items/Stall.md": stall,
        "items/Penny.md": item(count=1),
        "characters/Marta.md": person("{purse: 30}"),
    }
    stage = await village("shops", SHOP | files | world("{coin: '[[Penny]]'}"))
    await stage.play("""
        > take 1 loaf
        > put loaf in stall
        Marta> take loaf
        ! That is for sale. Type `buy Loaf`.
        Marta> buy loaf
        You buy 1 Loaf for 10 Pennies.
        > wait until 7 am
        > money
        You have 70 Pennies.
        = count([[Loaf]], [[Stall]]) is 1
    """)


async def test_wages_come_from_the_employer_who_gets_the_work(village):
    mill = item("{wage: 4, employer: '[[Marta]]', produces: '2 [[Loaf]]', shifts: 2}", "Square")
    stage = await village("money", SHOP | {"items/Quern.md": mill})
    await stage.play("""
        > work
        You put in a shift, and are paid 4 Coins.
        > work at quern
        = [[Marta]] has 4 [[Loaf]]
        > work
        ! There is no more work to be had there until morning.
        > wait until 7 am
        > work
        ! Marta has no money to pay you with.
    """)


async def test_standing_opens_doors_and_moves_prices(village):
    insult = '- When someone types "sneer": Now lower standing with [[Guild]] by 500'
    hall = "---\nexits: {south: Square}\nprops: {friends_of: '[[Guild]]'}\n---\n"
    stage = await village(
        "factions shops", SHOP | {"rooms/Mill.md": hall} | world("{gift_standing: 25}", insult)
    )
    await stage.play("""
        > north
        ! Only friends of the Guild may go in.
        > give 2 eggs to marta
        Your standing with the Guild rises to 50 (trusted).
        > standing
        Thieves: disliked (-25)
        > value loaf
        Marta asks 9 Coins.
        > north
        > south
        > sneer
        falls to -100 (hated)
        > buy loaf
        ! Marta will not deal with the likes of you.
    """)


async def test_quests_are_each_characters_own(village):
    ring = '- When someone types "ring": Now finish [[Bells]]\n'
    ring += '- When actor.[[Eggs]] becomes "done": Now note "Fed."'
    files = {
        "characters/Marta.md": person("{quests: '[[Eggs]], [[Bells]]', faction: '[[Guild]]'}"),
        "characters/Sam.md": person("{}"),
        "items/Eggs.md": item("{wants: '5 [[Egg]]', reward: '2 [[Loaf]]', standing: 10, xp: 20}"),
        "items/Bells.md": item("{after: '[[Eggs]]'}"),
    }
    stage = await village("quests factions", SHOP | files | world("{}", ring))
    await stage.play("""
        > quests
        Eggs, from Marta. A thing. It pays 2 Loaves.
        ~ Bells
        > accept bells
        ! That is not on offer yet.
        > accept
        New quest: Eggs.
        > drop 1 egg
        > give eggs to marta
        ! That takes 5 Eggs, and you have 4.
        > journal
        - Egg: 4 of 5
        > finish eggs
        ! That takes 5 Eggs, and you have 4.
        > take egg
        > give eggs to marta
        You receive 2 Loaves.
        = actor.[[Guild]] is 35 and [[Marta]] has 5 [[Egg]]
        > accept eggs
        ! That is over and done with.
        > accept bells
        > finish bells
        ! That is not done yet.
        > ring
        > journal
        Bells (done)
        Noted: Fed.
        Sam> journal
        Your journal is empty.
    """)


async def test_things_are_gathered_made_and_looted(village):
    files = {
        "items/Bush.md": item("{yields: '3 [[Berry]]', harvests: 2}", "Square", fixed=True),
        "items/Berry.md": item(count=1),
        "items/Jam.md": item(
            "{made_from: '2 [[Berry]]', made_at: '[[Mill]]', batch: 2}", count=1, aliases="[preserve]"
        ),
        "items/Wine.md": item("{made_from: '[[Berry]]', secret_recipe: true}", aliases="[preserve]"),
        "items/Chest.md": item(
            "{loot: '2d1+1 [[Berry]], 0% [[Wine]], 100% [[Jam]]'}", "Mill", container="closed"
        ),
    }
    stage = await village("crafting loot", files)
    await stage.play("""
        > pick berries
        > gather
        > gather
        ! no more to be had
        > recipes
        Jam: 2 Berries, with Mill.
        ~ Wine
        > make jam
        ! For that you need Mill.
        > north
        > make 4 jam
        ! That takes 8 Berries, and you have 6.
        > make 3 preserves
        You make 6 Jams.
        > make wine
        ! You do not know how
        > open chest
        > close chest
        > open chest
        = count([[Berry]], [[Chest]]) is 3 and count([[Jam]], [[Chest]]) is 1 and [[Chest]] has no [[Wine]]
    """)


async def test_a_fight_is_won_and_a_fight_is_lost(village):
    files = {
        "characters/Pat.md": person("{might: 1, hp: 6}"),
        "rooms/Mill.md": "---\nexits: {south: Square}\nprops: {guarded_by: '[[Rat]]'}\n---\n",
        "items/Rat.md": item("{hp: 7, damage: 2, xp: 60, loot: '[[Tonic]]'}", "Square"),
        "items/Ogre.md": item("{hp: 50, damage: 9, armour: 30, hostile: true}", "Mill"),
        "items/Club.md": item("{damage: 3}", "Square"),
        "items/Tonic.md": item("{heals: 5}"),
    }
    own_words = "- To tell of a hit on {foe} for {points}: Tell: Thwack, {points}!"
    stage = await village("fight loot", files | world("{dice: 10}", own_words))
    await stage.play("""
        > north
        ! The Rat bars the way.
        > take club
        You wield the Club.
        > attack rat
        (might: 11 against 10, a success)
        Thwack, 4!
        You have 4 hp of 6.
        > health
        ~ Rat
        > rest
        ! You cannot rest with the Rat here.
        > hit rat
        The Rat is beaten.
        You reach level 3.
        > drink tonic
        You have 12 hp of 12.
        > train wits
        > sheet
        - wits +1
        > north
        You have 3 hp of 12.
        > attack ogre
        You swing at the Ogre, and miss.
        = lost
    """)


async def test_a_skill_opens_what_luck_alone_does_not(village):
    files = {
        "characters/Pat.md": person("{agility: 2}"),
        "characters/Sam.md": person("{might: 2}"),
        "rooms/Mill.md": "---\nexits: {south: Square}\nprops: {difficulty: 12}\n---\n",
        "items/Safe.md": item("{difficulty: 12}", "Square", container="locked"),
    }
    stage = await village("skills", files | world("{dice: 10}"))
    await stage.play("""
        > force safe
        The lock holds.
        Sam> force safe
        The lock gives.
        Sam> north
        ! (agility: 10 against 12)
        > north
    """)


async def test_seasons_turn_and_bring_their_own_weather(village):
    square = "---\nexits: {north: Mill}\nprops: {outdoors: true}\n---\nA square."
    stage = await village(
        "weather", {"rooms/Square.md": square} | world("{season: autumn, season_days: 2, weather: fog}")
    )
    await stage.play("> look\nFog has taken the edges off everything.")
    seen = {}
    for _ in range(64):
        stage.runtime.keeper.pass_time(3 * 3600)
        props = stage.world.root.props
        seen.setdefault(props["season"], set()).add(props["weather"])
    assert list(seen) == ["autumn", "winter", "spring", "summer"]
    assert "snow" in seen["winter"] and "snow" not in seen["summer"]
    assert "It begins to snow." in stage.heard()


async def test_a_late_mark_takes_effect_and_a_renamed_faction_keeps_its_friends(village):
    stage = await village("factions shops", SHOP)
    await stage.play(f"""
        > give 2 eggs to marta
        > @newplayer Sam
        > @set Sam purse -> 5
        > wait
        Sam> money
        You have 5 Coins.
        > @rename #{stage["Guild"].id} -> Bakers
        > @save
        > standing
        Bakers: liked (10)
    """)
