"""The readers of a `world.ini`, a `ROOM.yml` and a Godot page: what is accepted must read back the same.

An input's first byte says which of the files it is.
"""

import atexit
import tempfile
from pathlib import Path
from textwrap import dedent

from miniworld.bundled import bundled_worlds
from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.daemons.world_keeper.daemon import standard_registry
from miniworld.errors import UserError
from miniworld.importers.detect import Cast, read_source
from miniworld.importers.rehearsal import rehearse
from miniworld.importers.report import report
from miniworld.storage.markdown.codec import Reading
from miniworld.storage.markdown.document import Document
from tests.importers.test_worlds import DUSTWOOD, GODOT, MOOLLM
from tests.support import write_files

PAGES = (
    "world/locations/The_Caf.md",
    "agents/Zo/agent.md",
    "agents/Zo/memories/001.md",
    "agents/Zo/notes/herons.md",
)
# Each tree, and the path in it that an input replaces.
PLACES = [
    ({"world.ini": DUSTWOOD}, "world.ini"),
    (MOOLLM, "start/ROOM.yml"),
    (MOOLLM, "start/lamp.yml"),
    *((GODOT, path) for path in PAGES),
]
SEEDS = [bytes([number]) + dedent(tree[path]).lstrip().encode() for number, (tree, path) in enumerate(PLACES)]
WORDS = [
    b"[Room1]\n",
    b"\n## Exits\n",
    b"\n## ",
    b"\n- ",
    b"[[",
    b"]]",
    b" | ",
    b"---\n",
    b"&a ",
    b"*a",
    b"null",
    b"%%",
]
REGISTRY = standard_registry()
SCRATCH = tempfile.TemporaryDirectory()
atexit.register(SCRATCH.cleanup)
SOURCES = [write_files(Path(SCRATCH.name, str(number)), tree) for number, (tree, _) in enumerate(PLACES)]


def check(data):
    number = data[0] % len(PLACES) if data else 0
    source = SOURCES[number]
    (source / PLACES[number][1]).write_bytes(data[1:])
    try:
        draft = read_source(source, vault=source / "vault", cast=lambda: Cast("Wren"))
        vault = read_vault(bundled_worlds()["empty"])
        rehearsal = rehearse(draft, vault, REGISTRY, None, vault.folder)
    except UserError:
        return
    report(draft, rehearsal.outcome, [], dry_run=True)
    for id in rehearsal.outcome.tx.data["added"]:
        record, obj = vault.catalog.objects[id], vault.world.objects[id]
        reading = Reading(Document(rehearsal.files[record.path]), record.path, vault.catalog.links)
        own = {key: value for key, value in obj.fields.items() if ":" not in key}
        read_back = reading.fields(obj.type, None)
        assert read_back == own, (read_back, own)
