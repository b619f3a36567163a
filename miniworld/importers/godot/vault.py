"""Reads the rooms, characters and items of a Godot vault, in either of its layouts."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import TypeVar

from miniworld.errors import UserError
from miniworld.importers.draft import Draft, Thing, fingerprint
from miniworld.importers.files import Tree
from miniworld.importers.godot.pages import GodotPage, ObjectPage, linked_name
from miniworld.importers.limits import MAX_OBJECTS, at_most
from miniworld.storage.disk.faults import PastLimit
from miniworld.storage.disk.files import fold
from miniworld.world.clock import from_datetime
from miniworld.world.components.memory import NOTE
from miniworld.world.components.thinker import AGENT, PERSON
from miniworld.world.fields import CHARACTER, ITEM, ROOM
from miniworld.world.values import read_scalar, read_seconds

Page = TypeVar("Page", bound=GodotPage)

_POSITION = re.compile(
    r"^[ \t]*+\|[ \t]*(\[\[[^\]\n]*\]\])[ \t]*\|[ \t]*(\[\[[^\]\n]*\]\])[ \t]*\|", re.MULTILINE
)
_EXIT = re.compile(r"(\[\[.*?\]\]|[^|]*)(.*)")
_STATE = "world/world_state.md"
# Each file's kind, and for a character's memories and notes the folder of their owner.
_KINDS = re.compile(
    r"(?P<room>world/locations/[^/]*)|(?P<agent>agents/[^/]*/agent\.md)"
    r"|(?P<older>world/objects/characters/[^/]*)|(?P<item>world/objects/(?!(?:.*/)?characters/[^/]*$).*)"
    r"|(?P<mind>agents/[^/]*/(?:memories|notes))/[^/]*",
    re.IGNORECASE,
)
# What every room or character has here, without being given it.
_BUILT_IN_COMPONENTS = re.compile(r"(?:actor|thinker|memory|location)\b", re.IGNORECASE)


def godot_root(folder: Path) -> Path | None:
    for root in (folder, folder / "vault", folder.parent if folder.name == "world" else folder):
        if (root / "world" / "locations").is_dir() or any(root.glob("agents/*/agent.md")):
            return root
    return None


def _slug(name: str) -> str:
    """File names have lost their punctuation and their non-ASCII letters."""
    return re.sub(r"[^a-z0-9]", "", name.lower())


def _moment(stated: str) -> float | None:
    try:
        # Its `Z` is not meant: the time is local, as ours is.
        return from_datetime(datetime.fromisoformat(stated))
    except (ValueError, OverflowError):
        return None


class _Names:
    """Finds a thing by its name, its id or its file's name, in that order."""

    def __init__(self) -> None:
        self._exact: dict[str, Thing] = {}
        self._rough: dict[str, Thing] = {}

    def add(self, thing: Thing, page: ObjectPage) -> None:
        for name in filter(None, (fold(thing.name), page.keys.text("object_id"))):
            self._exact.setdefault(name, thing)
        for slug in filter(None, (_slug(page.path.stem), _slug(thing.name))):
            self._rough.setdefault(slug, thing)

    def get(self, reference: str) -> Thing | None:
        name = linked_name(reference)
        return self._exact.get(fold(name)) or self._rough.get(_slug(name))


