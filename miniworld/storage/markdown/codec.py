"""Turns a document into an object's fields and back, going by the fields' declarations alone."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

from miniworld.storage.disk.faults import MAX_ID, Fault
from miniworld.storage.disk.files import stem_of
from miniworld.storage.markdown import prose
from miniworld.storage.markdown.document import Document, section_named
from miniworld.storage.markdown.links import Links, key_of
from miniworld.storage.markdown.yaml.edit import inline, same
from miniworld.storage.markdown.yaml.read import Bare, is_blank, plain
from miniworld.typography import name_key
from miniworld.world.components import GIVEN, fields_of, optional
from miniworld.world.components.location import EXIT_KEYS
from miniworld.world.fields import CHARACTER, ITEM, ROOM, WORLD, Field, Kind, key_spelling
from miniworld.world.link_forms import DESTINATION, is_link, label_of
from miniworld.world.reserved import IN_BODY
from miniworld.world.text import clean, listing, one_line
from miniworld.world.values import WIDE_COMMAS, read_flag, read_number, read_seconds

# What a link to a former name reads as when saving, so that it differs from any id and is written anew.
OUTDATED = -1
_COMMAS = WIDE_COMMAS.pattern.strip("[]")
_ONE_LINK = rf"\[\[[^\[\]]*+\]\]|\[[^\[\]]*+\]{DESTINATION}"
_ANYTHING = (ROOM, CHARACTER, ITEM)
_LISTED, _WIDELY_LISTED = (
    re.compile(rf"\s*({_ONE_LINK}|[^{commas}]*[^{commas}\s])") for commas in (f",{_COMMAS}", _COMMAS)
)
_EXPECTED = {
    Kind.TEXT: "text",
    Kind.NAMES: "a list of names",
    Kind.COMPONENTS: "a list such as [thinker]",
    Kind.FLAG: "true or false",
    Kind.NUMBER: "a number",
    Kind.SECONDS: "a time such as 8s",
    Kind.LINK: 'a link such as "[[The Garden]]"',
    Kind.LINKS: "a list of links",
    Kind.EXITS: 'lines such as `north: "[[The Garden]]"`',
    Kind.MAP: "indented `name: value` lines",
}

Where = tuple[str | int, ...]


def typed_key(data: Mapping[str, Any], key: str) -> str:
    """How a file spells one of the engine's keys."""
    if key not in data:
        for typed in data:
            if key_spelling(typed) == key:
                return typed
    return key


def lookup(data: Mapping[str, Any], key: str) -> Any:
    value = data.get(key if key in data else typed_key(data, key))
    return None if value is None or is_blank(value) else value


def stated_id(document: Document) -> int | None:
    value = document.data.get("id") or lookup(document.data, "id")
    digits = value.removeprefix("#") if isinstance(value, str) else ""
    valid = digits.isascii() and digits.isdigit() and len(digits) < 12 and 0 < int(digits) < MAX_ID
    return int(digits) if valid else None


def name_in(document: Document, path: str) -> str:
    name = lookup(document.data, "name")
    return (_text(name) if isinstance(name, str) and name.strip() else clean(stem_of(path))) or "Unnamed"


def _text(value: str) -> str:
    return str(value) if value.isprintable() else one_line(clean(str(value)))


def given_in(document: Document) -> list[str]:
    """The components that a file lists, which decide what its other keys mean."""
    return [_text(name) for name in _items(lookup(document.data, GIVEN)) or ()]


@lru_cache(maxsize=256)
def _declared(type: str, *given: str) -> tuple[dict[str, Field[Any]], list[Field[Any]]]:
    fields = fields_of(type, *given).values()
    return {f.key: f for f in fields if f.kind not in IN_BODY}, [f for f in fields if f.kind in IN_BODY]


