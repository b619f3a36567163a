"""The PNG reader: any bytes are read or refused, and whatever is put in a picture comes out the same."""

import base64
import zlib
from contextlib import suppress

from miniworld.errors import UserError
from miniworld.importers.cards.png import SIGNATURE, card_in
from tests.importers.samples import chunk, picture

CARD = b'{"name": "Odo", "personality": "calm"}'
WORDS = [
    b"tEXt",
    b"zTXt",
    b"iTXt",
    b"IEND",
    b"chara\0",
    b"ccv3\0",
    b"naidata\0",
    b"chara-ext-asset_:0\0",
    b"==",
]


def carriers(card):
    text = base64.b64encode(card)
    return [
        chunk(b"tEXt", b"chara\0" + text),
        chunk(b"zTXt", b"ccv3\0\0" + zlib.compress(text)),
        chunk(b"iTXt", b"chara\0\0\0en\0\0" + text),
        chunk(b"iTXt", b"Chara\0\1\0\0\0" + zlib.compress(text)),
    ]


SEEDS = [*map(picture, carriers(CARD)), picture(chunk(b"tEXt", b"Title\0x"), *carriers(CARD))]


def with_true_checksums(data):
    """Without this, nearly every change would be stopped by a checksum."""
    chunks, position = [], len(SIGNATURE)
    while position + 12 <= len(data):
        end = position + 8 + int.from_bytes(data[position : position + 4])
        chunks.append(chunk(data[position + 4 : position + 8], data[position + 8 : end]))
        position = end + 4
    return picture(*chunks)


def check(data):
    for candidate in (data, with_true_checksums(data)):
        with suppress(UserError):
            card_in(candidate)
    if data:
        carrier = carriers(data)[len(data) % 4]
        assert card_in(picture(chunk(b"IDAT", data), carrier))[0] == data
