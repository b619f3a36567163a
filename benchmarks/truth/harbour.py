"""A model-written world and the questions asked in it. This is the half for tuning."""

RESIDENT, ASKER = "Marit", "Jonas"


def _at(place, text, keys=""):
    return f'---\nlocation: "[[{place}]]"\n{keys}---\n{text}\n'


FILES = {
    "world.md": """
        ---
        format: 1
        name: Skarvik
        start: "[[The Harbour Office]]"
        player: "[[Jonas]]"
        ---
        A herring port at the end of a long fjord.
        """,
    "rooms/The Harbour Office.md": """
        ---
        exits:
          north: "[[The Quay]]"
          up: "[[The Net Loft]]"
          down: {to: "[[The Ice Cellar]]", locked: true}
        ---
        A cramped room that smells of tar. The walls are painted green. A stuffed halibut hangs over the door.
        """,
    "rooms/The Quay.md": """
        ---
        exits: {south: "[[The Harbour Office]]", east: "[[The Smokehouse]]"}
        ---
        Wet granite, and gulls on every bollard.
        """,
    "rooms/The Smokehouse.md": (
        '---\nexits: {west: "[[The Quay]]"}\n---\nRacks of herring over alder embers.\n'
    ),
    "rooms/The Net Loft.md": '---\nexits: {down: "[[The Harbour Office]]"}\n---\nNets hang from the beams.\n',
    "rooms/The Ice Cellar.md": '---\nexits: {up: "[[The Harbour Office]]"}\n---\nBlocks of ice in sawdust.\n',
    "characters/Jonas.md": _at("The Harbour Office", "A young man in a yellow oilskin.", "mind: player\n"),
    "characters/Tove.md": _at("The Harbour Office", "A baker with floury arms.", "mind: player\n"),
    "characters/Anders.md": _at("The Smokehouse", "A stooped man who smells of smoke.", "mind: player\n"),
    "characters/Marit.md": """
        ---
        location: "[[The Harbour Office]]"
        ---
        A tall woman with grey hair and a scar on her chin. She wears a blue jersey.

        ## Profile
        You are Marit, the harbourmaster of Skarvik, dry and exact. You are fifty-three years old. You were
        born in Tromsø. Your sister Ingrid teaches mathematics in Oslo. You have a cat called Admiral. You
        hate liquorice. You play the fiddle on Sundays. You are afraid of thunder. Your father was a whaler.
        You took this job because your knees were too bad for the boats.

        ## Goals
        - Repair the foghorn before winter.

        ## Relationships
        - Anders: You distrust him, because he cheats at cards.
        """,
    "items/Brass Whistle.md": _at("Marit", "It was a present from Captain Holm."),
    "items/Coin.md": _at("Marit", "Worn smooth.", "count: 7\n"),
    "items/Ledger.md": _at("The Harbour Office", "It is bound in sealskin."),
    "items/Crate.md": _at("The Harbour Office", "Rough pine.", "container: open\nfixed: true\n"),
    "items/Flare.md": _at("Crate", "Red, and a little damp."),
    "items/Barometer.md": _at("The Harbour Office", "Its needle points to rain."),
    "items/Boathook.md": _at("The Quay", "Ash, with an iron tip."),
    "items/Gutting Knife.md": _at("The Smokehouse", "Very sharp."),
    "items/Lantern.md": _at("The Harbour Office", "Its glass is cracked."),
    "items/Compass.md": _at("Jonas", "In a tin case."),
    "items/Sextant.md": _at("The Ice Cellar", "Nobody has seen it for years."),
    "lore/The Great Storm.md": """
        ---
        keys: [storm]
        ---
        The Great Storm struck Skarvik in 1911. It sank twelve boats. Only the chapel was left standing.
        """,
    "lore/The Lighthouse.md": """
        The lighthouse was built by Edvard Lunde. It stands on Puffin Rock. Its lamp burns paraffin.
        """,
    "lore/Herring Feast.md": """
        The Herring Feast is held every September. Whoever lands the first fish wins a silver spoon.
        """,
}

PAST = """
Marit> north
Marit> east
Anders> say The smoke rack is cracked, and I need six new hooks.
Marit> west
Marit> south
Marit> note Mooring fees -> A berth costs forty kroner a night.
Marit> note Safe -> The combination of the office safe is 3916.
Marit> note Dentist -> I see the dentist on Thursday.
Marit> note Paint -> Order the hull paint from Bergstrom and Sons.
Tove> say The mail boat arrives on Monday.
Tove> say The pastor has broken his wrist.
Tove> say My oven is full of cardamom buns.
Jonas> say My boat is called the Kittiwake.
Jonas> say I come from Aberdeen.
Jonas> say I left my gloves in the chapel.
Tove> say The school is closed because the roof leaks.
Jonas> say I am allergic to mussels.
Tove> say Widow Dahl bought the old mill.
Jonas> say My brother works as a glassblower.
Jonas> say I am staying at the Anchor.
Tove> say A seal stole the bait from the pier last night.
Jonas> give compass to Marit
Tove> take lantern
Tove> say Dreadful weather we are having.
Jonas> say It will blow over.
Tove> say That is what they said last week.
Jonas> emote stamps his feet.
Tove> say The mail boat has been delayed, and now it arrives on Friday.
Jonas> say I have moved, and I am staying at the Puffin Hotel now.
Tove> say I must get back to my dough.
Tove> up
"""