class Reading:
    """One document's fields, the names that its links use, and its faults."""

    def __init__(self, document: Document, path: str, links: Links, *, saving: bool = False) -> None:
        self.document, self.path, self.links, self.saving = document, path, links, saving
        self.mentions: set[str] = set()
        self.faults: list[Fault] = []
        # Links that go by a name which their object has given up.
        self.outdated: list[Fault] = []
        self.wikilinks = 0

    def fields(self, type: str, start: int | None) -> dict[str, Any]:
        """`start` takes in a character who is nowhere, and anything whose place is gone."""
        in_front, in_body = _declared(type, *given_in(self.document))
        data = self.document.data
        fields: dict[str, Any] = {"type": type}
        for typed, raw in data.items():
            field = in_front.get(typed) or in_front.get(key_spelling(typed))
            if field and not is_blank(raw) and (typed == field.key or field.key not in data):
                value = self._value(field.kind, raw, (typed,), field.links_to, field.choices)
                if value is not None:
                    fields[field.key] = value
                    if field.mistake and (mistake := field.mistake(value)):
                        self._fault((typed,), *mistake, True)
                    if field.kind is Kind.NUMBER and (span := field.range_missed_by(value)):
                        self._fault(
                            (typed,), f"`{typed}: {value}` is out of range.", f"It goes {span}.", True
                        )
        for key, line in self.document.repeated:
            self.faults.append(
                Fault(self.path, line, f"`{key}` is given twice.", "The later one counts.", True)
            )
        if type != WORLD:
            fields["name"] = name_in(self.document, self.path)
        if (
            "location" in in_front
            and "location" not in fields
            and (type == CHARACTER or lookup(data, "location"))
        ):
            self.mentions.add("")
            if start is not None:
                fields["location"] = start
        self._read_body(in_body, fields)
        return fields

    def value_of(self, field: Field[Any], raw: Any) -> Any:
        """What this would be as that field, or None if it would not do."""
        return self._value(field.kind, raw, (field.key,), field.links_to, field.choices)

    def _read_body(self, declared: list[Field[Any]], fields: dict[str, Any]) -> None:
        sections = self.document.sections()
        public = sections.pop(None)
        for field in declared:
            if field.kind is Kind.PROSE:
                if public:
                    fields[field.key] = public
            elif sections and field.heading and (title := section_named(sections, field.heading)):
                shown = sections.pop(title)
                if text := self.document.source(title) if field.kind is Kind.SOURCE else shown:
                    fields[field.key] = text
        if sections:
            fields.update((field.key, sections) for field in declared if field.kind is Kind.SECTIONS)

    def _fault(self, where: Where, cause: str, remedy: str, warning: bool) -> None:
        # Finding a line reads the front matter again, so a file that is all faults gets a few.
        if not self.saving and len(self.faults) < 20:
            self.faults.append(Fault(self.path, self.document.line_of(*where), cause, remedy, warning))

    def _value(
        self, kind: Kind, raw: Any, where: Where, links_to: Collection[str], choices: Collection[str] = ()
    ) -> Any:
        is_text = isinstance(raw, str)
        value: Any = None
        match kind:
            case Kind.LINK if is_text:
                return self._link(raw, where, links_to)
            case Kind.LINK if isinstance(raw, list) and len(raw) == 1:
                return self._value(kind, raw[0], where, links_to)
            case Kind.EXITS if (exits := exits_as_mapping(raw)) is not None:
                ways = {}
                for name, typed in exits.items():
                    if way := self._exit(typed, (*where, name)):
                        ways[_text(name)] = way
                return ways or None
            case Kind.NAMES | Kind.LINKS if (items := _items(raw)) is not None:
                if kind is Kind.NAMES:
                    return [_text(item) for item in items]
                ids = (self._link(item, (*where, index), links_to) for index, item in enumerate(items))
                return [id for id in ids if id is not None]
            case Kind.COMPONENTS if (items := _items(raw)) is not None:
                for name in (name for name in items if name.lower() not in optional()):
                    cause = f"There is no component called `{_text(name)[:60]}`, so it is ignored."
                    self._fault(where, cause, f"There are {listing(sorted(optional()))}.", True)
                return [_text(item) for item in items] or None
            case Kind.TEXT if is_text:
                return clean(str(raw))
            case Kind.CHOICE if is_text and name_key(raw) in choices:
                return name_key(raw)
            case Kind.FLAG if is_text:
                value = read_flag(raw)
            case Kind.NUMBER if is_text:
                value = read_number(plain(raw))
            case Kind.SECONDS if is_text:
                value = read_seconds(plain(raw))
            case Kind.MAP if isinstance(raw, dict):
                return {name: inner for name, inner in plain(raw).items() if inner is not None} or None
            case Kind.DATA:
                return plain(raw)
        if value is None:
            expected = listing(choices, "or") if kind is Kind.CHOICE else _EXPECTED[kind]
            cause = f"`{where[-1]}: {inline(raw)[:60]}` means nothing to Miniworld and is ignored."
            self._fault(where, cause, f"It takes {expected}.", True)
        return value

    def _exit(self, raw: Any, where: Where) -> dict[str, Any] | None:
        if isinstance(raw, str) and not is_blank(raw):
            to = self._link(raw, where, (ROOM,))
            return None if to is None else {"to": to}
        if not isinstance(raw, dict) or lookup(raw, "to") is None:
            self._fault(where, f"The exit `{where[-1]}` leads nowhere.", "Give it a link to a room.", False)
            return None
        way = {}
        for typed, inner in raw.items():
            key = key_spelling(typed)
            if key in EXIT_KEYS and not is_blank(inner):
                way[key] = self._value(
                    EXIT_KEYS[key], inner, (*where, typed), (ROOM,) if key == "to" else _ANYTHING
                )
        return {key: value for key, value in way.items() if value is not None} if way.get("to") else None

    def _link(self, raw: str, where: Where, types: Collection[str]) -> int | None:
        self.mentions.add(key_of(raw))
        self.wikilinks += raw.startswith("[[")
        found = self.links.candidates(raw, types)
        if len(found) > 1:
            remedy = f"It is taken for {self.links.write(found[0])}; write the folder to choose."
            self._fault(where, f"{raw} could be {len(found)} things.", remedy, True)
        if found:
            return found[0]
        id = self.links.renamed(raw)
        if id is not None and self.links.targets[id].type in types:
            if self.saving:
                return OUTDATED
            cause = f"Dangling link: {raw} has been renamed."
            remedy = f"Write {self.links.write(id)}, or play on and it is mended."
            self.outdated.append(Fault(self.path, self.document.line_of(*where), cause, remedy))
            return id
        cause = f"Dangling link: there is no {listing(types, 'or')} called {clean(raw)[:80]}."
        self._fault(where, cause, "Correct the name, or create that file.", False)
        return None


