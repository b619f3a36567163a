"""A day's account as a markdown note, with wikilinks, drawings, and each sentence's events in a footnote."""

import re
import zlib
from collections.abc import Callable, Iterator

from miniworld.chronicle.forms.plain import hours_of, sources_of
from miniworld.chronicle.shapes import Account, Person, Sentence
from miniworld.errors import UserError
from miniworld.storage.catalog import Catalog
from miniworld.storage.disk.faults import Unreadable

FOLDER = "chronicle"
_HEAD = "---\ndate: {day}\nchronicle: {mark:08x}\n---\n"
# Whatever Obsidian or CommonMark could take for markup, a tag, a comment or a query.
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~=$%^&]|^[-+]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")
_MOST_COPIES = 100

#: Gives the wikilink to an object, if it has one.
Link = Callable[[int], str | None]


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _linked(sentence: Sentence, link: Link, seen: set[int]) -> str:
    """Link the first mention of each object in a story."""
    words = []
    for part in sentence["parts"]:
        target = link(part["id"]) if "id" in part and part["id"] not in seen else None
        if target and target.startswith("[[") and not _MARKUP.search(part["text"]):
            seen.add(part["id"])
            address = target[2:-2]
            article, found, rest = part["text"].partition(address)
            words.append(f"{article}{target}{rest}" if found else f"[[{address}|{part['text']}]]")
        else:
            words.append(_plain(part["text"]))
    return "".join(words)


def _node(person: Person) -> str:
    name = re.sub(r"[^\w .'-]", lambda mark: f"#{ord(mark[0])};", person["name"])
    return f'p{person["id"]}["{name}"]'


def _drawings(account: Account) -> Iterator[str]:
    if account["regards"]:
        arrows = []
        for each in account["regards"]:
            arrow = "-->" if each["regard"] > 0 else "-.->"
            arrows.append(f'  {_node(each["who"])} {arrow}|"{each["regard"]:+}"| {_node(each["whom"])}')
        yield "## Who likes whom"
        yield "From -10 to +10, when this was written. A dotted arrow is a dislike."
        yield "\n".join(["```mermaid", "flowchart LR", *arrows, "```"])
    yield from ["## Who told whom"] if account["rumours"] else []
    for rumour in account["rumours"]:
        above: dict[int, Person] = {}
        rows = []
        for hearer in rumour["path"]:
            above[hearer["depth"]] = hearer
            if hearer["depth"]:
                rows.append(
                    f'  {_node(above[hearer["depth"] - 1])} -->|"{hearer["at"][11:16]}"| {_node(hearer)}'
                )
        yield f"“{_plain(rumour['words'])}”"
        yield "\n".join(["```mermaid", "flowchart LR", *rows, "```"])


def as_markdown(account: Account, link: Link) -> str:
    blocks = [f"# {account['title']}", _plain(account["remark"])]
    footnotes: list[str] = []

    def cite(sentence: Sentence) -> str:
        mark = f"[^{len(footnotes) + 1}]"
        footnotes.append(f"{mark}: " + "<br>".join(map(_plain, sources_of(sentence))))
        return mark

    for story in account["stories"]:
        seen: set[int] = set()
        blocks.append(f"## {_plain(story['title']['text'])}")
        hours = f"*{hours_of(story, dated=False)}*{cite(story['title'])}"
        blocks.append(
            " ".join([hours, *(_linked(each, link, seen) + cite(each) for each in story["sentences"])])
        )
    return "\n\n".join(filter(None, [*blocks, *_drawings(account), "\n".join(footnotes)])) + "\n"


def _sealed(day: str, body: bytes) -> bytes:
    return _HEAD.format(day=day, mark=zlib.crc32(body)).encode() + body


def _is_untouched(day: str, raw: bytes) -> bool:
    """Tell whether a note is as it was written, though git or an editor may have changed its line ends."""
    raw = raw.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n")
    return raw == _sealed(day, raw[len(_sealed(day, b"")) :])


def write_note(catalog: Catalog, account: Account, markdown: str) -> tuple[str, str]:
    """Write the day's note, and give its path, with that of an edited one which was left alone.

    It may raise `OSError`.
    """
    folder, day = catalog.folder, account["span"]
    home = catalog.spelt(FOLDER)
    paths = [f"{home}/{day}{f' ({copy})' * (copy > 1)}.md" for copy in range(1, _MOST_COPIES + 1)]
    if catalog.layout.type_by_path(paths[0]):
        raise UserError(
            f"`types` in world.md makes the files in {home}/ part of the world, so none is written."
        )
    try:
        for path in paths:
            raw = folder.content(path)
            if not folder.exists(path) or (raw and _is_untouched(day, raw)):
                folder.write(path, _sealed(day, markdown.encode(errors="replace")))
                return path, paths[0] if path != paths[0] else ""
    except Unreadable as error:
        raise UserError(f"No note was written. {error.cause}") from None
    raise UserError(f"No note was written: {home}/ has {_MOST_COPIES} edited ones for {day}.")
