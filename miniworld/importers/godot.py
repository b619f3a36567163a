"""A vault of the Miniworld that runs in Godot, in either of its layouts."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from miniworld.errors import UserError
from miniworld.importers.draft import Draft, Thing, as_name, as_names, fingerprint, inside, read_text
from miniworld.importers.godot_files import GodotPage, linked_name
from miniworld.world.clock import from_datetime
from miniworld.world.components.memory import NOTE
from miniworld.world.components.thinker import AGENT, PERSON
from miniworld.world.fields import CHARACTER, ITEM, ROOM
from miniworld.world.values import read_scalar, read_seconds

_POSITION = re.compile(r"^\s*\|\s*(\[\[.*?\]\])\s*\|\s*(\[\[.*?\]\])\s*\|", re.MULTILINE)
_EXIT = re.compile(r"(\[\[.*?\]\]|[^|]*)(.*)")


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
    except ValueError:
        return None


class _Reader:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.draft = Draft("a Godot Miniworld vault")
        self.rooms: dict[str, Thing] = {}

    def pages(self, pattern: str, folder: Path | None = None) -> Iterator[GodotPage]:
        for path in sorted((folder or self.root).glob(pattern)):
            try:
                if not inside(self.root, path):
                    raise UserError("a link out of the vault")
                yield GodotPage.read(path)
            except (UserError, OSError) as error:
                self.draft.leave_out(path.relative_to(self.root), str(error))

    def thing(self, page: GodotPage, type: str, fallback_name: str) -> Thing:
        name, description = page.title or fallback_name, page.section("description")
        props = {
            key: read_scalar(value)
            for key, value in page.properties.items()
            if not key.startswith("thinker.")
        }
        aliases = [alias for alias in as_names(page.bullets("aliases")) if alias != name]
        key = fingerprint("godot", type, page.key("object_id"), name, description, page.profile)
        return Thing(key, type, name, {"description": description, "aliases": aliases, "props": props})

    def room_called(self, reference: str) -> Thing | None:
        name = linked_name(reference)
        return self.rooms.get(name.casefold()) or self.rooms.get(_slug(name) or name)

    def read_rooms(self) -> None:
        pages = list(self.pages("world/locations/*.[mM][dD]"))
        things = [self.thing(page, ROOM, page.path.stem) for page in pages]
        for page, room in zip(pages, things, strict=True):
            self.rooms.setdefault(room.name.casefold(), room)
            self.rooms.setdefault(page.key("object_id") or room.key, room)
        for page, room in zip(pages, things, strict=True):
            self.rooms.setdefault(_slug(page.path.stem) or room.key, room)
            for line in page.bullets("exits") + page.bullets("connections"):
                destination, listed = _EXIT.findall(line)[0]
                if beyond := self.room_called(destination) or next(
                    (other for other in things if _slug(other.name) == _slug(linked_name(destination)) != ""),
                    None,
                ):
                    name, *aliases = as_names(listed.split("|")) or [beyond.name]
                    way = {"to": beyond.key, "both_ways": True}
                    room.exits.append((name, way | {"aliases": aliases} if aliases else way))
                else:
                    why = f"{linked_name(destination)} has no file"
                    self.draft.leave_out(f"an exit of {room.name}", why)
        # The best-connected room is where the import is joined on.
        things.sort(key=lambda room: -len(room.exits))
        for room in {room.key: room for room in things}.values():
            room.location = things[0].key
            self.draft.add(room)

    def place(self, thing: Thing, reference: str) -> None:
        if room := self.room_called(reference):
            thing.location = room.key
        elif reference:
            self.draft.leave_out(f"the place of {thing.name}", f"{linked_name(reference)} has no file")

    def read_characters(self) -> None:
        state = self.root / "world" / "world_state.md"
        table = read_text(state) if state.is_file() and inside(self.root, state) else ""
        positions = {linked_name(who).casefold(): where for who, where in _POSITION.findall(table)}
        folders = {path.name.casefold(): path for path in sorted(self.root.glob("agents/*")) if path.is_dir()}
        unclaimed = dict(folders)
        known: set[str] = set()
        for page in (
            *self.pages("agents/*/agent.[mM][dD]"),
            *self.pages("world/objects/characters/*.[mM][dD]"),
        ):
            current = page.path.stem == "agent"
            character = self.thing(page, CHARACTER, page.path.parent.name if current else page.path.stem)
            if character.name.casefold() in known and not current:
                continue
            known.add(character.name.casefold())
            thinks = page.profile or any("thinker" in line.lower() for line in page.bullets("components"))
            interval = read_seconds(page.properties.get("thinker.think_interval"))
            stated = {
                "mind": AGENT if thinks else PERSON,
                "profile": page.profile,
                "think_interval": interval,
            }
            character.fields.update((key, value) for key, value in stated.items() if value)
            self.place(character, positions.get(character.name.casefold()) or page.key("location"))
            slugs = {_slug(character.name), _slug(page.path.stem)} - {""}
            homes = (path for path in unclaimed.values() if _slug(path.name) in slugs)
            if home := page.path.parent if current else next(homes, None):
                unclaimed.pop(home.name.casefold(), None)
                self.read_mind(character, home)
            self.draft.add(character)
        for path in unclaimed.values():
            self.draft.leave_out(path.relative_to(self.root), "no character's file belongs to it")

    def read_mind(self, character: Thing, home: Path) -> None:
        pages = [page for page in self.pages("memories/*.[mM][dD]", home) if page.body]
        # The same words at another time are another memory.
        character.memories = list(
            dict.fromkeys((_moment(page.key("timestamp")), page.body) for page in pages)
        )
        if copies := len(pages) - len(character.memories):
            self.draft.leave_out(f"{copies:,} of the memories of {character.name}", "copies of others")
        for page in self.pages("notes/*.[mM][dD]", home):
            key = NOTE + (as_name(page.key("title")) or page.title or page.path.stem)
            key = next((known for known in character.fields if known.casefold() == key.casefold()), key)
            texts = (character.fields.get(key, {}).get("text"), page.body)
            character.fields[key] = {"text": "\n\n".join(dict.fromkeys(filter(None, texts)))}

    def read_items(self) -> None:
        for page in self.pages("world/objects/**/*.[mM][dD]"):
            if page.path.parent.name != "characters":
                self.place(self.draft.add(self.thing(page, ITEM, page.path.stem)), page.key("location"))


def read_godot(root: Path) -> Draft:
    reader = _Reader(root)
    reader.read_rooms()
    reader.read_characters()
    reader.read_items()
    return reader.draft
