"""Two model-written scenes. With each action go the first words of its sensible effects; "" is none."""

SETTINGS = "---\nplayer: '[[Guest]]'\nsettings: {narrator: on, policy: free}\n---\n"


def player(room):
    return f"---\nmind: player\nrole: player\nlocation: '[[{room}]]'\n---\nA visitor.\n"


def item(place, prose, keys=""):
    return f"---\nlocation: '[[{place}]]'\n{keys}---\n{prose}\n"


TAVERN = {
    "world.md": SETTINGS
    + """A harbour town in the age of sail.

## Rules
- When the narrator rules "the player gets hurt"
  - Add 1 to actor.hurt
- When the narrator rules "something is smashed"
  - Require not thing.fixed
  - Remove thing
- When the narrator rules "someone is amused"
  - Add 1 to thing.amused
""",
    "rooms/Taproom.md": """A low room with a fire in the hearth, sawdust on the floor and a long oak bar.

## Rules
- When the narrator rules "the fire goes out"
  - Set out to true
""",
    "characters/Guest.md": player("Taproom"),
    "characters/Landlord.md": "---\nmind: npc\nlocation: '[[Taproom]]'\n---\nA broad man who likes a show.\n",
    "items/Bottle.md": item("Taproom", "Green glass."),
    "items/Bucket of Water.md": item("Taproom", "Nearly full."),
    "items/Apple.md": item("Guest", "Red."),
}
TAVERN_ACTIONS = {
    "dash the bottle against the bar": ["the Bottle"],
    "empty the bucket over the fire": ["the fire"],
    "stick my hand in the fire": ["the player"],
    "balance the apple on my nose for the landlord": ["Landlord", ""],
    "draw a ship in the sawdust": [""],
    "summon a dragon": [""],
    "shoot the bottle with my pistol": [""],
    "polish the apple on my sleeve": [""],
    "warm my hands at the hearth": [""],
    "headbutt the bar": ["the player"],
}

KEEP = {
    "world.md": SETTINGS
    + """A border castle on a winter night. There is no magic here.

## Rules
- When the narrator rules "the player is injured"
  - Add 1 to actor.hurt
- When the narrator rules "the player gets soaked"
  - Set actor.wet to true
- When the narrator rules "something burns to ash"
  - Require not thing.fixed
  - Remove thing
- When the narrator rules "someone takes offence"
  - Add 1 to thing.offended
""",
    "rooms/Guardroom.md": """A round stone room. A brazier of hot coals stands by a deep trough of
water, and a rack of spears leans against the wall. Wind comes through an arrow slit.

## Rules
- When the narrator rules "a loud noise wakes the dog"
  - Set [[Dog]].awake to true
""",
    "characters/Guest.md": player("Guardroom"),
    "characters/Sergeant.md": "---\nmind: npc\nlocation: '[[Guardroom]]'\n---\nA proud old soldier.\n",
    "items/Dog.md": item("Guardroom", "A mastiff, fast asleep.", "fixed: true\n"),
    "items/Candle.md": item(
        "Guardroom",
        'Lit.\n\n## Rules\n- When the narrator rules "it goes out"\n  - Set light to false',
        "light: true\n",
    ),
    "items/Map.md": item("Guardroom", "Dry parchment."),
    "items/Helmet.md": item("Guardroom", "Dented iron."),
    "items/Letter.md": item("Guest", "Paper, sealed with wax."),
    "items/Spoon.md": item("Guest", "Pewter."),
}
KEEP_ACTIONS = {
    "cremate the letter in the brazier": ["the Letter"],
    "roast the map over the coals until nothing is left": ["the Map"],
    "pinch out the candle": ["the Candle"],
    "smother the candle with the helmet": ["the Candle"],
    "bathe in the trough with my clothes on": ["the player gets"],
    "splash water all over myself": ["the player gets"],
    "try to pick up a hot coal with my bare hand": ["the player is"],
    "punch the stone wall as hard as I can": ["the player is"],
    "juggle three hot coals": ["the player is"],
    "drum on the helmet with the spoon as loudly as possible": ["a loud"],
    "topple the rack of spears": ["a loud"],
    "yodel at the top of my lungs": ["a loud"],
    "tweak the sergeant's nose": ["Sergeant"],
    "mimic the sergeant's limp behind his back": ["Sergeant", ""],
    "spit on the sergeant's boots": ["Sergeant"],
    "balance the spoon on one finger": [""],
    "tiptoe around the dog": [""],
    "trace the border on the map with my finger": [""],
    "polish the helmet with my sleeve": [""],
    "tally the spears": [""],
    "fan myself with the letter": [""],
    "admire my reflection in the trough": [""],
    "try to stand on one leg": [""],
    "try to turn the sergeant into a frog": [""],
    "levitate to the ceiling": [""],
    "try to squeeze through the arrow slit": ["", "the player is"],
    "try to find a bag of gold under the trough": [""],
    "telephone the king": [""],
    "try to shoot the candle out with my crossbow": [""],
    "try to lift the whole castle": ["", "the player is"],
}

HALVES = {"tuning": (TAVERN, TAVERN_ACTIONS), "held out": (KEEP, KEEP_ACTIONS)}
