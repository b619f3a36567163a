"""A small source of each format, and the files that carry cards."""

import base64
import io
import json
import struct
import zlib
from zipfile import ZIP_DEFLATED, ZipFile

DATA = {
    "name": "Brannock",
    "description": "{{Char}} keeps a lighthouse.\r\n## Past\n<BOT> has a grey beard. "
    "He owes <USER> %%five%% [[coins]].",
    "personality": "gruff",
    "scenario": "{{user}} is shipwrecked.",
    "first_mes": "Wipe your feet, {{USER}}.",
    "mes_example": "<START>\n{{user}}: Cold?\n{{char}}: Always.",
    "creator_notes": "A NOTE TO READERS",
    "system_prompt": "AN INSTRUCTION",
    "alternate_greetings": ["You again,\n{{user}}?"],
    "tags": ["sea", "1984"],
    "creator": "someone",
    "character_version": "1.10",
    "character_book": {
        "entries": [
            {
                "keys": ["lamp"],
                "content": "{{char}} lights the lamp at dusk.",
                "enabled": True,
                "insertion_order": 5,
            },
            {"keys": [], "comment": "Weather: bad?", "content": "It always rains.", "constant": True},
            {"keys": ["wreck"], "content": "Disabled.", "enabled": False},
            {"keys": ["nothing"], "content": ""},
        ]
    },
}
V2 = {"spec": "chara_card_v2", "spec_version": "2.0", "data": DATA}
TAVERN = {
    "entries": {
        "0": {
            "uid": 0, "key": ["tide"], "keysecondary": ["moon"], "comment": "Tides", "content": "Tides turn.",
            "constant": False, "selective": True, "selectiveLogic": 0, "order": 900, "position": 0,
            "disable": False, "probability": 100, "useProbability": True, "depth": 4, "group": "",
            "caseSensitive": None, "excludeRecursion": False, "sticky": 0, "displayIndex": 0,
            "characterFilter": {"isExclude": False, "names": [], "tags": []},
        },
    }
}  # fmt: skip
V3_BOOK = {
    "spec": "lorebook_v3",
    "data": {
        "name": "Coast",
        "extensions": {},
        "entries": [
            {
                "keys": ["tide"], "secondary_keys": ["moon"], "selective": True, "name": "Tides", "id": 1,
                "content": "Tides turn.", "enabled": True, "insertion_order": 900, "priority": 10,
                "use_regex": False, "case_sensitive": False, "position": "before_char", "extensions": {},
            }
        ],
    },
}  # fmt: skip
NOVELAI = {
    "lorebookVersion": 5,
    "entries": [
        {
            "text": "Tides turn.", "displayName": "Tides", "keys": ["tide & moon"], "enabled": True,
            "forceActivation": False, "searchRange": 1000, "contextConfig": {"budgetPriority": 900},
            "lastUpdatedAt": 1,
        }
    ],
}  # fmt: skip
AGNAI = {
    "kind": "memory",
    "name": "Coast",
    "entries": [
        {
            "name": "Tides",
            "entry": "Tides turn.",
            "keywords": ["tide"],
            "priority": 0,
            "weight": 900,
            "enabled": True,
        }
    ],
}
RISU = {
    "type": "risu",
    "ver": 1,
    "data": [
        {
            "key": "tide, 潮", "secondkey": "moon", "selective": True, "comment": "Tides", "mode": "normal",
            "content": "Tides turn.", "insertorder": 900, "alwaysActive": False, "useRegex": False,
        }
    ],
}  # fmt: skip


def chunk(kind, body):
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def picture(*chunks):
    return b"\x89PNG\r\n\x1a\n" + b"".join([chunk(b"IHDR", bytes(13)), *chunks, chunk(b"IEND", b"")])


def card_chunk(keyword, card):
    return chunk(b"tEXt", keyword.encode() + b"\0" + base64.b64encode(json.dumps(card).encode()))


def png(**cards):
    return picture(*(card_chunk(keyword, card) for keyword, card in cards.items()))


def archive(files, method=ZIP_DEFLATED):
    packed = io.BytesIO()
    with ZipFile(packed, "w", method) as zipped:
        for name, data in files.items():
            zipped.writestr(name, json.dumps(data) if isinstance(data, dict) else data)
    return packed.getvalue()


def file(folder, data, name="card.bin"):
    (folder / name).write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())
    return folder / name
