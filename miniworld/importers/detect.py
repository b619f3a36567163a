"""Works out what a path holds, by its content, and reads it."""

import json
from pathlib import Path

from miniworld.errors import UserError
from miniworld.importers import png
from miniworld.importers.cards import is_card, read_card
from miniworld.importers.draft import Draft, read_bytes, text_of
from miniworld.importers.dustwood import is_dustwood, read_dustwood
from miniworld.importers.folders import read_folder
from miniworld.importers.godot import godot_root, read_godot
from miniworld.importers.lorebooks import read_lorebook
from miniworld.importers.moollm import ROOM_FILE, read_moollm, room_files
from miniworld.storage.disk.faults import Unreadable

_UNKNOWN = "it is not a character card (PNG or JSON), a lorebook or a Dustwood world.ini."


def _read_json(data: bytes, path: Path, user: str, *, known_card: bool = False) -> Draft:
    try:
        value = json.loads(data, strict=False)
    except json.JSONDecodeError as error:
        raise UserError(f"its JSON is damaged at line {error.lineno}: {error.msg}.") from None
    except (UnicodeDecodeError, RecursionError, ValueError):
        raise UserError("its JSON is damaged, or is not Unicode.") from None
    if isinstance(value, dict):
        if known_card or is_card(value):
            return read_card(value, user)
        for book in (value, value.get("data")):
            if isinstance(book, dict) and "entries" in book:
                return read_lorebook(book, path.stem, user)
    raise UserError("it is JSON, but neither a character card nor a lorebook.")


def _read_file(path: Path, user: str) -> Draft:
    data = read_bytes(path)
    if data.startswith(png.SIGNATURE):
        return _read_json(png.card_in(data), path, user, known_card=True)
    try:
        text = text_of(data)
    except Unreadable:
        raise UserError(f"{_UNKNOWN} If it is text, save it as UTF-8.") from None
    if is_dustwood(text):
        return read_dustwood(text)
    if text.lstrip().startswith(("{", "[{")):
        return _read_json(data, path, user)
    if path.name.lower() == ROOM_FILE:
        return read_moollm(path.parent)
    if not text.strip():
        raise UserError("the file is empty.")
    raise UserError(_UNKNOWN)


def _read_directory(path: Path, user: str) -> Draft:
    if root := godot_root(path):
        return read_godot(root)
    for ini in (path / "world.ini", path / "data" / "world.ini"):
        if ini.is_file():
            return _read_file(ini, user)
    if room_files(path):
        return read_moollm(path)
    raise UserError(
        "it holds no Godot Miniworld vault, world.ini or ROOM.yml. To take any folder, add --as-rooms."
    )


def read_source(path: Path, *, vault: Path, user: str, as_rooms: bool = False) -> Draft:
    """`user` is the name that stands in for a card's `{{user}}`."""
    path, vault = path.expanduser().resolve(), vault.resolve()
    try:
        if not path.exists():
            raise UserError("there is no such file or folder.")
        if path == vault:
            raise UserError("it is the vault itself. Name another with --vault DIR.")
        if as_rooms and not path.is_dir():
            raise UserError("--as-rooms needs a folder.")
        if as_rooms:
            draft = read_folder(path, vault)
        else:
            draft = _read_directory(path, user) if path.is_dir() else _read_file(path, user)
        if not (draft.things or draft.lore):
            raise UserError("there is nothing in it.")
    except UserError as error:
        raise UserError(f"Cannot import {path}: {error}") from None
    return draft
