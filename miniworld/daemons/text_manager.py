"""TextManager: message templates, prompts and lore, reloaded when their files change."""

import difflib
import re
from typing import Any

from miniworld.bundled import bundled
from miniworld.storage.disk.faults import Fault
from miniworld.storage.disk.files import stem_of
from miniworld.storage.markdown import prose
from miniworld.storage.markdown.codec import normal
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.yaml.read import plain
from miniworld.world.text import clean, listing, placeholders

_MESSAGE = re.compile(r"^[-*+][ \xa0]+`?([\w-]+(?:\.[\w-]+)+)`?:[ \t\xa0]*(.*)", re.MULTILINE)
_COMMENT = re.compile(r"%%[\s\S]*?(?:%%|\Z)")
_EVERY_MESSAGE_HAS = {"actor", "target"}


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
            keys = {normal(key): value for key, value in plain(document.data).items() if value is not None}
            text = prose.display(prose.split_title(document.body)[1])
            return {f"lore:{clean(name)}": keys | {"text": text}}
        if folder.lower() == "prompts":
            key = f"prompt:{stem_of(path).lower()}"
            text = clean(_COMMENT.sub("", prose.without_gm(document.body, []))).strip()
            faults += self._check(key, text, path, first_line)
            return {key: text}
        body = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), clean(document.body))
        fields = {}
        line, position = first_line, 0
        for match in _MESSAGE.finditer(body):
            line, position = line + body.count("\n", position, match.start()), match.start()
            key = f"text:{match[1].lower()}"
            fields[key] = match[2].rstrip()
            faults += self._check(key, fields[key], path, line) if len(faults) < 20 else []
        return fields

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
        unknown = sorted(placeholders(text) - known)
        return [Fault(path, line, f"{{{word}}} may be shown as typed.", remedy, True) for word in unknown]
