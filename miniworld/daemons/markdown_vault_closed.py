"""Reading a vault without opening it: no lock is taken and nothing is written, so it may be in use."""

from pathlib import Path

from miniworld.daemons.text_manager import TextReader, default_texts
from miniworld.storage.vault import Vault
from miniworld.world.world import World


def read_vault(path: Path) -> Vault:
    """Its `world` holds the files, and whatever the journal has that they do not yet."""
    texts = default_texts()
    vault = Vault(path, World(texts), TextReader(texts))
    vault.load()
    return vault
