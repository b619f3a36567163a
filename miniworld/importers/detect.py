"""Works out what a path holds, by its content, and reads it."""

import codecs
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from miniworld.errors import UserError
from miniworld.importers.cards import charx, png
from miniworld.importers.cards.reading import is_card, read_card
from miniworld.importers.draft import Draft, Remark
from miniworld.importers.dustwood import is_dustwood, read_dustwood
from miniworld.importers.files import read_bytes, read_json, text_of
from miniworld.importers.folders import read_folder
from miniworld.importers.godot.vault import godot_root, read_godot
from miniworld.importers.limits import MAX_INI_BYTES, MAX_SOURCE_BYTES
from miniworld.importers.lore.books import is_lorebook, read_lorebook
from miniworld.importers.moollm import ROOM_FILES, read_moollm
from miniworld.storage.disk.faults import MAX_LINE_LENGTH, PastLimit, Unreadable

_UNKNOWN = "it is not a character card (PNG, JSON or CHARX), a lorebook or a Dustwood world.ini."
_JPEG = b"\xff\xd8\xff"
# What may come before JSON's first mark, in any encoding that it can have.
_PADDING = codecs.BOM_UTF8 + codecs.BOM_UTF16_LE + b"\0 \t\r\n"
_SNIFFED = 4096


class Cast(NamedTuple):
    """Who in the world a card or a lorebook speaks of."""

    user: str
    # The name and the `#id` of the one character who is to know a lorebook.
    owner: tuple[str, str] | None = None


def read_card_or_lorebook(
    data: bytes, file_name: str, cast: Callable[[], Cast], beside: list[Remark] | None = None
) -> Draft:
    """`beside` is what else the picture or archive held, if the JSON came out of one."""
    value, overwritten = read_json(data)
    if not isinstance(value, dict) or not (is_card(value) or is_lorebook(value) or beside is not None):
        raise UserError("it is JSON, but neither a character card nor a lorebook.")

    def read(cast: Cast) -> Draft:
        if is_lorebook(value) and not is_card(value):
            return read_lorebook(value, file_name, *cast)
        return read_card(value, file_name, cast.user)

    if len(data) > MAX_LINE_LENGTH:
        # It may be past a limit, which is found sooner without loading the world for its names.
        read(Cast("you"))
    draft = read(cast())
    draft.left_out += overwritten + (beside or [])
    return draft


def _read_file(path: Path, cast: Callable[[], Cast]) -> Draft:
    if not path.is_file():
        raise UserError("it is not an ordinary file.")
    with path.open("rb") as file:
        head = file.read(_SNIFFED)
        # Risu also puts the archive behind a picture.
        if head.startswith(charx.SIGNATURE) or (head.startswith(_JPEG) and zipfile.is_zipfile(file)):
            data, beside = charx.card_in(file)
            return read_card_or_lorebook(data, path.stem, cast, beside)
    if head.startswith(png.SIGNATURE):
        data, beside = png.card_in(read_bytes(path, MAX_SOURCE_BYTES))
        return read_card_or_lorebook(data, path.stem, cast, beside)
    marks = head.translate(None, _PADDING)
    if path.name.lower() in ROOM_FILES and (draft := read_moollm(path.parent)):
        return draft
    if marks.startswith((b"{", b"[{", b"[[")) or (marks.startswith((b"```", b"//")) and b'{"' in marks):
        return read_card_or_lorebook(read_bytes(path, MAX_SOURCE_BYTES), path.stem, cast)
    try:
        text = text_of(read_bytes(path, MAX_INI_BYTES, "it is no card or lorebook, and as a world.ini it"))
    except PastLimit:
        raise
    except Unreadable:
        raise UserError(f"{_UNKNOWN} If it is text, save it as UTF-8.") from None
    if is_dustwood(text):
        return read_dustwood(text)
    raise UserError(_UNKNOWN if text.strip() else "the file is empty.")


def _read_directory(path: Path, cast: Callable[[], Cast]) -> Draft:
    if root := godot_root(path):
        return read_godot(root)
    for known in ("world.ini", "data/world.ini", charx.CARD):
        if (path / known).is_file():
            draft = _read_file(path / known, cast)
            draft.leave_out("the rest of the folder", f"only {known} is read")
            return draft
    if adventure := read_moollm(path):
        return adventure
    raise UserError(
        "it holds no Godot Miniworld vault, world.ini or ROOM.yml. To take any folder, add --as-rooms."
    )


def read_source(path: Path, *, vault: Path, cast: Callable[[], Cast], as_rooms: bool = False) -> Draft:
    """`cast` is asked for late, so that an oversize source is refused without waiting for the world."""
    if not path.exists():
        raise UserError("there is no such file or folder.")
    if path == vault:
        raise UserError("it is the vault itself. Name another with --vault DIR.")
    if as_rooms and not path.is_dir():
        raise UserError("--as-rooms needs a folder.")
    try:
        if as_rooms:
            draft = read_folder(path, vault)
        else:
            draft = _read_directory(path, cast) if path.is_dir() else _read_file(path, cast)
    except OSError as error:
        raise UserError(f"{error.filename or 'it'} cannot be read: {error.strerror}.") from None
    if not (draft.things or draft.lore):
        raise UserError(" ".join(["there is nothing in it.", *(f"{each}." for each in draft.left_out[:3])]))
    return draft
