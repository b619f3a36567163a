"""The journal, the checkpoint and the ledger: damage costs only what it touches, and forgery is refused.

The first byte says what the rest is: a damaged journal, a journal whose checksums are then made right, a
checkpoint likewise, or a ledger.
"""

import asyncio
import json
import re
from contextlib import suppress

from benchmarks.faults.samples import killed, laid_out, play
from benchmarks.faults.sessions import parts
from miniworld.commands.engine.inputs import apply_input
from miniworld.errors import UserError
from miniworld.storage.disk.files import Folder
from miniworld.storage.ledger import LEDGER
from miniworld.storage.past.checkpoint import CHECKPOINT
from miniworld.storage.past.lines import path_of, sealed
from miniworld.storage.past.playback import Replay, chronicle
from miniworld.world.world import World

JOURNAL = path_of(2)
FILES = [JOURNAL, JOURNAL, CHECKPOINT, LEDGER]
ENTRIES = killed()[JOURNAL].splitlines()[1:]
SEEDS = [bytes([mode]) + killed()[path] for mode, path in enumerate(FILES)]
WORDS = [
    b"\n",
    b"\r\n",
    b"\0\0\0\0",
    b'{"n":',
    b',"sum":"',
    b',"prev":"',
    b'"input":',
    b"null",
    b"1e999",
    b"NaN",
]
VALUES = [
    None,
    True,
    -1,
    0,
    2,
    5,
    10**30,
    1e300,
    "",
    "room",
    "type",
    "location",
    "\ud800",
    [],
    {},
    [[]],
    {"to": 9},
]
_SEAL = re.compile(rb'(,"prev":"\w*")?,"sum":"\w*"\}$')


def mutate(data, chance):
    """Put another value in some place of one line's JSON."""
    rows = data[1:].split(b"\n")
    at = chance.randrange(len(rows))
    with suppress(ValueError, RecursionError):
        places, waiting = [], [row := json.loads(rows[at])]
        for holder in (each for each in waiting if isinstance(each, list | dict)):
            keys = list(holder) if isinstance(holder, dict) else range(len(holder))
            places += [(holder, key) for key in keys]
            waiting += [holder[key] for key in keys]
        if places:
            holder, key = chance.choice(places)
            holder[key] = json.loads(json.dumps(chance.choice(chance.choice([VALUES, waiting]))))
            rows[at] = json.dumps(row, separators=(",", ":")).encode()
    return data[:1] + b"\n".join(rows)


def resealed(raw):
    text, checksum = b"", None
    for row in filter(None, raw.split(b"\n")):
        line, checksum = sealed(_SEAL.sub(b"}", row), checksum)
        text += line
    return text


def read_back(folder):
    texts, registry, _ = parts()
    with suppress(UserError):
        chronicle(folder, "Title", set())
    with suppress(UserError):
        list(Replay(folder, lambda: World(texts.defaults), lambda w, i: apply_input(w, registry, i).tx).run())


def check(data):
    mode, raw = data[0] % 4 if data else 0, data[1:]
    with laid_out(killed() | {FILES[mode]: resealed(raw) if mode in (1, 2) else raw}) as root:
        read_back(Folder(root))
        try:
            host, _ = asyncio.run(play(root, ["look", "@undo", "say Again"]))
        except UserError:
            assert mode, "Mere damage must not keep a world from opening."
            return
    if mode == 0:
        heard = " ".join(memory.text for held in host.world.recent.values() for memory in held)
        whole = [entry for entry in ENTRIES if entry in raw]
        for word in re.findall(rb'"say (\w+)"', b"".join(whole)):
            assert word.decode() in heard
        is_torn = whole == ENTRIES[:-1] and ENTRIES[-1].startswith(raw.rpartition(b"\n")[2][:9] or b"?")
        assert whole == ENTRIES or is_torn or host.store.losses
