"""TextManager: message templates, prompts and lore, reloaded when their files change."""

import difflib
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from miniworld.bundled import bundled
from miniworld.storage.disk.faults import Fault
from miniworld.storage.disk.files import stem_of
from miniworld.storage.markdown import prose
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.yaml.edit import inline
from miniworld.storage.markdown.yaml.read import plain
from miniworld.typography import BULLETS
from miniworld.world.fields import key_spelling
from miniworld.world.lore import KEYS, LORE
from miniworld.world.text import clean, listing, placeholders

_BULLET = rf"[^\S\n]*(?:[-+{BULLETS}]|\*(?!\*)|\d{{1,3}}[.)])[^\S\n]*"
_KEY = r"[*_`]{0,3}([^\W_][\w-]*+(?:\.[\w-]*[^\W_])+)[*_`]{0,3}[^\S\n]*[:：](?:\*\*|__)?[^\S\n]*(.*)"
_MESSAGE = re.compile(rf"^{_BULLET}{_KEY}", re.MULTILINE)
_LIST_ITEM = re.compile(rf"{_BULLET}[*_`]*\w")
_COMMENT = re.compile(prose.COMMENT)
_LIKE_A_PLACEHOLDER = re.compile(r"[{｛]\s*(\w+)\s*[}｝]")
_HOW_TO_WORD = "Write a list item such as `- say.actor: You say it.`"
_EVERY_MESSAGE_HAS = {"actor", "target"}
# These do their work in the editor.
_OBSIDIAN_KEYS = ("tags", "cssclasses")


def _lore_faults(path: str, document: Document, text: str) -> Iterator[Fault]:
    """Name whatever in a lore note has no effect."""
    seen = set()
    for typed, raw in document.data.items():
        key, value = key_spelling(typed), plain(raw)
        if value is None or key in _OBSIDIAN_KEYS:
            continue
        if key not in KEYS:
            close = difflib.get_close_matches(key, KEYS, 1)
            cause = f"`{typed[:60]}` means nothing on a lore note and is ignored."
            remedy = f"Did you mean `{close[0]}`?" if close else f"It takes {listing(KEYS)}."
        elif KEYS[key].read(value) is None:
            cause = f"`{typed}: {inline(raw)[:60]}` means nothing to Miniworld and is ignored."
            remedy = f"It takes {KEYS[key].takes}."
        elif key in seen:
            cause, remedy = f"`{key}` is given twice.", "The later one counts."
        else:
            seen.add(key)
            continue
        yield Fault(path, document.line_of(typed), cause, remedy, True)
    for key, line in document.repeated:
        yield Fault(path, line, f"`{key}` is given twice.", "The later one counts.", True)
    if document.data and not text:
        yield Fault(path, 1, "This lore note has no text to know.", "Write it below the front matter.", True)


class TextManager:
    """Holds the texts that ship with Miniworld, and reads a vault's own, which go before them.

    MarkdownVault watches the files and has them read here, so an edit is journalled like any other.
    """

    def __init__(self) -> None:
        self.defaults: dict[str, str] = {}
        for path in sorted(bundled("text").glob("*.md")):
            for key, text in _MESSAGE.findall(path.read_text("utf-8")):
                self.defaults[f"text:{key}"] = text.rstrip()
        for path in sorted(bundled("prompts").glob("*.md")):
            self.defaults[f"prompt:{path.stem}"] = path.read_text("utf-8").strip()

    def read(self, path: str, document: Document, faults: list[Fault]) -> dict[str, Any]:
        """Reads a file under text/, prompts/ or lore/ as fields of the world itself."""
        folder, _, name = path[:-3].partition("/")
        first_line = document.text.count("\n") - document.body.count("\n") + 1
        if folder.lower() == "lore":
            keys = {
                key_spelling(key): value for key, value in plain(document.data).items() if value is not None
            }
            text = prose.display(prose.split_title(document.body)[1])
            faults += islice(_lore_faults(path, document, text), 20)
            return {LORE + clean(name): keys | {"text": text}}
        if folder.lower() == "prompts":
            key = f"prompt:{stem_of(path).lower()}"
            text = clean(_COMMENT.sub("", prose.without_gm(document.body, []))).strip()
            faults += self._check(key, text, path, first_line)
            return {key: text}
        return self._messages(path, document, first_line, faults)

    def _messages(
        self, path: str, document: Document, first_line: int, faults: list[Fault]
    ) -> dict[str, str]:
        def warn(line: int, cause: str, remedy: str) -> None:
            faults.append(Fault(path, line, cause, remedy, True))

        for key in document.data:
            if f"text:{key.lower()}" in self.defaults:
                warn(document.line_of(key), "A message is not read from the front matter.", _HOW_TO_WORD)
        body = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), clean(document.body))
        fields: dict[str, str] = {}
        follows_message = False
        for line, text in enumerate(body.split("\n"), first_line):
            match, has_room = _MESSAGE.match(text), len(faults) < 20
            if match:
                key = f"text:{match[1].lower()}"
                if key in fields and has_room:
                    warn(line, f"`{match[1]}` is given twice.", "The later one counts.")
                fields[key] = match[2].rstrip()
                faults += self._check(key, fields[key], path, line) if has_room else []
            elif has_room and (_LIST_ITEM.match(text) or self._names_message(text)):
                warn(line, "This line rewords no message.", _HOW_TO_WORD)
            elif has_room and follows_message and text[:1].isspace() and text.strip():
                warn(line, "This line is not part of the message above.", "Keep a message on one line.")
            follows_message = bool(match)
        return fields

    def _names_message(self, line: str) -> bool:
        first = re.match(r"\W*([\w.-]*\w)[*_`]*\s*[:：=|]", line[:200])
        return bool(first and f"text:{first[1].lower()}" in self.defaults)

    def _check(self, key: str, text: str, path: str, line: int) -> list[Fault]:
        kind, _, name = key.partition(":")
        # A message may be given a wording for its target or onlookers that it does not have by default.
        family = re.sub(r"\.(actor|target|others)$", ".", key)
        kin = [
            other for other in self.defaults if other == key or (family != key and other.startswith(family))
        ]
        if not kin:
            names = [other.partition(":")[2] for other in self.defaults if other.startswith(kind)]
            close = difflib.get_close_matches(name, names, 1)
            remedy = f"Did you mean `{close[0]}`?" if close else "It is not used."
            what = "message" if kind == "text" else kind
            return [Fault(path, line, f"There is no {what} called `{name}`.", remedy, True)]
        known = {word for other in kin for word in placeholders(self.defaults[other])}
        known |= _EVERY_MESSAGE_HAS if kind == "text" else set()
        remedy = f"It may use {listing(f'{{{word}}}' for word in sorted(known)) or 'no placeholder'}."
        unknown = sorted(
            {each[0] for each in _LIKE_A_PLACEHOLDER.finditer(text)} - {f"{{{w}}}" for w in known}
        )
        return [Fault(path, line, f"{typed} may be shown as typed.", remedy, True) for typed in unknown[:20]]
