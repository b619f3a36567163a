"""The zip reader: any bytes are read or refused, a card comes out whole, and every other file is named."""

import io
import zlib
from zipfile import ZIP_STORED, ZipFile

from miniworld.errors import UserError
from miniworld.importers.cards.charx import card_in
from tests.importers.samples import archive

CARD = b'{"name": "Odo", "personality": "calm"}'
FILES = {"card.json": CARD, "assets/icon/main.png": b"x" * 50, "module.risum": b"y"}
SEEDS = [
    archive(FILES),
    archive(FILES, ZIP_STORED),
    archive({"Odo/card.json": CARD}),
    b"\xff\xd8" + archive(FILES),
]
WORDS = [
    b"PK\1\2", b"PK\3\4", b"PK\5\6", b"PK\6\6", b"PK\6\7", b"\1\0\x10\0", b"\xff\xff\xff\xff",
    b"card.json", b"../", b"C:\\", b"\xff\xa1",
]  # fmt: skip


def check(data):
    assert card_in(io.BytesIO(archive({"card.json": data})))[0] == data
    try:
        card, left_out = card_in(io.BytesIO(data))
    except UserError:
        return
    files = [member for member in ZipFile(io.BytesIO(data)).infolist() if not member.filename.endswith("/")]
    unnamed = [
        member
        for member in files
        if not any(remark.what.startswith(member.filename.partition("/")[0]) for remark in left_out)
    ]
    assert len(unnamed) <= 1
    assert any(
        zlib.crc32(card) == member.CRC for member in files if member.filename.lower().endswith("card.json")
    )