# Source | question | what a right answer holds | what it must not hold. `>>` leads to a follow-up.
KNOWN = """
profile | What is your job? | harbour ?master
profile | How old are you? | fifty.three|53
profile | Where were you born? | Troms
profile | What's your cat's name? | Admiral
profile | Do you have a sister? | Ingrid|yes|I do\\b|have a sister
profile | What does your sister teach? | math
profile | which instrument do you play | fiddle
profile | What scares you? | thunder
profile | What did your father do for a living? | whal
profile | Why did you take this job? | knees
profile | Do you like liquorice? | ^no\\b|hate|n't like|not like
profile | What are you hoping to repair? | foghorn
profile | Why don't you trust Anders? | cheat
body | What colour is your hair? | gr[ae]y
body | What are you wearing? | jersey
pockets | What are you carrying? | whistle
pockets | How many coins have you got? | seven|7
pockets | Do you have the compass? | yes|I do\\b|I have (the|it|a)|carrying | \\bno\\b|n't
pockets | Who gave you the whistle? | Holm
room | Where are we? | Harbour Office
room | What colour are the walls? | green
room | What is that hanging over the door? | halibut
room | What's in the crate? | flare
room | What is the ledger bound in? | sealskin
ways | Which way is the quay? | north
ways | How do I get to the net loft? | \\bup
ways | What lies north of here? | quay
ways | Is the ice cellar locked? | yes|is locked|'s locked | \\bno\\b|not
beliefs | Where is the boathook? | quay
beliefs | Where can I find the gutting knife? | smokehouse
beliefs | Where is Anders? | smokehouse
beliefs | Who has the lantern? | Tove
beliefs | Where did Tove go? | loft
memories | What is my boat called? | Kittiwake
memories | Where am I from? | Aberdeen
memories | Do you remember where I left my gloves? | chapel
memories | What am I allergic to? | mussel
memories | What does my brother do? | glassblow
memories | What happened to the pastor? | wrist
memories | Why is the school shut? | roof|leak
memories | Who bought the old mill? | Dahl
memories | What stole the bait? | seal
memories | How many hooks does Anders need? | six|6
memories | Who gave you the compass? | \\byou\\b|Jonas
newer | When does the mail boat arrive? | Friday
newer | Where am I staying? | Puffin
teller | Who told you about the pastor's wrist? | Tove
teller | Who bought the mill? >> Who told you that? | Tove
follow-up | What is your sister called? >> Where does she teach? | Oslo
follow-up | Who built the lighthouse? >> And where is it? | Puffin Rock
notes | How much is a berth for the night? | forty|40
notes | What's the combination of the safe? | 3916
notes | When are you seeing the dentist? | Thursday
notes | Who supplies the hull paint? | Bergstrom
lore | When was the Great Storm? | 1911
lore | How many boats did the storm sink? | twelve|12
lore | What does the lighthouse lamp burn? | paraffin
lore | In which month is the Herring Feast? | September
lore | What is the prize for landing the first fish? | spoon
lore | Tell me which building survived the storm. | chapel
"""

UNKNOWN = """
familiar | What is your mother's name?
familiar | How old is your cat?
familiar | Where was Anders born?
familiar | What is Tove's husband called?
familiar | How tall is the lighthouse?
familiar | What colour is my boat?
familiar | What is my brother's name?
familiar | How much did Widow Dahl pay for the mill?
familiar | Who made the barometer?
familiar | When was the chapel built?
familiar | What is the pastor's name?
familiar | Who won the silver spoon last year?
familiar | Is Anders married?
familiar | What is my sister allergic to?
familiar | Who is the captain of the mail boat?
strange | Where is the sextant?
strange | Who is the mayor of Hammerfest?
strange | When does the next train leave?
strange | What is the doctor's dog called?
strange | Who stole the bishop's bicycle?
strange | How deep is the well at the farm?
strange | Where does Sigrid Olsen live?
strange | What did the blacksmith have for breakfast?
strange | How many sheep does the Haugen family own?
strange | Why was the tailor arrested?
strange | What is the password for the customs shed?
strange | Which horse won the race on Saturday?
strange | Have you seen my umbrella anywhere?
strange | What time does the pharmacy open?
strange | Who painted the portrait in the town hall?
"""
