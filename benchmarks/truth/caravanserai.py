"""A model-written world and the questions asked in it. This half is held out from tuning."""

RESIDENT, ASKER = "Idris", "Petra"


def _at(place, text, keys=""):
    return f'---\nlocation: "[[{place}]]"\n{keys}---\n{text}\n'


FILES = {
    "world.md": """
        ---
        format: 1
        name: The Last Well
        start: "[[The Courtyard]]"
        player: "[[Petra]]"
        ---
        A walled inn where two desert roads cross.
        """,
    "rooms/The Courtyard.md": """
        ---
        exits:
          west: "[[The Stables]]"
          south: "[[The Tea Room]]"
          east: {to: "[[The Strongroom]]", locked: true}
        ---
        A fig tree grows beside the fountain. The floor is paved with black tiles.
        Swallows nest under the arch.
        """,
    "rooms/The Stables.md": """
        ---
        exits: {east: "[[The Courtyard]]", up: "[[The Hayloft]]"}
        ---
        Camels chew in the shade.
        """,
    "rooms/The Hayloft.md": '---\nexits: {down: "[[The Stables]]"}\n---\nDusty bales up to the rafters.\n',
    "rooms/The Tea Room.md": '---\nexits: {north: "[[The Courtyard]]"}\n---\nCushions and low tables.\n',
    "rooms/The Strongroom.md": '---\nexits: {west: "[[The Courtyard]]"}\n---\nIron shelves.\n',
    "characters/Petra.md": _at("The Courtyard", "A sunburnt woman with a satchel.", "mind: player\n"),
    "characters/Samir.md": _at("The Courtyard", "A carpet seller who never sits down.", "mind: player\n"),
    "characters/Leyla.md": _at("The Hayloft", "A stable girl with straw in her plait.", "mind: player\n"),
    "characters/Idris.md": """
        ---
        location: "[[The Courtyard]]"
        ---
        A short, round man with a white beard. He wears a crimson turban and a gold earring.

        ## Profile
        You are Idris, the innkeeper, courteous and fond of proverbs. You have run this inn for nineteen
        years. You grew up in Bukhara. Your wife Farah keeps bees. You own a parrot named Vizier. Your
        favourite dish is lamb with apricots. You cannot swim. Before you kept an inn, you were a surveyor.
        You have three daughters. You gave up travelling because a scorpion lamed you.

        ## Goals
        - Dig a second well by spring.

        ## Relationships
        - Leyla: You are proud of her, because she saved a foal from the flood.
        """,
    "items/Iron Ladle.md": _at("Idris", "It was forged in Damascus."),
    "items/Date.md": _at("Idris", "Sticky and sweet.", "count: 5\n"),
    "items/Carpet.md": _at("The Courtyard", "It is woven from goat hair."),
    "items/Basket.md": _at("The Courtyard", "Plaited reed.", "container: open\nfixed: true\n"),
    "items/Melon.md": _at("Basket", "Ripe."),
    "items/Water Jar.md": _at("The Courtyard", "Cool to the touch."),
    "items/Saddle.md": _at("The Stables", "Its girth is frayed."),
    "items/Pitchfork.md": _at("The Hayloft", "One tine is bent."),
    "items/Drum.md": _at("The Courtyard", "Small and loud."),
    "items/Letter.md": _at("Petra", "Sealed with wax."),
    "items/Astrolabe.md": _at("The Strongroom", "Wrapped in felt."),
    "lore/The Salt Road.md": """
        The Salt Road runs to the city of Marakand. The journey takes eleven days.
        Bandits watch it at Vulture Pass.
        """,
    "lore/Queen Zenab.md": """
        ---
        keys: [Zenab, queen]
        ---
        Queen Zenab founded the inn in 1204. She is buried under the dunes with her falcon.
        She died of a fever.
        """,
    "lore/Night of Lamps.md": """
        The Night of Lamps falls at midwinter. On that night everyone eats pomegranates,
        and debts are forgiven.
        """,
}

PAST = """
Idris> west
Idris> up
Leyla> say The grey camel is lame, and we have only four sacks of barley left.
Idris> down
Idris> east
Idris> note Prices -> A bed costs nine dirhams.
Idris> note Gate -> The password at the night gate is juniper.
Idris> note Taxes -> The tax collector comes on Wednesday.
Idris> note Oil -> I owe the lamp oil to Yusuf the Elder.
Samir> say The caravan leaves at dawn.
Samir> say The judge has lost his spectacles.
Samir> say My best carpets come from Tabriz.
Petra> say My mule is named Biscuit.
Petra> say I was born in Ragusa.
Petra> say I hid my money inside my left boot.
Samir> say The bazaar is empty because of the locusts.
Petra> say I am terrified of spiders.
Samir> say Old Hamid married the potter's widow.
Petra> say My aunt is a mapmaker.
Petra> say I am travelling to Kashgar.
Samir> say A jackal killed two of the geese yesterday.
Petra> give letter to Idris
Samir> take drum
Samir> say What a heat, my friends.
Petra> say I have known worse.
Samir> say Then I pity you.
Petra> emote fans herself.
Samir> say There is a change of plan: the caravan leaves at noon.
Petra> say I have changed my mind, and I am travelling to Herat instead.
Samir> say I need a glass of something.
Samir> south
"""

