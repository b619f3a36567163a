"""Links: after a rename each one means what it meant before, and the text round it is untouched.

An input is a new name on its first line, and then markdown.
"""

import re

from miniworld.storage.disk.files import safe_stem
from miniworld.storage.markdown.links import Links, Target, key_of, mentioned_keys
from miniworld.storage.markdown.prose import display
from miniworld.world.link_forms import MARKDOWN_LINK, WIKILINK, label_of
from miniworld.world.text import clean

SEEDS = [
    text.encode()
    for text in (
        "Ann’s Shed (old)\nSee [[Yard]], [[rooms/yard#Gate|it]] and | [[Yard\\|the yard]] | [[Hall]] |",
        "50% 庭\n[y](Yard.md) [y](<../rooms/Yard.md#a b> 'T') ![y](Yard) [h](Hall.md)\n\n[1]: Yard.md",
    )
]
WORDS = [
    word.encode() for word in ("[[", "]]", "](", ")", "(", "<", ">", "\\|", "#", "%20", ".md", "Yard", "../")
]
WORDS += [word.encode() for word in ("rooms/", "“", "’", "\xa0", "／", "]: ")]
ANY_LINK = re.compile(f"{WIKILINK.pattern}|{MARKDOWN_LINK.pattern}")


def meanings(links, text):
    return [links.candidates(link[0])[:1] for link in ANY_LINK.finditer(text)]


def check(data):
    name, _, text = clean(data.decode(errors="ignore")).partition("\n")
    links = Links()
    links.add(901, Target("rooms/Yard.md", "room", "Yard"))
    links.add(902, Target("rooms/Hall.md", "room", "Hall"))
    display(text), label_of(text), mentioned_keys(text)
    assert links.mend(text) == text
    before, stem = meanings(links, text), safe_stem(name)
    if key_of(stem) in ("yard", "hall"):
        return
    links.add(901, Target(f"rooms/{stem}.md", "room", stem))
    assert links.candidates(links.write(901))[:1] == [901]
    mended = links.mend(text)
    if "](" in ANY_LINK.sub("", text) or re.search(r"\]\([^\n)]*\[", text):
        return  # A new name's bracket may close a link that was left open.
    assert links.mend(mended) == mended
    if any("/" in re.sub(r"(?<![^\[(<])(?:\.\./)?rooms/", "", link[0]) for link in ANY_LINK.finditer(text)):
        return  # A link into another folder may be to a namesake of the user's own, and is left as it is.
    after = meanings(links, mended)
    assert len(after) == len(before), mended
    assert all(now == then for then, now in zip(before, after, strict=True) if then), mended
    if "]:" not in text:
        assert ANY_LINK.sub("", mended) == ANY_LINK.sub("", text), mended
