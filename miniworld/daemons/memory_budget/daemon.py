"""MemoryBudget: divides real RAM among the caches, and answers `@memory-status`. Disk keeps everything."""

from __future__ import annotations

import asyncio
from typing import NamedTuple

from miniworld.commands import requests
from miniworld.daemons.hub import Answer, Daemon, Hub, Viewer
from miniworld.daemons.librarian import Librarian
from miniworld.daemons.ram_limits import Ram, measure
from miniworld.daemons.shoggoth.daemon import Shoggoth
from miniworld.models.download import size_in_words
from miniworld.storage.index.client import IndexUnavailable
from miniworld.storage.index.records import Stock
from miniworld.world.components.memory import Memories
from miniworld.world.objects import WorldObject
from miniworld.world.rights import is_wizard
from miniworld.world.text import counted
from miniworld.world.world import RECENT_MEMORIES, World

_MEASURE_EVERY = 15.0
_MEMORY_BYTES = 400
# A prompt's history needs this many, however short RAM is.
_FEWEST_RECENT = 100
# A crowd shares this many between them, so that RAM does not grow with the length of a run.
_RECENT_IN_ALL = 100_000
_MOST_LISTED = 30


class Shares(NamedTuple):
    """Bytes for the embedded model's prompt caches, for the search index and for recent memories."""

    prompts: int
    search: int
    recent: int


def divide(ram: Ram, held: int, share: float) -> Shares:
    """What the caches hold counts as free, or each measurement would shrink them further."""
    whole = min(ram.available + held, ram.total) * share
    return Shares(int(whole * 0.6), int(whole * 0.3), int(whole * 0.1))


def _recent_limit(in_all: int, world: World) -> int:
    each = in_all // max(len(world.all_with(Memories)), 1)
    return max(min(each // 100 * 100, RECENT_MEMORIES), _FEWEST_RECENT)


class MemoryBudget(Daemon):
    def __init__(self, hub: Hub, shoggoth: Shoggoth, librarian: Librarian) -> None:
        super().__init__(hub)
        self._shoggoth = shoggoth
        self._librarian = librarian

    async def start(self) -> None:
        self.hub.serve(requests.MemoryStatus, self._answer_status)
        self.rebalance()
        world = self.hub.world
        if not self.hub.live and (limit := _recent_limit(_RECENT_IN_ALL, world)) != world.recent_limit:
            world.keep_recent(limit)
        self.spawn(self._keep_measuring())

    def rebalance(self) -> tuple[Ram, Shares]:
        world, recall = self.hub.world, self._librarian.recall
        ram = measure()
        shares = divide(ram, self._shoggoth.cache_bytes + recall.cache_bytes, self.hub.config.memory_share)
        self._shoggoth.set_cache_budget(shares.prompts)
        recall.budget = shares.search
        limit = _recent_limit(min(shares.recent // _MEMORY_BYTES, _RECENT_IN_ALL), world)
        # Recent memories shape prompts, so a repeatable run must not let other programs decide them.
        if self.hub.live and limit != world.recent_limit:
            world.keep_recent(limit)
        return ram, shares

    async def _keep_measuring(self) -> None:
        while True:
            await asyncio.sleep(_MEASURE_EVERY)
            self.rebalance()

    async def _answer_status(self, request: requests.MemoryStatus, viewer: Viewer | None) -> Answer:
        librarian = self._librarian
        asker, named = librarian.character(request.asker), request.character
        overview = is_wizard(asker) and named is None
        characters = [asker if named is None else librarian.character(named)]
        if overview:
            everyone = self.hub.world.all_with(Memories)
            characters += [other for other in everyone if other is not asker and Memories.kept_by(other)]
        try:
            stocks = {one: await librarian.recall.audit(librarian.holdings(one)) for one in characters}
        except IndexUnavailable as error:
            raise librarian.refusal(error, viewer) from error
        listed = sorted(stocks, key=lambda one: (one is not asker, not stocks[one].unreadable))
        lines = [line for one in listed[:_MOST_LISTED] for line in self._describe(one, stocks[one])]
        if rest := listed[_MOST_LISTED:]:
            memories = counted(sum(stocks[one].memories for one in rest), "memory", "memories")
            backlog = sum(stocks[one].backlog for one in rest)
            lines.append(f"{counted(len(rest), 'other')}: {memories}, {backlog:,} waiting to be embedded.")
        return Answer("\n".join([*lines, *(self._describe_machine() if overview else [])]))

    def _describe(self, character: WorldObject, stock: Stock) -> list[str]:
        recall = self._librarian.recall
        unsaved = len(self._librarian.holdings(character).unsaved)
        held = f"{counted(stock.memories, 'memory', 'memories')} in {counted(stock.files, 'file')}"
        held += f" ({unsaved:,} not yet saved)" if unsaved else ""
        held += f", {counted(len(Memories(character).notes), 'note')}."
        if not stock.texts:
            indexed = ""
        elif recall.problem or not recall.embedder:
            indexed = " Indexed by words only."
        elif stock.backlog:
            indexed = f" Indexed by words; {stock.backlog:,} of {stock.texts:,} waiting to be embedded."
        else:
            indexed = " All indexed."
        lines = [f"{character.name}: {held}{indexed}"]
        lines += [f"  Unreadable: {problem}" for problem in stock.unreadable[:5]]
        if len(stock.unreadable) > 5:
            lines.append(f"  And {len(stock.unreadable) - 5:,} more; `miniworld check` lists them.")
        return lines

    def _describe_machine(self) -> list[str]:
        recall, size = self._librarian.recall, size_in_words
        ram, shares = self.rebalance()
        state = "loading" if recall.is_loading else "loaded" if recall.space else "not loaded"
        embedder = f"{recall.embedder.name}, {state}." if recall.embedder else "off."
        return [
            f"Embedder: {recall.problem or embedder}",
            f"RAM: {size(ram.available)} free of {size(ram.total)}"
            + (", the container's limit." if ram.limited else "."),
            f"Caches: search index {size(recall.cache_bytes)} of {size(shares.search)}, "
            f"prompts {size(self._shoggoth.cache_bytes)} of {size(shares.prompts)}, "
            f"the latest {self.hub.world.recent_limit} memories of each character.",
        ]
