"""Finds what an object's file says to Miniworld in a place or a spelling where it does nothing.

A person's own keys and notes pass in silence: each test asks for a sign that Miniworld was meant.
"""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from miniworld.rules.checking.idle import undecorated
from miniworld.rules.reading.grammar import TRIGGERS, reads_as
from miniworld.storage.disk.faults import Fault
from miniworld.storage.markdown import prose, titles
from miniworld.storage.markdown.codec import Reading, exits_as_mapping, given_in, lookup, typed_key
from miniworld.storage.markdown.document import Document
from miniworld.storage.markdown.links import Links
from miniworld.storage.markdown.prose import Form, Section
from miniworld.storage.markdown.yaml.read import is_blank, plain
from miniworld.world.components import fields_of
from miniworld.world.components.location import ABBREVIATIONS, EXIT_KEYS, OPPOSITES
from miniworld.world.fields import ROOM, WORLD, Field, Kind, key_spelling
from miniworld.world.link_forms import is_link
from miniworld.world.reserved import IN_BODY, VAULT_KEYS, how_to_give, is_slip_for, key_mistake
from miniworld.world.settings import SETTINGS, setting_mistake
from miniworld.world.values import read_flag

_MOST_IN_A_FILE = 20
_TRIGGER = re.compile(r"(?im)^[^\w\n\0]{0,40}(?:\d+\W{1,2})?(?:when|before|every) .*")
_KEY_LINE = re.compile(r"(?m)^[ \t]*([A-Za-z_]{2,20}):{1,2}[ \t]*(.{0,200}?)\r?$")
_INDENTED = re.compile(r"\n[ \t]+\S")
_HIDING = re.compile(rf"\\.|{prose.COMMENT}")

# A line, a cause and a remedy.
Found = Iterator[tuple[int, str, str]]


