"""Headings and prose: new text reads back as it was given, and no other section changes or comes to light.

An input is a file's body, then a form feed, then the new text.
"""

from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.links import Links
from miniworld.storage.markdown.prose import display, escape
from miniworld.storage.markdown.titles import field_title
from miniworld.storage.markdown.unread import unread_in
from miniworld.world.text import clean

SEEDS = [
    text.encode()
    for text in (
        "# Tom\nA [[Cook|cook]]. %%spy%%\n\n## Profile\nOld.\n### GM\nLies.\n## Goals\n- Flee\n\fNew.\nMore.",
        "A cook.\n\n**Profile:** old\n\nGoals\n-----\n- Flee\n\n> [!gm] lies\n\fSecret: none\n---",
        "A [cook](<a b.md>).\n# Past\nSpy.\n# GM\n```dataview\nLIST\n```\n\f",
    )
]
WORDS = [word.encode() for word in ("\n", "\n\n", "# ", "## ", "**", "Profile", "GM", "Goals", "Secret", ":")]
WORDS += [
    word.encode() for word in ("\n===\n", "\n---\n", "%%", "<!--", "-->", "\\", "&#32;", "[[", "]]", "＃")
]
FRONT = "---\nid: 1\n---\n"


def shown(document):
    sections = document.sections().items()
    return {title and (field_title(title) or title): text for title, text in sections if text}


def check(data):
    body, _, text = data.decode(errors="ignore").partition("\f")
    body, text = clean(body), clean(text)
    assert display(escape(text)) == text
    try:
        document = Document((FRONT + body).encode())
    except Unreadable:
        return
    unread_in(document, "characters/A.md", "character", Links())
    assert len(document.source_lines("Rules")) == document.source("Rules").count("\n") + 1
    for title in (None, "Profile"):
        expected = {key: value for key, value in (shown(document) | {title: text}).items() if value}
        edited = document.edited(body=document.body_with({title: text}))
        assert shown(edited) == expected, (document.body, title, text, edited.body)
