"""Reading and splicing front matter: a change reads back as it was made, and nothing else changes."""

from random import Random
from zlib import crc32

from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.markdown.codec import Reading
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.links import Links, Target
from miniworld.storage.markdown.unread import unread_in
from miniworld.storage.markdown.yaml.edit import same

SEEDS = [
    text.encode()
    for text in (
        '---\nid: 3 # mine\naliases: [a, b]\nexits:\n  south: "[[Hall]]"\n'
        "  up: {to: [[Hall]], locked: yes}\n---\nA.",
        "---\r\nlocation: #1\r\nprops:\r\n  a: &x 1\r\n  b: *x\r\n"
        "  c: |\r\n    text\r\nl:\r\n- a\r\n- b: 1\r\n---\r\n",
        "---\nlocation：“[[Hall]]”\naliases:\n  – 灯，港\n"
        "exits:\n  n:[hall](<Hall.md#a>)\nsettings: {menu: off}\n---\n",
    )
]
WORDS = [
    word.encode() for word in ("\n", "\n  ", ": ", "- ", "[[", "]]", " #", "&a ", "*a", "? ", "<<: ", "|\n")
]
WORDS += [word.encode() for word in ("：", "“", "”", "\xa0", "– ", "](", "\ufeff", "\x85", "\u2028", "---\n")]
VALUES = [
    5,
    -0.5,
    True,
    "no",
    "a: b",
    "“so”",
    "[[A, b]]",
    "[a](b)",
    "x\ny",
    "注意：小心",
    "#3",
    "a\xa0",
    [],
    {},
]
VALUES += [["a", "b，c"], {"to": "[[Hall]]", "k：": [1]}, "– a", "３"]
LINKS = Links()
LINKS.add(1, Target("rooms/Hall.md", "room", "Hall"))


def changed(data, chance):
    data = dict(data)
    key = chance.choice([*data, "id", "props", "new key"])
    old = data.get(key)
    if chance.random() < 0.25:
        data.pop(key, None)
    elif isinstance(old, dict) and chance.random() < 0.7:
        data[key] = changed(old, chance)
    elif isinstance(old, list) and chance.random() < 0.7:
        data[key] = [*old[chance.randrange(2) :], chance.choice(VALUES)]
    else:
        data[key] = chance.choice(VALUES)
    return data


def check(data):
    try:
        document = Document(data)
    except Unreadable:
        Document.salvage(data).sections()
        return
    for type in ("room", "character", "world"):
        Reading(document, "rooms/A.md", LINKS).fields(type, 1)
        unread_in(document, "rooms/A.md", type, LINKS)
    assert document.edited(document.data).text.rstrip() == document.text.rstrip()
    chance = Random(crc32(data))
    for _ in range(3):
        wanted = changed(document.data, chance)
        edited = document.edited(wanted)
        assert same(edited.data, wanted), (edited.text, wanted)
        assert edited.body == document.body, edited.text
        document = edited
