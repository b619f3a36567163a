"""Finds the character card inside a PNG picture."""

import base64
import binascii
import struct
import zlib

from miniworld.errors import UserError
from miniworld.importers.draft import MAX_SOURCE_BYTES

SIGNATURE = b"\x89PNG\r\n\x1a\n"
_CARD_KEYWORDS = (b"ccv3", b"chara")  # The newer is preferred.


def _text_chunks(picture: bytes) -> dict[bytes, bytes]:
    texts = {}
    position, kind = len(SIGNATURE), b""
    while kind != b"IEND":
        try:
            length, kind = struct.unpack_from(">I4s", picture, position)
            body, _ = struct.unpack_from(f">{length}sI", picture, position + 8)
        except struct.error:
            raise UserError("the picture is cut short. Download it again.") from None
        position += length + 12
        keyword, _, text = body.partition(b"\0")
        if kind in (b"tEXt", b"zTXt", b"iTXt") and keyword.lower() in _CARD_KEYWORDS:
            compressed = kind == b"zTXt" or (kind == b"iTXt" and text[:1] == b"\1")
            text = {b"zTXt": text[1:], b"iTXt": text[2:].split(b"\0", 2)[-1]}.get(kind, text)
            texts[keyword.lower()] = (
                zlib.decompressobj().decompress(text, MAX_SOURCE_BYTES) if compressed else text
            )
    return texts


def card_in(picture: bytes) -> bytes:
    """The card's JSON."""
    try:
        texts = _text_chunks(picture)
        for keyword in _CARD_KEYWORDS:
            if text := texts.get(keyword):
                return base64.b64decode(text + b"==")
    except (binascii.Error, zlib.error):
        raise UserError("the card inside the picture is damaged.") from None
    raise UserError("the picture holds no character card. Sites that resize a picture strip its card.")