class _Review:
    def __init__(self, document: Document, type: str, links: Links) -> None:
        self.document, self.type, self.links = document, type, links
        self.given = tuple(given_in(document))
        self.declared = fields_of(type, *self.given)
        self.body = document.body
        self.has_comments = "%%" in self.body or "<!--" in self.body
        if self.has_comments or "\\" in self.body:
            # Blanked out, so that every position holds.
            self.body = _HIDING.sub(lambda part: re.sub(".", "\0", part[0]), self.body)

    def _fits(self, field: Field[Any], raw: Any) -> bool:
        if lookup(self.document.data, field.key) is not None and field.key in self.declared:
            return False
        return bool(Reading(self.document, "", self.links, saving=True).value_of(field, raw))

    def _has_section(self, field: Field[Any]) -> bool:
        return any(
            part.title and titles.field_title(part.title) == field.heading for part in self.document.parts
        )

    def _key_mistake(self, key: str, raw: Any) -> tuple[str, str] | None:
        if field := self.declared.get(key):
            if key == "count" and lookup(self.document.data, "container"):
                return "`count` does nothing, since containers do not stack.", "Remove it."
            if field.kind is Kind.PROSE and not self.document.sections()[None]:
                return "`description` is not read from the front matter.", "Write it below the second `---`."
            if field.heading and not self._has_section(field):
                return f"`{key}` is not read from the front matter.", f"Write it under `## {field.heading}`."
            return None
        if self.type == WORLD:
            if key in SETTINGS and not setting_mistake(key, plain(raw)):
                return f"`{key}` does nothing at this level.", "Indent it under `settings:`."
            if key in VAULT_KEYS or key == "type":
                return None
            if close := [
                word for word in VAULT_KEYS if is_slip_for(key, word) and word not in self.document.data
            ]:
                return f"`{key}` means nothing to Miniworld.", f"Did you mean `{close[0]}`?"
        is_direction = key in OPPOSITES or key in ABBREVIATIONS
        if is_direction and "exits" in self.declared and self.links.candidates(str(raw), (ROOM,)):
            return f"`{key}` is no exit at this level.", "Indent it under `exits:`."
        return key_mistake(key, self.type, self.given, lambda field: self._fits(field, raw))

    def keys(self) -> Found:
        document = self.document
        spellings: dict[str, str] = {}
        for typed, raw in document.data.items():
            key = key_spelling(typed)
            if is_blank(raw):
                continue
            if key in self.declared and (first := spellings.setdefault(key, typed)) != typed:
                yield document.line_of(typed), f"`{first}` and `{typed}` are one key.", "Keep one."
            elif mistake := self._key_mistake(key, raw):
                yield document.line_of(typed), *mistake

    def inner_keys(self) -> Found:
        document = self.document
        settings = lookup(document.data, "settings") if self.type == WORLD else None
        for typed, raw in settings.items() if isinstance(settings, dict) else ():
            if not is_blank(raw) and (mistake := setting_mistake(typed, plain(raw))):
                yield document.line_of(typed_key(document.data, "settings"), typed), *mistake
        exits = exits_as_mapping(lookup(document.data, "exits") or {}) if "exits" in self.declared else None
        for name, way in (exits or {}).items():
            for typed in way if isinstance(way, dict) else ():
                key = key_spelling(typed)
                close = [word for word in EXIT_KEYS if is_slip_for(key, word) or word.startswith(key[:4])]
                if key not in EXIT_KEYS and (close or key in self.declared or key in OPPOSITES):
                    remedy = f"Did you mean `{close[0]}`?" if close else "Indent it less."
                    line = document.line_of(typed_key(document.data, "exits"), name, typed)
                    yield line, f"`{typed}` does nothing on an exit.", remedy

    def _heading_mistake(self, part: Section, title: str) -> tuple[str, str] | None:
        reserved, shown = titles.field_title(title), f"`{title[:60]}`"
        if reserved == "Profile" and "profile" not in self.declared:
            line = how_to_give("profile", self.type)
            return f"Nothing reads a profile on this {self.type}.", f"Add {line}." if line else "Move it."
        if reserved and part.form is Form.HASHES:
            return None
        meant = titles.nearest_field_title(title) or ("profile" in titles.words_of(title) and "Profile")
        field = next((field for field in self.declared.values() if field.heading == meant), None)
        if not reserved and field and not self._has_section(field):
            return f"{shown} is private, but is not read as `{meant}`.", f"Write `## {meant}`."
        if part.form in (Form.PLAIN, Form.RUN_IN):
            remedy = "Make it a `##` heading if so, or put `\\` in front if not."
            return f"{shown} is taken for a heading, so what follows is private.", remedy
        hides_all = part is self.document.parts[1] and not self.document.sections()[None]
        if hides_all and titles.words_of(title) and titles.is_public(title):
            return f"Nobody is shown what stands under {shown}.", "Delete the heading."
        return None

    def headings(self) -> Found:
        for part in self.document.parts[1:]:
            is_clearly_gm = titles.is_gm(part.title) and part.form not in (Form.PLAIN, Form.RUN_IN)
            if not is_clearly_gm and (mistake := self._heading_mistake(part, part.title or "")):
                yield self.document.line_at(part.heading_start), *mistake

    def open_comment(self) -> Found:
        last = next(reversed(list(_HIDING.finditer(self.document.body))), None)
        if last and "\n" in last[0].strip() and prose.is_open_comment(last[0]):
            yield self.document.line_at(last.start()), "This comment hides the rest of the file.", "Close it."

    def stray_rules(self) -> Found:
        for part in self.document.parts:
            if titles.is_gm(part.title) or titles.field_title(part.title or "") == "Rules":
                continue
            lines = islice(_TRIGGER.finditer(self.body, part.start, part.end), 200)
            if rule := next(filter(_begins_a_rule, lines), None):
                yield (
                    self.document.line_at(rule.start()),
                    "This rule is not in use.",
                    "Put it under `## Rules`.",
                )

    def stray_keys(self) -> Found:
        document = self.document
        for line in _KEY_LINE.finditer(self.body, 0, document.parts[0].end):
            field = self.declared.get(key := line[1].lower())
            has_value = is_link(line[2].strip('"“” ')) or read_flag(line[2]) is not None
            has_value = has_value or bool(field and line[2] in field.choices)
            is_meant = has_value or line[1] in ("exits", "props", "settings")
            if field and field.kind not in IN_BODY and is_meant and lookup(document.data, key) is None:
                cause = f"`{key}` is shown as text, since it is not in the front matter."
                yield document.line_at(line.start()), cause, "Put it between two lines of `---` at the top."
                return


def _begins_a_rule(line: re.Match[str]) -> bool:
    """Prose may open with `When someone enters`, so look for a bullet and for steps as well."""
    has_steps = _INDENTED.match(line.string, line.end()) or re.search("[:：].", line[0])
    is_listed = not line[0].lstrip()[0].isalpha() or "types" in line[0]
    return bool(has_steps and is_listed and reads_as(undecorated(line[0]), TRIGGERS))


def unread_in(document: Document, path: str, type: str, links: Links) -> list[Fault]:
    review = _Review(document, type, links)
    found = [review.keys(), review.inner_keys()]
    # Every file comes through here as a world opens, and most need none of these.
    if document.parts[1:]:
        found.append(review.headings())
    if review.has_comments:
        found.append(review.open_comment())
    if any(mark in document.body for mark in (":", "：", "\n ", "\n\t")):
        found += [review.stray_rules(), review.stray_keys()]
    return [Fault(path, *each, warning=True) for each in islice(chain(*found), _MOST_IN_A_FILE)]
