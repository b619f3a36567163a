"""The indexes of other vaults in one vault's worker, since a process with Chroma in it is large."""

from pathlib import Path
from typing import Any

from miniworld.storage.index.indexer import Indexer

Address = tuple[Path, Path, str | None]


class Lodgers:
    def __init__(self) -> None:
        self._indexers: dict[Address, Indexer] = {}

    def call(self, address: Address, method: str, *args: object) -> Any:
        if address not in self._indexers:
            self._indexers[address] = Indexer(*address)
        return getattr(self._indexers[address], method)(*args)

    def close(self, address: Address) -> None:
        if indexer := self._indexers.pop(address, None):
            indexer.close()
