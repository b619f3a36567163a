"""The ways to write a link, and what each points at."""

import re
from urllib.parse import unquote

from miniworld.typography import unquoted

#: The target, then `#anchor`, then `|label`, whose bar has a backslash inside a table.
WIKILINK = re.compile(r"\[\[([^\[\]|#\n]*?)(#[^\[\]|\n]*?)?(\\?\|[^\[\]\n]*)?\]\]")
_UNSPACED = r"(?:(?!\]\()[^()\s<]|\([^()\s]*+\))++"
# Markdown wants `%20` for a space, but few people type that.
_SPACED = r"(?:(?!\]\()[^()\n<#]|\([^()\n]*+\)){1,300}?\.[mM][dD](?:#[^()\n\"]{0,200}+)?"
_ADDRESS = rf"<[^<>\n]*+>|{_UNSPACED}|{_SPACED}"
_TITLE = r"""(?: ++(?:"[^"\n]*+"|'[^'\n]*+'))?"""
#: What follows the label of a markdown link.
DESTINATION = rf"\((?:{_ADDRESS}){_TITLE}\)"
MARKDOWN_LINK = re.compile(rf"\[(?P<label>[^\[\]\n]*+)\]\((?P<address>{_ADDRESS}){_TITLE}\)")
#: The line that gives `[label][name]` its address.
DEFINITION = re.compile(
    rf"^ {{0,3}}\[[^\[\]^\n]++\]: ++(?P<address>{_ADDRESS})(?={_TITLE}[ \t\r]*$)", re.MULTILINE
)
_WIDE_BRACKETS = re.compile(r"[【［]{2}(.*)[】］]{2}")
_OBSIDIAN_ADDRESS = re.compile(r"obsidian://.*[?&]file=([^&]*).*")


def file_of(address: str) -> str:
    """Give the path in a markdown link's address, less any anchor."""
    address = address[1:-1] if address.startswith("<") else address
    if opened := _OBSIDIAN_ADDRESS.fullmatch(address):
        address = opened[1]
    return unquote(address.partition("#")[0] or address).replace("\\", "/")


def target_of(link: str) -> str:
    """Give the name, path or `#id` that a link of any form points at. A bare name points at itself."""
    link = link.strip()
    if (inner := unquoted(link).strip()).startswith(("[", "![")):
        link = inner
    if link.startswith("!["):
        link = link[1:]
    if not link.isascii() and (wide := _WIDE_BRACKETS.fullmatch(link)):
        link = f"[[{wide[1]}]]"
    if link.startswith("[[") and link.endswith("]]"):
        link = link[2:-2].replace("\\|", "|").partition("|")[0].strip()
        link = link.partition("#")[0].strip() or link
    elif markdown := MARKDOWN_LINK.fullmatch(link):
        link = file_of(markdown["address"])
    return link[:-3] if link[-3:].lower() == ".md" else link


def is_link(text: str) -> bool:
    return bool(WIKILINK.fullmatch(text) or MARKDOWN_LINK.fullmatch(text))


def label_of(link: str) -> str:
    """Give the words that a link shows."""
    markdown = MARKDOWN_LINK.fullmatch(link)
    label = markdown["label"] if markdown else link[2:-2].partition("|")[2]
    return label.strip() or target_of(link).rpartition("/")[2].strip()
