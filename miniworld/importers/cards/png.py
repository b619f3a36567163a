"""Finds the character card or lorebook inside a PNG picture."""

import base64
import binascii
import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from miniworld.errors import UserError
from miniworld.importers.draft import Remark
from miniworld.importers.limits import MAX_PNG_CHUNKS, MAX_PNG_TEXTS, MAX_SOURCE_BYTES, at_most, no_larger

SIGNATURE = b"\x89PNG\r\n\x1a\n"
# In order of preference: a V3 card, an older one, a NovelAI lorebook.
_KEYWORDS = (b"ccv3", b"chara", b"naidata")
# Risu stores each of a card's pictures as a text chunk, and a card may have thousands.
_ASSET = b"chara-ext-asset"
_LONGEST_KEYWORD = 80
_AGAIN = "Export the card again."


class _Text(NamedTuple):
    kind: bytes
    keyword: bytes
    body: memoryview
    checksum: int


def _text_chunks(picture: memoryview) -> Iterator[_Text]:
    position, kind, chunks = len(SIGNATURE), b"", 0
    while kind != b"IEND":
        chunks += 1
        at_most(MAX_PNG_CHUNKS, chunks, "the picture has more than {} chunks.", _AGAIN)
        try:
            length, kind = struct.unpack_from(">I4s", picture, position)
            (checksum,) = struct.unpack_from(">I", picture, position + 8 + length)
        except struct.error:
            raise UserError("the picture is cut short. Download it again.") from None
        if kind in (b"tEXt", b"zTXt", b"iTXt"):
            body = picture[position + 8 : position + 8 + length]
            yield _Text(kind, bytes(body[:_LONGEST_KEYWORD]).partition(b"\0")[0].lower(), body, checksum)
        position += length + 12


def _unpacked(chunk: _Text) -> bytes:
    damaged = UserError("the card inside the picture is damaged. Download it again.")
    if zlib.crc32(chunk.body, zlib.crc32(chunk.kind)) != chunk.checksum:
        raise damaged
    text = bytes(chunk.body[len(chunk.keyword) + 1 :])
    compressed = chunk.kind == b"zTXt" or (chunk.kind == b"iTXt" and text[:1] == b"\1")
    if chunk.kind != b"tEXt":
        text = text[1:] if chunk.kind == b"zTXt" else text[2:].split(b"\0", 2)[-1]
    try:
        if compressed:
            inflater = zlib.decompressobj()
            text = inflater.decompress(text, MAX_SOURCE_BYTES + 1)
            no_larger(MAX_SOURCE_BYTES, len(text), "the card, once unpacked,")
            if not inflater.eof:
                raise damaged
        return base64.b64decode(text + b"==")
    except (binascii.Error, zlib.error):
        raise damaged from None


def card_in(picture: bytes) -> tuple[bytes, list[Remark]]:
    """Give the card's JSON, and what else the file holds. Only that one chunk is unpacked."""
    texts, assets = [], 0
    for chunk in _text_chunks(memoryview(picture)):
        if chunk.keyword.startswith(_ASSET):
            assets += 1
        else:
            texts.append(chunk)
            at_most(MAX_PNG_TEXTS, len(texts), "the picture has more than {} text chunks.", _AGAIN)
    cards = (text for keyword in _KEYWORDS for text in reversed(texts) if text.keyword == keyword)
    card = next((text for text in cards if len(text.body) > len(text.keyword) + 1), None)
    if card is None:
        raise UserError("the picture holds no character card. Sites that resize a picture strip its card.")
    left_out = [
        Remark(f"the picture{f' and {assets:,} more inside it' if assets else ''}", "this world is text")
    ]
    for text in texts:
        is_older_copy = (card.keyword, text.keyword) == (b"ccv3", b"chara")
        if text.checksum != card.checksum and not is_older_copy:
            why = "another card; the last counts" if text.keyword in _KEYWORDS else "no part of the card"
            left_out.append(Remark(f'the picture\'s text "{text.keyword.decode("latin-1")}"', why))
    return _unpacked(card), left_out
