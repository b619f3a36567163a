"""Reading a vault without opening it: no lock is taken and nothing is written, so it may be in use."""

import shutil
import weakref
from pathlib import Path

from miniworld.daemons.text_manager import TextManager
from miniworld.storage.disk import batch
from miniworld.storage.disk.files import Folder
from miniworld.storage.past.checkpoint import CHECKPOINT, Checkpoint
from miniworld.storage.past.scratch import scratch_copy
from miniworld.storage.vault import Vault
from miniworld.world.world import World


def _load(path: Path) -> Vault:
    texts = TextManager()
    vault = Vault(path, World(texts.defaults), texts.read)
    vault.load()
    return vault


def read_vault(path: Path) -> Vault:
    """Its `world` holds the files, and whatever the journal has that they do not yet."""
    folder = Folder(path)
    before, checkpoint = folder.stamp(CHECKPOINT), Checkpoint.read(folder)
    if not (checkpoint and checkpoint.steps):
        vault = _load(path)
        if folder.stamp(CHECKPOINT) == before:
            return vault
    # A save is under way, or was when the process died. It is finished on a copy.
    copy = Folder(scratch_copy(path))
    if checkpoint := Checkpoint.read(copy):
        batch.run(copy, batch.from_data(checkpoint.steps), repeating=True)
    vault = _load(copy.root)
    weakref.finalize(vault.folder, shutil.rmtree, copy.root, ignore_errors=True)
    return vault
