"""Librarian: keeps the search index up with the world, and answers `recall`."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Sequence
from typing import Protocol

from miniworld.commands import requests
from miniworld.commands.engine.inputs import Outcome
from miniworld.daemons.hub import Answer, Daemon, Hub, Level, Viewer
from miniworld.errors import UserError
from miniworld.language.words import words
from miniworld.minds.knowing.finding import Finder
from miniworld.minds.moment import Moment
from miniworld.minds.recall.excerpts import cut_down, for_prompt, for_reader
from miniworld.minds.recall.relevance import is_helpful, just_met, query_of, would_betray
from miniworld.minds.recall.search import BATCH, Found, Recall
from miniworld.minds.understanding.service import Understanding
from miniworld.minds.words.meaning import Meanings
from miniworld.models.reader.client import Reader
from miniworld.storage.disk.files import Folder, Stamp
from miniworld.storage.index.client import IndexClient, IndexUnavailable
from miniworld.storage.index.records import Hit, Holdings, Question
from miniworld.world.components.memory import NOTE, Memories
from miniworld.world.components.thinker import PERSON, Thinker
from miniworld.world.components.vector_store import Passage, VectorStore
from miniworld.world.events import Memory
from miniworld.world.objects import WorldObject
from miniworld.world.text import counted, fill

# In a live world, the seconds that a person's search and an agent's turn wait for the backlog.
PATIENCE = 45.0
_TURN_PATIENCE = 0.5
# New lines gather for this long, so that they are embedded in batches.
_GATHER = 3.0
# The least time between looks for files that were changed by hand. Each search looks for itself.
_LOOK_EVERY = 10.0
_LONGEST_QUERY = 1000
# How many memories enter a prompt and the words of each, for a small model and for a large one.
_RECALLED = {True: (2, 25), False: (5, 60)}
# How many older memories are looked through for the answer to a question.
_EVIDENCE = 16
_UNAVAILABLE = "Memories cannot be searched just now."


class Archive(Protocol):
    def memory_folder(self, character: int, /) -> str | None: ...
    def unsaved_memories(self, character: int, /) -> Sequence[Memory]: ...
    async def refresh(self) -> None: ...


class Librarian(Daemon):
    """In a live world it indexes as things happen. Otherwise it does nothing until a search."""

    def __init__(self, hub: Hub, archive: Archive, lender: Librarian | None = None) -> None:
        """With a `lender` it keeps an index of its own, and starts no process."""
        super().__init__(hub)
        self._archive = archive
        self._files = Folder(hub.path)
        self._lender, lent = lender, lender.recall if lender else None
        index = IndexClient(hub.path, hub.config.chroma_url, hub.log, lent.index if lent else None)
        self.recall: Recall = Recall(index, hub.config, hub.log, self._report_health, lent)
        self.reader: Reader = (
            lender.reader if lender else Reader(hub.config, self.recall.embedder, self._report_health)
        )
        self.meanings = Meanings(
            lambda: self.recall.embedder if self.recall.space or self.reader.is_ready else None
        )
        patience = PATIENCE if hub.live else None
        self.understanding = Understanding(lambda: self.recall.embedder, hub.log, patience)
        self.finder = Finder(
            self.reader, self.meanings, self.understanding, self._evidence, waits=not hub.live
        )
        self._stale: dict[int, None] = {}
        self._have_searched: set[int] = set()
        self._has_work = asyncio.Event()
        self._broken = False
        self._bearers: tuple[tuple[int, ...], dict[str, dict[int, str]]] = (), {}
        # What an agent looked for on its last turn, since the reply to a command reaches no prompt.
        self.sought: dict[int, str] = {}

    async def start(self) -> None:
        self.hub.serve(requests.SearchMemory, self._answer_recall)
        self.hub.listeners.append(self._notice)
        if self.hub.live:
            for character in self.hub.world.all_with(Memories):
                if Memories(character).recent or Memories(character).notes:
                    self._mark_stale(character.id)
            self.spawn(self._keep_up())
            self.spawn(self._watch_files())
        self._report_health()

    async def stop(self) -> None:
        await super().stop()
        if not self._lender:
            await self.reader.close()
        await self.recall.close()

    def holdings(self, character: WorldObject) -> Holdings:
        folder = self._archive.memory_folder(character.id)
        unsaved = tuple(self._archive.unsaved_memories(character.id))
        before = character.world.next_event if character.world.is_past else None
        return Holdings(character.id, folder, unsaved, VectorStore(character).passages, before)

    async def load_embedder(self) -> None:
        """A run calls it before a model's turn, so that no turn depends on whether a search came earlier."""
        if not self.hub.live:
            await self.recall.load()

    async def search(
        self,
        character: WorldObject,
        text: str,
        limit: int = 10,
        *,
        known: frozenset[str] = frozenset(),
        strict: bool = False,
        patience: float = PATIENCE,
    ) -> Found:
        """Raises `IndexUnavailable` if not even words can be searched."""
        world = self.hub.world
        names = self._names_in(text[:_LONGEST_QUERY])
        question = Question(
            text[:_LONGEST_QUERY], world.clock, names, limit, known | _writing_of_notes(character), strict
        )
        # Where time stands still between inputs, what is found must not depend on how long it took.
        wait = patience if self.hub.live else None
        holdings = self.holdings(character)
        if self.hub.live and not self._is_kept_up(character.id):
            self._have_searched.add(character.id)
            self._mark_stale(character.id)
        found = await self.recall.search(holdings, question, wait)
        if self._has_moved(character, holdings):
            await self._archive.refresh()  # It waits for the save that is moving the folder.
            found = await self.recall.search(self.holdings(character), question, wait)
        return found

    def _names_in(self, text: str) -> dict[int, str]:
        """Give the characters who have a word of their name in the text, without reading every name."""
        world = self.hub.world
        revision = tuple(world.revisions[key] for key in ("type", "name", "components"))
        if self._bearers[0] != revision:
            self._bearers = revision, {}
            for other in world.all_with(Memories):
                for word in {word.casefold() for word in words(other.name) if word[0].isupper()}:
                    self._bearers[1].setdefault(word, {})[other.id] = other.name
        names: dict[int, str] = {}
        for word in {word.casefold() for word in words(text)}:
            names |= self._bearers[1].get(word, {})
        return dict(sorted(names.items()))

    def _has_moved(self, character: WorldObject, holdings: Holdings) -> bool:
        """A folder of memories follows its character through a rename, perhaps during a search."""
        has_saved = len(Memories(character).recent) > len(holdings.unsaved)
        return has_saved and not (holdings.folder and self._files.exists(holdings.folder))

    async def add_recalled(self, moment: Moment) -> None:
        """Puts older memories that fit the moment into an agent's prompt."""
        memories = Memories(moment.agent)
        sought = self.sought.get(moment.agent.id)
        query = sought or query_of(moment)
        known = frozenset(memory.text for memory in moment.history)
        older = memories.notes or any(memory.text not in known for memory in memories.recent)
        if not (query.strip() and older and moment.uses("recall")):
            return
        count, length = _RECALLED[moment.small]
        try:
            found = await self.search(
                moment.agent, query, 4 * count, known=known, strict=not sought, patience=_TURN_PATIENCE
            )
            hits = [hit for hit in found.hits if sought or is_helpful(hit, moment)]
            teller = just_met(moment)
            # A visitor who has said nothing yet matters more than whatever else the room calls to mind.
            if teller and (not hits or (not moment.addressed and self._is_person(teller))):
                seed = self.hub.world.next_event
                told = await self.recall.index.call("sample", self.holdings(moment.agent), 4, 0, seed, teller)
                hits = [Hit(memory) for memory in told if memory.text not in known][-1:] + hits
        except IndexUnavailable as error:
            self._break_down(error)
            return
        for hit in [hit for hit in hits if sought or not would_betray(hit.entry, moment)][:count]:
            entry = cut_down(hit.entry, query, length)
            moment.know("recalled", for_prompt(entry), score=round(hit.score, 2), origin=entry)

    async def _evidence(self, agent: WorldObject, question: str) -> list[Hit]:
        try:
            return (await self.search(agent, question, _EVIDENCE, patience=_TURN_PATIENCE)).hits
        except IndexUnavailable as error:
            self._break_down(error)
            return []

    def _is_person(self, id: int) -> bool:
        character = self.hub.world.get(id)
        # The short cut is for guests, since this runs for every witness of every event.
        return character is not None and (
            character.fields.get("mind") == PERSON or Thinker(character).is_person
        )

    def refusal(self, error: IndexUnavailable, viewer: Viewer | None) -> UserError:
        self._break_down(error)
        return UserError(str(error) if viewer and viewer.is_wizard else _UNAVAILABLE)

    def shortfall(self, found: Found, viewer: Viewer | None) -> str:
        """The cause may name servers and paths, which are for wizards."""
        if found.shortfall and self.recall.problem and not (viewer and viewer.is_wizard):
            return "Searched by words only."
        return found.shortfall

    def character(self, id: int | None) -> WorldObject:
        if (character := self.hub.world.get(id)) is None:
            raise UserError("That character is no longer in the world.")
        return character

    async def recalled(self, agent: WorldObject, query: str) -> str:
        """Give an agent that searches in the middle of its turn what a player would read."""
        try:
            return _listed((await self.search(agent, query, patience=_TURN_PATIENCE)).hits)
        except IndexUnavailable as error:
            return str(self.refusal(error, None))

    async def _answer_recall(self, request: requests.SearchMemory, viewer: Viewer | None) -> Answer:
        character, query = self.character(request.character), request.query
        if viewer is None:
            self.sought[character.id] = query
            return Answer()
        try:
            found = await self.search(character, query)
        except IndexUnavailable as error:
            raise self.refusal(error, viewer) from error
        text = f"{_listed(found.hits)}\n{self.shortfall(found, viewer)}".strip()
        return Answer(text, {"hits": [_as_data(hit) for hit in found.hits]})

    def _notice(self, outcome: Outcome) -> None:
        tx = outcome.tx
        if self.sought and tx.input.actor is not None:
            self.sought.pop(tx.input.actor, None)
        if self.hub.live:
            for _, owners in tx.memories:
                for owner in owners:
                    self._mark_stale(owner)
            for change in tx.changes:
                if change.key.startswith(NOTE):
                    self._mark_stale(change.id)

    def _mark_stale(self, owner: int) -> None:
        if self._is_kept_up(owner):
            self._stale[owner] = None
            self._has_work.set()

    def _is_kept_up(self, owner: int) -> bool:
        """A crowd of guests hears far more than can be embedded, and few of them ever search it."""
        is_guest = self._is_person(owner) and owner != self.hub.world.root.fields.get("player")
        return not is_guest or owner in self._have_searched

    async def _keep_up(self) -> None:
        while await self._has_work.wait():
            await asyncio.sleep(_GATHER)
            self._has_work.clear()
            try:
                for owner in list(self._stale):
                    del self._stale[owner]
                    if character := self.hub.world.get(owner):
                        await self.recall.catch_up(self.holdings(character))
                self._broken = False
            except IndexUnavailable as error:
                self._break_down(error)
                await asyncio.sleep(60)
            self._report_health()

    async def _watch_files(self) -> None:
        seen: dict[int, dict[str, Stamp | None]] = {}
        pause = _GATHER
        while True:
            await asyncio.sleep(pause)
            owners = (other.id for other in self.hub.world.all_with(Memories))
            folders = {id: self._archive.memory_folder(id) for id in owners if self._is_kept_up(id)}
            began = time.monotonic()
            stamps = await asyncio.to_thread(self._stamps, folders)
            pause = max(_LOOK_EVERY, 100 * (time.monotonic() - began))
            for owner in folders:
                if stamps.get(owner, {}) != seen.get(owner, {}):
                    self._mark_stale(owner)
            seen = stamps

    def _stamps(self, folders: dict[int, str | None]) -> dict[int, dict[str, Stamp | None]]:
        return {
            owner: {path: self._files.stamp(path) for path in self._files.walk(folder)}
            for owner, folder in folders.items()
            if folder
        }

    def _break_down(self, error: IndexUnavailable) -> None:
        self.hub.log.error("%s", error)
        self._broken = True
        self._report_health()

    def _report_health(self) -> None:
        text, level = self._health()
        hint = " (@memory-status)" if level in ("warning", "error") else ""
        self.hub.report("memory", text + hint, level, public=text)
        reader = self.reader
        self.hub.report("reader", reader.progress or reader.problem, "busy" if reader.progress else "warning")

    def _health(self) -> tuple[str, Level]:
        recall = self.recall
        stocks = {id: recall.stocks[id] for id in recall.wanting if self.hub.world.get(id)}
        if self._broken:
            return "memory: cannot be searched", "error"
        if recall.problem:
            return "memory: words only", "warning"
        if recall.is_loading:
            return "memory: loading the embedder", "busy"
        if behind := [
            stock for id, stock in stocks.items() if stock.backlog > BATCH and self._is_kept_up(id)
        ]:
            left, texts = sum(stock.backlog for stock in behind), sum(stock.texts for stock in behind)
            return f"memory: indexing, {1 - left / texts:.0%} of {texts:,}", "busy"
        if unreadable := sum(len(stock.unreadable) for stock in stocks.values()):
            return f"memory: {counted(unreadable, 'unreadable line')}", "warning"
        if self._stale and not recall.stocks:
            return "memory: checking", "busy"
        return "memory ok", "ok"


def _listed(hits: list[Hit]) -> str:
    return "\n".join(["You recall:", *map(for_reader, hits)]) if hits else "Nothing comes to mind."


def _writing_of_notes(character: WorldObject) -> set[str]:
    """The memory of writing a note would only take the place of the note itself."""
    lines = [
        character.world.text(f"text:{message}.actor") for message in ("note", "note.added", "note.replaced")
    ]
    return {fill(line, {"secret_title": title}) for title in Memories(character).notes for line in lines}


def _as_data(hit: Hit) -> dict[str, str]:
    """A dream is a note too, and `derived` tells it from what was witnessed."""
    entry = hit.entry
    if not isinstance(entry, Passage):
        return {"kind": "memory", "text": entry.text}
    derived = {} if entry.kind == "note" else {"derived": entry.kind}
    return {"kind": "note", "text": hit.text, "title": entry.title, **derived}
