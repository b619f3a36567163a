"""Finds the character card inside a CHARX file, which is a zip. Nothing is unpacked to disk."""

import io
import zlib
from collections import Counter
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from miniworld.errors import UserError
from miniworld.importers.draft import Remark
from miniworld.importers.limits import (
    MAX_SOURCE_BYTES,
    MAX_ZIP_BYTES,
    MAX_ZIP_INDEX_BYTES,
    MAX_ZIP_MEMBERS,
    MAX_ZIP_RATIO,
    at_most,
    no_larger,
)
from miniworld.storage.past.archive import Refused, refuse_escapes

SIGNATURE = b"PK"
CARD = "card.json"
_ENCRYPTED = 1


class _Guarded:
    """Refuses an oversize index. `ZipFile` fetches that in one read, and parses it before we can count it."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.seek, self.tell, self.seekable = file, file.seek, file.tell, file.seekable
        self.reading_index = True

    def read(self, size: int = -1, /) -> bytes:
        if self.reading_index:
            no_larger(MAX_ZIP_INDEX_BYTES, size, "the archive's list of files")
        return self._file.read(size)


def _refuse_unsafe(members: list[ZipInfo], size: int) -> None:
    at_most(MAX_ZIP_MEMBERS, len(members), "the archive has more than {} files.")
    refuse_escapes(members)
    unpacked = sum(member.file_size for member in members)
    if unpacked > MAX_SOURCE_BYTES:
        cause = "the archive unpacks to more than {} times its size."
        at_most(MAX_ZIP_RATIO, -(-unpacked // size), cause, "No card does.")


def _card_among(members: list[ZipInfo]) -> ZipInfo:
    # Zipping a card's folder again puts the folder itself in the archive.
    cards = [member for member in members if member.filename.lower() == CARD] or [
        member for member in members if member.filename.lower().partition("/")[2] == CARD
    ]
    if len(cards) != 1:
        raise UserError(f"it is a zip with {len(cards) or 'no'} {CARD} at its root, where a CHARX has one.")
    card = cards[0]
    if card.flag_bits & _ENCRYPTED:
        raise UserError("the archive needs a password. Unpack it, and import its card.json.")
    # The other methods unpack without regard to the size that was asked for.
    if card.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise UserError("the archive is packed in an unusual way. Unpack it, and import its card.json.")
    no_larger(MAX_SOURCE_BYTES, card.file_size, "the card, once unpacked,")
    return card


def card_in(file: IO[bytes]) -> tuple[bytes, list[Remark]]:
    """Give the card's JSON, and what else the archive holds."""
    size = file.seek(0, io.SEEK_END)
    no_larger(MAX_ZIP_BYTES, size, "the archive", "Unpack it, and import its card.json.")
    guarded = _Guarded(file)
    try:
        with ZipFile(guarded) as archive:
            guarded.reading_index = False
            members = archive.infolist()
            _refuse_unsafe(members, size)
            card = _card_among(members)
            with archive.open(card) as packed:
                # One byte more, so that the end is reached and its checksum compared.
                data = packed.read(card.file_size + 1)
    except Refused as error:
        raise UserError(str(error)) from None
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, OverflowError, ValueError):
        raise UserError("the archive is damaged or cut short. Download it again.") from None
    others = Counter(
        "".join(member.filename.partition("/")[:2])
        for member in members
        if member is not card and not member.filename.endswith("/")
    )
    names = (f"{name} ({count:,} in it)" if name.endswith("/") else name for name, count in others.items())
    return data, [Remark(name, f"only the archive's {CARD} is read") for name in names]