def _items(raw: Any) -> list[str] | None:
    if isinstance(raw, str):
        raw = _LISTED.findall(raw) if type(raw) is Bare else [raw]
    if not isinstance(raw, list) or not all(isinstance(item, str) for item in raw):
        return None
    # YAML parts a list only at plain commas.
    parts = (
        _WIDELY_LISTED.findall(item) if type(item) is Bare else [item] for item in raw if not is_blank(item)
    )
    return [part for each in parts for part in each]


def exits_as_mapping(raw: Any) -> dict[str, Any] | None:
    """Obsidian's properties editor makes lists, not mappings: a listed link is an exit of that name."""
    if isinstance(raw, dict):
        return raw
    exits: dict[str, Any] = {}
    for item in raw if isinstance(raw, list) else [raw]:
        if isinstance(item, dict):
            exits.update(item)
        elif isinstance(item, str) and is_link(item):
            exits[label_of(item)] = item
        elif not is_blank(item):
            return None
    return exits


class Writing:
    """Carries the difference between two states of an object into its document.

    `old` is what the document was last read as, `now` what it reads as today (links may have come
    to mean something else) and `new` what the world holds.
    """

    def __init__(self, links: Links) -> None:
        self.links = links
        # The person's values that the engine could not use and has now replaced.
        self.displaced: list[tuple[str, Any]] = []

    def front(
        self,
        data: dict[str, Any],
        type: str,
        old: Mapping[str, Any],
        now: Mapping[str, Any],
        new: Mapping[str, Any],
    ) -> dict[str, Any]:
        data = dict(data)
        for key, field in _declared(type, *new.get(GIVEN, ()))[0].items():
            if key != "name" or type == WORLD:
                self._patch(data, typed_key(data, key), field.kind, old.get(key), now.get(key), new.get(key))
        return data

    def _patch(self, data: dict[str, Any], key: str, kind: Kind, old: Any, now: Any, new: Any) -> None:
        if same(old, new) and (old is None or same(old, now)):
            return
        raw = data.get(key)
        if kind in (Kind.EXITS, Kind.MAP):
            mapping = exits_as_mapping(raw) if kind is Kind.EXITS and raw else raw
            entries = dict(mapping) if isinstance(mapping, dict) else {}
            usable = isinstance(mapping, dict)
            old, now, new = old or {}, now or {}, new or {}
            for name in old | new:
                if kind is Kind.MAP:
                    self._patch(entries, name, Kind.DATA, old.get(name), old.get(name), new.get(name))
                else:
                    self._patch_exit(entries, name, old.get(name), now.get(name), new.get(name))
            value: Any = entries or None
        else:
            usable = old is not None
            value = self._encode(kind, new)
            if kind is Kind.LINKS and (items := _items(raw)):
                dangling = [
                    i for i in items if not self.links.candidates(i) and self.links.renamed(i) is None
                ]
                value = [*(value or []), *dangling] if len(items) > len(old or ()) and dangling else value
        if not usable and not is_blank(raw):
            self.displaced.append((key, raw))
        if value is None:
            data.pop(key, None)
        else:
            data[key] = value

    def _patch_exit(self, exits: dict[str, Any], name: str, old: Any, now: Any, new: Any) -> None:
        if same(old, new) and same(old, now):
            return
        raw = exits.get(name)
        if not new or new.get("to") not in self.links.targets:
            exits.pop(name, None)
            return
        way = dict(raw) if isinstance(raw, dict) else {} if is_blank(raw) else {"to": raw}
        for key, kind in EXIT_KEYS.items():
            self._patch(
                way, typed_key(way, key), kind, (old or {}).get(key), (now or {}).get(key), new.get(key)
            )
        exits[name] = way["to"] if list(way) == ["to"] and not isinstance(raw, dict) else way

    def _encode(self, kind: Kind, value: Any) -> Any:
        if kind is Kind.LINK:
            return self.links.write(value)
        if kind is Kind.LINKS and value is not None:
            return [link for id in value if (link := self.links.write(id))]
        return value

    @staticmethod
    def body(document: Document, type: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> str:
        texts: dict[str | None, str] = {}
        declared = _declared(type, *new.get(GIVEN, ()))[1]
        for field in sorted(declared, key=lambda field: field.key != "profile"):
            before, after = old.get(field.key), new.get(field.key)
            if field.kind is Kind.SECTIONS:
                # Only a new file is given these.
                texts.update((after or {}) if not old else {})
            elif (before or "") != (after or ""):
                texts[field.heading or None] = after or ""
        return document.body_with(texts, [f.heading for f in declared if f.kind is Kind.SOURCE])


def note_title(document: Document, path: str) -> str:
    title = lookup(document.data, "title")
    return _text(title) if isinstance(title, str) and title.strip() else clean(stem_of(path))


def read_note(document: Document) -> dict[str, Any]:
    note: dict[str, Any] = {"text": prose.display(document.body)}
    if isinstance(kind := lookup(document.data, "kind"), str):
        note["kind"] = _text(kind)
    if isinstance(sources := lookup(document.data, "sources"), list):
        found = (re.search(r"(?:^|\^m)([0-9]{1,18})(?:\]\]|\||$)", str(source)) for source in sources)
        ids = [int(match[1]) for match in found if match]
        if ids or not sources:
            note["sources"] = ids
    return note
