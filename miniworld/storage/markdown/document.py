"""One markdown file, split so that any part can be replaced and the rest stays byte for byte."""

from __future__ import annotations

import codecs
import locale
import os
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Any

from charset_normalizer import from_bytes
from frontmatter.default_handlers import YAMLHandler

from miniworld.storage.disk.faults import MAX_LINE_LENGTH, Unreadable
from miniworld.storage.markdown import prose
from miniworld.storage.markdown.yaml.edit import edit_yaml, line_of
from miniworld.storage.markdown.yaml.read import read_yaml
from miniworld.world.text import clean

# Notepad's "ANSI" is the machine's own code page. Elsewhere, such a file most likely came from the West.
_ANSI = locale.getencoding() if os.name == "nt" else "cp1252"
_MARKS = {codecs.BOM_UTF8: "utf_8", codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"}
_LONE_RETURN = re.compile(r"\r(?!\n)")
_SPLITTER = YAMLHandler(fm_boundary=re.compile(r"^-{3,}[ \t]*\r?(?:\n|\Z)", re.MULTILINE))
_OPENING = re.compile(r"\s*^-{3,}[ \t]*\r?\n", re.MULTILINE)
_KEY_LINE = re.compile(r"^[\w\"' -]+:", re.MULTILINE)
_CONFLICT = re.compile(r"^<{7}(?: .*)?\r?$", re.MULTILINE)
_THEIR_SIDE = re.compile(r"^<{7}.*\n|^(?:\|{7}|={7})[\s\S]*?(?:^>{7}.*\n?|\Z)", re.MULTILINE)


def decode(data: bytes) -> tuple[str, str]:
    """The text and its encoding. Lines end in LF or CRLF."""
    # The sample is one character, so the first encoding that fits is taken and odd text is never "corrected".
    match = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=["utf_8", "utf_16", _ANSI],
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise Unreadable("This is not text in an encoding that Miniworld reads.", "Save it as UTF-8.")
    return _LONE_RETURN.sub("\n", str(match)), match.encoding


class Document:
    """`data` is the front matter, its scalars still text; `yaml_read.plain` reads numbers and flags."""

    __slots__ = ("_closing", "_opening", "body", "data", "encoding", "front", "raw", "repeated")

    def __init__(self, raw: bytes = b"") -> None:
        self.raw = raw
        text, self.encoding = decode(raw)
        _refuse_damage(text)
        self._opening, self.front, self._closing, self.body = _split(text)
        self.data: dict[str, Any] = {}
        self.repeated: Sequence[tuple[str, int]] = ()
        if self.front:
            self.data, self.repeated = read_yaml(self.front, self._opening.count("\n") + 1)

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
        document.body = body[:MAX_LINE_LENGTH]
        for entry in re.split(r"\n(?=[^\s#-])", front[:MAX_LINE_LENGTH].expandtabs(2))[:200]:
            with suppress(Unreadable):
                document.data.update(read_yaml(entry)[0])
        return document

    @property
    def text(self) -> str:
        return self._opening + self.front + self._closing + self.body

    @property
    def newline(self) -> str:
        return "\r\n" if self.text.partition("\n")[0].endswith("\r") else "\n"

    def line_of(self, *path: str | int) -> int:
        """The line of a key, or of a key or list position within it."""
        return self._opening.count("\n") + 1 + line_of(self.front, path) if self.front else 1

    def sections(self) -> dict[str | None, str]:
        """Display text by heading, with the public part under None. GM sections are left out."""
        if "#" not in self.body:
            return {None: prose.display(self.body)}
        found: dict[str | None, str] = {}
        spellings: dict[str, str] = {}
        for title, _, start, end in prose.sections(self.body):
            markdown = self.body[start:end]
            if title is None:
                found[None] = prose.display(prose.split_title(markdown)[1])
            elif not prose.is_secret(title):
                key = spellings.setdefault(_folded(title), title)
                found[key] = "\n\n".join(filter(None, [found.get(key), prose.display(markdown)]))
        return found

    def source(self, heading: str) -> str:
        """The markdown under a heading as it was typed, less any GM part."""
        parts = (p for p in prose.sections(self.body) if p.title is not None and _alike(p.title, heading))
        typed = (prose.without_gm(clean(self.body[p.start : p.end]), []).rstrip().lstrip("\n") for p in parts)
        return "\n".join(filter(None, typed))

    def edited(self, data: dict[str, Any] | None = None, body: str | None = None) -> Document:
        """A copy with this front matter and this body, in the file's own encoding and line ends."""
        newline = self.newline
        opening, front, closing = self._opening, self.front, self._closing
        body = self.body if body is None else body
        if data is not None and (data or opening):
            front, _ = edit_yaml(front, self.data, data, newline)
            opening, closing = opening or "---" + newline, closing or "---" + newline
        if body and closing and not closing.endswith("\n"):
            closing += newline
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
    return title.rstrip(": ").casefold()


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
        if body.strip():
            body = prose.close_hidden(body if body.endswith("\n") else body + newline)
            body += "" if body.endswith(newline * 2) else newline
        return body + f"## {title}\n{text if verbatim else prose.escape(text)}\n".replace("\n", newline)
    for part in reversed(matches):
        head, old = (
            prose.split_title(body[: part.end]) if title is None else ("", body[part.start : part.end])
        )
        new = (prose.replace_source if verbatim else prose.rewrite)(
            old, text if part is matches[0] else "", newline
        )
        before, after = body[: part.start] + head, body[part.end :]
        if title is not None and not new.strip():
            before, new = body[: part.heading_start], ""
        if new and before and not before.endswith("\n"):
            before += newline
        if new and after and not old.strip():
            new += newline
        body = before + new + after
    return body


def _split(text: str) -> tuple[str, str, str, str]:
    opening = _OPENING.match(text)
    if not opening:
        return "", "", "", text
    try:
        front, body = _SPLITTER.split(text)
    except ValueError:
        if not _KEY_LINE.match(text, opening.end()):
            return "", "", "", text
        line = opening[0].count("\n")
        raise Unreadable("The front matter is never closed.", "End it with a line of `---`.", line) from None
    if ":" not in front and re.search(r"(?m)^[^#\s]", front):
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
    if len(text) > MAX_LINE_LENGTH:
        for line, content in enumerate(text.split("\n"), 1):
            if len(content) > MAX_LINE_LENGTH:
                raise Unreadable(f"A line is longer than {MAX_LINE_LENGTH:,} characters.", "Break it.", line)
