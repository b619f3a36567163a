"""One markdown file, split so that any part can be replaced and the rest stays byte for byte."""

from __future__ import annotations

import codecs
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from frontmatter.default_handlers import YAMLHandler

from miniworld.decoding import decoded
from miniworld.storage.disk.faults import MAX_HEADINGS, MAX_LINE_LENGTH, MAX_LINES, MAX_LINKS, Unreadable
from miniworld.storage.markdown import prose
from miniworld.storage.markdown.titles import UNDERLINE, field_title, is_gm
from miniworld.storage.markdown.yaml.edit import edit_yaml, line_of
from miniworld.storage.markdown.yaml.read import read_yaml
from miniworld.storage.markdown.yaml.slips import without_slips
from miniworld.world.text import clean

_MARKS = {codecs.BOM_UTF8: "utf_8", codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"}
_SPLITTER = YAMLHandler(fm_boundary=re.compile(r"^-{3,}[^\S\n]*(?:\n|\Z)", re.MULTILINE))
_OPENING = re.compile(r"\s*^-{3,}[^\S\n]*\n", re.MULTILINE)
_OPENED_TWICE = re.compile(r"---\r?\n(---\r?\n)(?=[a-z_]+:\s(?:.*\S\r?\n){1,200}?---)")
_KEY_LINE = re.compile(r"^[\w\"' -]+:", re.MULTILINE)
_CONFLICT = re.compile(r"^<{7}(?: .*)?\r?$", re.MULTILINE)
_THEIR_SIDE = re.compile(r"^<{7}.*\n|^(?:\|{7}|={7})[\s\S]*?(?:^>{7}.*\n?|\Z)", re.MULTILINE)
_HEADING = re.compile(r"^ {0,3}#{1,6}[ \t]", re.MULTILINE)
_SALVAGED_LINES, _SALVAGED_FRONT = 2_000, 50_000


def decode(data: bytes) -> tuple[str, str]:
    """The text and its encoding. Lines end in LF or CRLF."""
    found = decoded(data)
    if found is None:
        raise Unreadable("This is not text in an encoding that Miniworld reads.", "Save it as UTF-8.")
    return found


class Document:
    """`data` is the front matter, its scalars still text; `yaml_read.plain` reads numbers and flags."""

    __slots__ = ("_closing", "_opening", "_parts", "body", "data", "encoding", "front", "raw", "repeated")

    def __init__(self, raw: bytes = b"") -> None:
        self.raw = raw
        text, self.encoding = decode(raw)
        _refuse_damage(text)
        self._opening, self.front, self._closing, self.body = _split(text)
        self._parts: list[prose.Section] = []
        self.data: dict[str, Any] = {}
        self.repeated: Sequence[tuple[str, int]] = ()
        if self.front:
            self.data, self.repeated = read_yaml(without_slips(self.front), self._opening.count("\n") + 1)

    @classmethod
    def salvage(cls, raw: bytes) -> Document:
        """As much of a broken file as can be read. It is for playing on and must never be saved."""
        document = cls()
        try:
            text = decode(raw)[0].replace("\0", "")
        except Unreadable:
            return document
        if _CONFLICT.search(text):
            text = _THEIR_SIDE.sub("", text)
        try:
            _, front, _, body = _split(text)
        except Unreadable:
            front, _, body = text.strip().lstrip("-").replace("\r", "").partition("\n\n")
        document.body = "\n".join(body[:MAX_LINE_LENGTH].split("\n")[:_SALVAGED_LINES])
        for entry in re.split(r"\n(?=[^\s#-])", without_slips(front[:_SALVAGED_FRONT].expandtabs(2)))[:200]:
            with suppress(Unreadable):
                document.data.update(read_yaml(entry)[0])
        return document

    @property
    def text(self) -> str:
        return self._opening + self.front + self._closing + self.body

    @property
    def newline(self) -> str:
        return "\r\n" if self.text.partition("\n")[0].endswith("\r") else "\n"

    @property
    def parts(self) -> list[prose.Section]:
        """Where each section stands in the body, the public part first."""
        self._parts = self._parts or prose.sections(self.body)
        return self._parts

    def line_of(self, *path: str | int) -> int:
        """The line of a key, or of a key or list position within it."""
        return self._opening.count("\n") + 1 + line_of(without_slips(self.front), path) if self.front else 1

    def line_at(self, position: int) -> int:
        """The line of a position in the body."""
        return (
            (self._opening + self.front + self._closing).count("\n") + self.body.count("\n", 0, position) + 1
        )

    def source_lines(self, heading: str) -> list[int]:
        """The line of the file that each line of `source` came from."""
        numbered = (
            (number, clean(line).strip())
            for part in self.parts
            if part.title is not None and _alike(part.title, heading)
            for number, line in enumerate(
                self.body[part.start : part.end].split("\n"), self.line_at(part.start)
            )
        )
        found = [1]
        for wanted in map(str.strip, self.source(heading).split("\n")):
            found.append(next((number for number, line in numbered if line == wanted), found[-1]))
        return found[1:]

    def sections(self) -> dict[str | None, str]:
        """Display text by heading, with the public part under None. GM sections are left out."""
        found: dict[str | None, str] = {}
        spellings: dict[str, str] = {}
        for title, _, start, end, _ in self.parts:
            markdown = self.body[start:end]
            if title is None:
                found[None] = prose.display(prose.split_title(markdown)[1])
            elif not is_gm(title):
                key = spellings.setdefault(_folded(title), title)
                found[key] = "\n\n".join(filter(None, [found.get(key), prose.display(markdown)]))
        return found

    def source(self, heading: str) -> str:
        """The markdown under a heading as it was typed, less any GM part."""
        parts = (p for p in self.parts if p.title is not None and _alike(p.title, heading))
        typed = (prose.without_gm(clean(self.body[p.start : p.end]), []).rstrip().lstrip("\n") for p in parts)
        return "\n".join(filter(None, typed))

    def edited(self, data: dict[str, Any] | None = None, body: str | None = None) -> Document:
        """A copy with this front matter and this body, in the file's own encoding and line ends."""
        newline = self.newline
        opening, front, closing = self._opening, self.front, self._closing
        body = self.body if body is None else body
        if data is not None and (data or opening):
            readable = without_slips(front)
            spliced, _ = edit_yaml(readable, self.data, data, newline)
            if spliced != readable:
                # A doubled opening is known by the lines after it, which may no longer show it.
                front, opening = spliced, "" if opening.count("---") == 2 else opening
            opening, closing = opening or "---" + newline, closing or "---" + newline
        if body and closing and not closing.endswith("\n"):
            closing += newline
        if not front and (_OPENED_TWICE.match(opening + closing + body) or "\n-" in opening.lstrip()):
            # Without this, the body would be taken for the front matter, or a `---` for the body.
            opening, front = "---" + newline, newline
        text = opening + front + closing + body
        mark = next((mark for mark in _MARKS if self.raw.startswith(mark)), b"")
        with suppress(UnicodeError):
            raw = mark + text.encode(_MARKS.get(mark, self.encoding))
            if decode(raw)[0] == text:
                return Document(raw)
        return Document(text.encode(errors="replace"))

    def body_with(self, texts: Mapping[str | None, str], verbatim: Collection[str] = ()) -> str:
        """The body with new text under these headings; None is the public part.

        It is display text, but for the `verbatim` headings, where it is markdown.
        """
        body = self.body
        for title, text in texts.items():
            body = _with_section(body, title, text, self.newline, title in verbatim)
        return body


def _folded(title: str) -> str:
    return field_title(title) or title.rstrip(": ").casefold()


def _alike(one: str, other: str) -> bool:
    return _folded(one) == _folded(other)


def section_named(sections: Mapping[str | None, str], heading: str) -> str | None:
    return next((title for title in sections if title is not None and _alike(title, heading)), None)


def _with_section(body: str, title: str | None, text: str, newline: str, verbatim: bool) -> str:
    parts = prose.sections(body)
    matches = parts[:1] if title is None else [p for p in parts[1:] if _alike(p.title or "", title)]
    if not matches:
        if not text:
            return body
        if body.strip("\r\n"):
            body = prose.close_hidden(body if body.endswith("\n") else body + newline)
            body += "" if body.endswith(newline * 2) else newline
        # Under `# GM`, a heading of a lower level would be hidden with it.
        level = (
            "#" if is_gm(parts[-1].title) and body[parts[-1].heading_start :].lstrip()[:2] != "##" else "##"
        )
        return body + f"{level} {title}\n{text if verbatim else prose.escape(text)}\n".replace("\n", newline)
    for part in reversed(matches):
        head, old = (
            prose.split_title(body[: part.end]) if title is None else ("", body[part.start : part.end])
        )
        wanted = text if part is matches[0] else ""
        if verbatim:
            new = prose.replace_source(old, wanted, newline)
        else:
            new = prose.rewrite(old, wanted, newline, labels=part.form is not prose.Form.HASHES)
        before, after = body[: part.start] + head, body[part.end :]
        if title is not None and not new.strip():
            before, new = body[: part.heading_start], ""
        if new and before and not before.endswith("\n"):
            before += newline
        if new and after and not old.strip():
            new += newline
        body = _joined(before + new, after)
    return body


def _joined(before: str, after: str) -> str:
    """Keep the heading that `after` begins with a heading: at the top of a file, `# Past` is a mere title."""
    if not after or any(part.heading_start == len(before) for part in prose.sections(before + after)[1:]):
        return before + after
    if re.match(r" *#\s", after):
        return before + "#" + after.lstrip(" ")
    return before + "## " + re.sub(rf"(?m)\A(.*\n){UNDERLINE}\n?", r"\1", after)


def _split(text: str) -> tuple[str, str, str, str]:
    opening = _OPENING.match(text)
    if not opening:
        return "", "", "", text
    # YAML that was pasted with a `---` of its own opens twice.
    doubled = _OPENED_TWICE.match(text)
    opening = doubled or opening
    try:
        front, body = _SPLITTER.split(text[doubled.start(1) :] if doubled else text)
    except ValueError:
        if not _KEY_LINE.match(text, opening.end()):
            return "", "", "", text
        line = opening[0].count("\n")
        raise Unreadable("The front matter is never closed.", "End it with a line of `---`.", line) from None
    if not re.search(r"(?m):|^[A-Za-z_]+ ?：", front) and re.search(r"(?m)^[^#\s]", front):
        # Prose between two rules.
        return "", "", "", text
    return opening[0], front, text[opening.end() + len(front) : len(text) - len(body)], body


def _refuse_damage(text: str) -> None:
    if "<<<<<<<" in text and (marker := _CONFLICT.search(text)):
        line = text.count("\n", 0, marker.start()) + 1
        raise Unreadable("Git conflict markers.", "Keep one side and delete the marker lines.", line)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise Unreadable("This is not a text file.", "Save it as UTF-8.", line)
    if len(text) > MAX_HEADINGS:
        _refuse_excess(text)


def _refuse_excess(text: str) -> None:
    if text.count("\n") > MAX_LINES:
        raise Unreadable(f"The file has more than {MAX_LINES:,} lines.", "Split it.", MAX_LINES + 1)
    if text.count("[[") + text.count("](") > MAX_LINKS:
        raise Unreadable(f"The file has more than {MAX_LINKS:,} links.", "Split it.")
    if len(_HEADING.findall(text)) > MAX_HEADINGS:
        raise Unreadable(f"The file has more than {MAX_HEADINGS:,} headings.", "Split it.")
    if len(text) > MAX_LINE_LENGTH:
        for line, content in enumerate(text.split("\n"), 1):
            if len(content) > MAX_LINE_LENGTH:
                raise Unreadable(f"A line is longer than {MAX_LINE_LENGTH:,} characters.", "Break it.", line)