class _Reader:
    def __init__(self, root: Path) -> None:
        self.draft = Draft("a Godot Miniworld vault")
        self.tree = Tree(root, self.draft, (".md",))
        self.rooms, self.characters, self.items = _Names(), _Names(), _Names()
        # What a file lists under Contents, and the thing that the file is for.
        self.contents: list[tuple[str, Thing]] = []
        self.paths: dict[str, list[str]] = {}
        for path in self.tree.files:
            if path.lower().endswith(".md") and (kind := _KINDS.fullmatch(path)):
                self.paths.setdefault(kind["mind"] or str(kind.lastgroup), []).append(path)
        count = sum(len(self.paths.get(kind, ())) for kind in ("room", "agent", "older", "item"))
        at_most(MAX_OBJECTS, count, "it has more than {} rooms and things.")

    def text_of(self, path: str) -> str | None:
        try:
            return self.tree.read(path)
        except PastLimit:
            raise
        except (UserError, OSError) as error:
            self.draft.leave_out(path, str(error))
            return None

    def pages(self, group: str, page_type: type[Page], kind: str) -> Iterator[Page]:
        for path in self.paths.get(group, ()):
            if (text := self.text_of(path)) is not None:
                yield page_type(self.draft, path, text, kind)

    def add(self, page: ObjectPage, type: str, fallback_name: str, names: _Names) -> Thing:
        name, description = page.title or fallback_name, page.section("description")
        props = {key: value for key, value in page.properties.items() if not key.startswith("thinker.")}
        aliases = dict.fromkeys(map(self.draft.name, page.bullets("aliases")))
        fields = {
            "description": description,
            "aliases": [alias for alias in aliases if alias != name],
            "props": {key: read_scalar(value) for key, value in props.items()},
        }
        key = fingerprint("godot", type, page.keys.text("object_id"), name, description, page.profile)
        thing = self.draft.add(Thing(key, type, name, fields))
        names.add(thing, page)
        page.keys.pass_over("type", "created", "modified")
        page.keys.pass_over_defaults({"name": name})
        self.contents += [(line, thing) for line in page.bullets("contents")]
        components = page.bullets("components")
        for line in components:
            if not _BUILT_IN_COMPONENTS.match(line.strip("*_`")):
                page.skip(line, "a component that is not known here")
        for flag in page.bullets("flags"):
            page.skip(flag, "an import grants no rights, and sets no flags")
        unused = {key: value for key, value in page.properties.items() if key not in props}
        if type == CHARACTER:
            thinks = page.profile or any("thinker" in line.lower() for line in components)
            thing.fields["mind"] = AGENT if thinks else PERSON
            if interval := read_seconds(unused.get("thinker.think_interval", "")[:100]):
                thing.fields["think_interval"] = interval
                del unused["thinker.think_interval"]
        if page.profile:
            (thing.fields if type == CHARACTER else unused)["profile"] = page.profile
        page.keys.part.unread |= unused
        return thing

    def read_rooms(self) -> None:
        pages = list(self.pages("room", ObjectPage, "room"))
        rooms = [self.add(page, ROOM, page.path.stem, self.rooms) for page in pages]
        for page, room in zip(pages, rooms, strict=True):
            for line in page.bullets("exits") + page.bullets("connections"):
                destination, listed = _EXIT.findall(line)[0]
                if beyond := self.rooms.get(destination):
                    names = dict.fromkeys(filter(None, map(self.draft.name, listed.split("|"))))
                    name, *aliases = names or [beyond.name]
                    way = {"to": beyond.key, "both_ways": True}
                    room.exits.append((name, way | {"aliases": aliases} if aliases else way))
                else:
                    self.draft.leave_out(f"an exit of {room.name}", f"{linked_name(destination)} has no file")
        # The best-connected room is where the import is joined on.
        self.draft.things.sort(key=lambda room: -len(room.exits))
        for room in rooms:
            room.location = self.draft.things[0].key

    def place(self, thing: Thing, reference: str) -> None:
        carrier = self.characters.get(reference) if thing.type == ITEM else None
        if home := self.rooms.get(reference) or carrier:
            thing.location = home.key
        elif reference:
            why = (
                "is not a room"
                if self.characters.get(reference) or self.items.get(reference)
                else "has no file"
            )
            self.draft.leave_out(f"the place of {thing.name}", f"{linked_name(reference)} {why}")

    def read_characters(self) -> None:
        table = self.text_of(_STATE) if _STATE in self.tree.files else None
        positions = {fold(linked_name(who)): where for who, where in _POSITION.findall(table or "")}
        minds = (group.rpartition("/")[0] for group in self.paths if "/" in group)
        unclaimed = {_slug(home.partition("/")[2]): home for home in minds}
        known: set[str] = set()
        for group in ("agent", "older"):
            for page in self.pages(group, ObjectPage, "character"):
                fallback_name = page.path.parent.name if group == "agent" else page.path.stem
                name = fold(page.title or fallback_name)
                if group == "older" and name in known:
                    page.forget()
                    self.draft.leave_out(page.path, "an older file of a character who has a newer one")
                    continue
                known.add(name)
                character = self.add(page, CHARACTER, fallback_name, self.characters)
                stated_place = page.keys.text("location")
                self.place(character, positions.get(name) or stated_place)
                slugs = filter(None, (_slug(fallback_name), _slug(name) if group == "older" else ""))
                home = next((unclaimed.pop(slug) for slug in slugs if slug in unclaimed), None)
                if home := str(page.path.parent) if group == "agent" else home:
                    self.read_memories(character, home)
                    self.read_notes(character, home)
        for name in sorted(positions.keys() - known):
            self.draft.leave_out(f"the place of {name} in {_STATE}", "no character has that name")

    def read_memories(self, character: Thing, home: str) -> None:
        memories = []
        for page in self.pages(f"{home}/memories", GodotPage, "memory file"):
            page.keys.pass_over_defaults({"type": "memory"})
            memories += [(page.keys.take(_moment, "timestamp"), page.body)] if page.body else []
            if not page.body:
                self.draft.leave_out(page.path, "it has no text")
        # The same words at another time are another memory.
        character.memories = list(dict.fromkeys(memories))
        if copies := len(memories) - len(character.memories):
            self.draft.leave_out(f"{copies:,} of the memories of {character.name}", "copies of others")

    def read_notes(self, character: Thing, home: str) -> None:
        keys: dict[str, str] = {}
        for page in self.pages(f"{home}/notes", GodotPage, "note"):
            page.keys.pass_over_defaults({"type": "note"})
            title = page.keys.name("title") or page.title or self.draft.name(page.path.stem)
            key = keys.setdefault(title.casefold(), NOTE + title)
            if key in character.fields:
                self.draft.change(page.path, f'joined to the other note called "{title}"')
            texts = (character.fields.get(key, {}).get("text"), page.body)
            character.fields[key] = {"text": "\n\n".join(dict.fromkeys(filter(None, texts)))}

    def read_items(self) -> None:
        pages = list(self.pages("item", ObjectPage, "item"))
        items = [self.add(page, ITEM, page.path.stem, self.items) for page in pages]
        for page, item in zip(pages, items, strict=True):
            self.place(item, page.keys.text("location"))

    def read_contents(self) -> None:
        """A thing's own `location` counts first; a list of contents places only what has none."""
        for line, holder in self.contents:
            thing = self.characters.get(line) or self.items.get(line)
            if thing and thing.location is None and holder.type == ROOM:
                thing.location = holder.key
            elif not (thing or self.rooms.get(line)):
                self.draft.leave_out(f"{linked_name(line)}, listed in {holder.name}", "it has no file")


def read_godot(root: Path) -> Draft:
    reader = _Reader(root)
    reader.read_rooms()
    reader.read_characters()
    reader.read_items()
    reader.read_contents()
    reader.tree.report_unread("not a room, an item, a character, or a memory or note of one")
    return reader.draft