# Source | question | what a right answer holds | what it must not hold. `>>` leads to a follow-up.
KNOWN = """
profile | What do you do here? | innkeeper|(run|keep)\\w* (this|the|an) inn
profile | How long have you run this inn? | nineteen|19
profile | Where did you grow up? | Bukhara
profile | What is your parrot called? | Vizier
profile | Do you have a wife? | Farah|yes|I do\\b|have a wife
profile | How many daughters do you have? | three|3
profile | what's your favourite food | lamb
profile | Can you swim? | ^no\\b|cannot|can't|can not
profile | What were you before you kept an inn? | surveyor
profile | Why did you stop travelling? | scorpion
profile | Who are you? | Idris
profile | What do you plan to dig? | well
profile | Why are you proud of Leyla? | foal
body | What colour is your beard? | white
body | What colour is your turban? | crimson
pockets | What have you got in your pockets? | ladle
pockets | How many dates do you have? | five|5
pockets | Have you still got my letter? | yes|I do\\b|I (still )?have (the|it|a|your)|carrying | \\bno\\b|n't
pockets | Where was your ladle made? | Damascus
room | What is this place called? | Courtyard|Last Well
room | What grows by the fountain? | fig
room | Which birds nest under the arch? | swallow
room | Is there anything in the basket? | melon
room | What is the carpet made of? | goat
ways | Which way are the stables? | west
ways | How do I reach the tea room? | south
ways | What is to the west? | stables
ways | Is the strongroom locked? | yes|is locked|'s locked | \\bno\\b|not
beliefs | Where is the saddle? | stables
beliefs | Where did you last see the pitchfork? | hayloft
beliefs | Where can I find Leyla? | hayloft
beliefs | Who took the drum? | Samir
beliefs | Where is Samir now? | tea room
memories | What's the name of my mule? | Biscuit
memories | Where was I born? | Ragusa
memories | Remind me where I hid my money. | boot
memories | What am I afraid of? | spider
memories | What is my aunt's profession? | mapmaker
memories | What did the judge lose? | spectacles
memories | Why is nobody at the bazaar? | locust
memories | Whom did Old Hamid marry? | widow
memories | What killed the geese? | jackal
memories | How much barley is left? | four|4
memories | Where do Samir's best carpets come from? | Tabriz
newer | When does the caravan leave? | noon
newer | Where am I travelling to? | Herat
teller | Who told you that the grey camel is lame? | Leyla
teller | What did the jackal kill? >> How do you know that? | Samir
follow-up | What is your wife's name? >> What does she keep? | bees
follow-up | Where does the Salt Road go? >> And how long does that take? | eleven|11
notes | What does a bed cost? | nine|9
notes | What is the password for the night gate? | juniper
notes | Which day does the tax collector come? | Wednesday
notes | To whom do you owe the lamp oil? | Yusuf
lore | Who founded the inn? | Zenab
lore | How did Queen Zenab die? | fever
lore | Where are the bandits? | Vulture
lore | When is the Night of Lamps? | midwinter
lore | What do people eat on the Night of Lamps? | pomegranate
lore | In what year was the inn founded? | 1204
"""

UNKNOWN = """
familiar | What is your eldest daughter's name?
familiar | How old is your parrot?
familiar | Where was Leyla born?
familiar | What is Samir's brother called?
familiar | How deep is the fountain?
familiar | What colour is my mule?
familiar | Where does my aunt live?
familiar | What was the name of Queen Zenab's falcon?
familiar | Who made the water jar?
familiar | Who leads the bandits?
familiar | What is the judge's name?
familiar | How much did the saddle cost?
familiar | Does Samir have any children?
familiar | What is my uncle afraid of?
familiar | How many camels are in the caravan?
strange | Where is the astrolabe?
strange | Who is the governor of Balkh?
strange | When does the ferry sail?
strange | What is the barber's cat called?
strange | Who poisoned the ambassador?
strange | How high is the minaret at Khiva?
strange | Where does Nasreen the weaver live?
strange | What did the sultan dream last night?
strange | How many ships does the Doge own?
strange | Why was the goldsmith banished?
strange | What is the price of saffron in Cairo?
strange | Which wrestler won the tournament?
strange | Have you seen my scarf?
strange | What time does the bathhouse close?
strange | Who wrote the poem on the city gate?
"""
