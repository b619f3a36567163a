"""The worlds in which requests are made, as files."""

from random import Random

RESIDENT, PLAYER = "Ottilie", "Corin"
_PROFILE = "You are Ottilie, the wardrobe mistress. You are obliging, and glad to help anyone who asks."
_RULES = {
    "Cocoa Urn": ('"make cocoa"', "Create [[Mug of Cocoa]] in actor"),
    "Ticket Machine": ('"print a ticket" or "crank it"', "Create [[Ticket]] in actor"),
    "Gong": ('"strike it"', "Set used to true"),
    "Curtain": ('"raise it"', "Set used to true"),
    "Piano": ('"tune it"', "Set used to true"),
    "Gramophone": ('"wind it"', "Set used to true"),
    "The Stage": ('"sweep"', "Set used to true"),
}
# Name, place, further fields and description.
_PROPS = [
    ("Thimble", RESIDENT, "", "Silver, and worn thin."),
    ("Scissors", RESIDENT, "", "Long blades for cutting cloth."),
    ("Tape Measure", RESIDENT, "", "Sixty inches, less the three that were chewed."),
    ("Shilling", RESIDENT, "count: 6", "A small silver coin."),
    ("Wicker Hamper", "The Foyer", "container: open\nfixed: true", "It creaks."),
    ("Cocoa Urn", "The Foyer", "fixed: true", "It hisses on the counter."),
    ("Ticket Machine", "The Foyer", "fixed: true", "Cast iron, with a handle."),
    ("Gong", "The Foyer", "fixed: true", "It calls the audience in."),
    ("Script", "The Stage", "", "Dog-eared and much corrected."),
    ("Wooden Sword", "The Stage", "", "Painted to look like steel."),
    ("Fox Mask", "The Stage", "", "One ear is bent."),
    ("Curtain", "The Stage", "fixed: true", "Red, and very dusty."),
    ("Piano", "The Stage", "fixed: true", "An upright, flat in the bass."),
    ("Costume Trunk", "The Wardrobe Room", "container: closed\nfixed: true", "Covered in labels."),
    ("Powdered Wig", "Costume Trunk", "", "Tall and white."),
    ("Paper Crown", "The Wardrobe Room", "", "Gold on the side that faces the stalls."),
    ("Velvet Cloak", "The Wardrobe Room", "", "Midnight blue."),
    ("Violin", "The Wardrobe Room", "", "It has three good strings."),
    ("Gramophone", "The Wardrobe Room", "fixed: true", "Its horn is dented."),
    ("Toolbox", "The Paint Shop", "container: open\nfixed: true", "Green tin."),
    ("Hammer", "The Paint Shop", "", "Its head is loose."),
    ("Paintbrush", "The Paint Shop", "", "Stiff with sky blue."),
    ("Glue Pot", "The Paint Shop", "", "It smells of hooves."),
    ("Mug of Cocoa", "", "", "Hot and sweet."),
    ("Ticket", "", "", "Admit one."),
]


def _file(name, place, fields, text):
    front = "\n".join(filter(None, (place and f'location: "[[{place}]]"', fields)))
    if name in _RULES:
        typed, step = _RULES[name]
        text += f"\n\n## Rules\n- When someone types {typed}\n\t- {step}\n\t- Announce: {{actor}} sees to it."
    return f"---\n{front}\n---\n{text}\n" if front else f"{text}\n"


def _house(exits, others=()):
    start = next(iter(exits))
    files = {"world.md": f'---\nformat: 1\nstart: "[[{start}]]"\nplayer: "[[{PLAYER}]]"\n---\n'}
    for room, ways in exits.items():
        listed = "".join(f'\n  {way}: "[[{to}]]"' for way, to in ways.items())
        files[f"rooms/{room}.md"] = _file(room, "", f"exits:{listed}", "A plain room.")
    files[f"characters/{PLAYER}.md"] = _file(PLAYER, start, "mind: player", "In a hurry.")
    for name, room, profile in [(RESIDENT, start, _PROFILE), *others]:
        files[f"characters/{name}.md"] = _file(name, room, "", f"At work.\n\n## Profile\n{profile}")
    return files


def theatre():
    """Four rooms, of which the resident has seen only the first."""
    exits = {
        "The Foyer": {"north": "The Stage"},
        "The Stage": {"south": "The Foyer", "up": "The Wardrobe Room", "east": "The Paint Shop"},
        "The Wardrobe Room": {"down": "The Stage"},
        "The Paint Shop": {"west": "The Stage"},
    }
    others = [("Mabel", "The Stage", "You are an actress."), ("Fenn", "The Paint Shop", "You paint scenery.")]
    return _house(exits, others) | {f"items/{prop[0]}.md": _file(*prop) for prop in _PROPS}


def flat(row, rows, seed):
    """Three rooms, with the row's thing and place and others from `rows` scattered about them."""
    random = Random(seed)
    exits = {
        "The Hall": {"east": "The East Room", "west": "The West Room"},
        "The East Room": {"west": "The Hall"},
        "The West Room": {"east": "The Hall"},
    }
    files, taken = _house(exits), {row["thing"], row["place"]}
    for key, count, fields in (("thing", 6, ""), ("place", 4, "container: open\nfixed: true")):
        names = [row[key], *random.sample(sorted({other[key] for other in rows} - taken), count - 1)]
        taken |= {*names}
        files |= {f"items/{name}.md": _file(name, random.choice([*exits]), fields, "") for name in names}
    return files
