"""Recall with its real worker and Chroma, and an embedder that knows a few synonyms."""

import asyncio
import logging
import os
import shutil
import socket
import zlib
from array import array

import psutil
import pytest

from miniworld.config import Config
from miniworld.minds.recall.search import Recall
from miniworld.models.protocol import ModelError
from miniworld.storage.index.client import IndexClient
from miniworld.storage.index.records import Holdings, Question
from miniworld.world.events import Memory

log = logging.getLogger(__name__)
LINES = ["The hound sleeps.", "Rain falls.", "Bread rises."]


class Thesaurus:
    name = "thesaurus"

    def __init__(self):
        self.embedded = []
        self.dimensions = 256
        self.gate = asyncio.Event()
        self.gate.set()
        self.error = None

    async def embed(self, texts, *, query=False):
        await self.gate.wait()
        if self.error:
            raise self.error
        self.embedded += [] if query else texts
        return b"".join(map(self._vector, texts))

    def _vector(self, text):
        vector = array("f", [0] * self.dimensions)
        for word in text.lower().replace("hound", "dog").strip(".").split():
            vector[zlib.crc32(word.encode()) % self.dimensions] += 1
        return vector.tobytes()

    async def close(self):
        pass


def held(owner=1):
    return Holdings(owner, None, tuple(Memory(id, 0, text) for id, text in enumerate(LINES)))


async def find(recall, text, owner=1, patience=None):
    hits, shortfall = await recall.search(held(owner), Question(text, 0, {}), patience)
    return [hit.text for hit in hits], shortfall


@pytest.fixture
async def open_recall(tmp_path):
    opened = []

    def open_one(chroma_url=None):
        recall = Recall(IndexClient(tmp_path, chroma_url, log), Config(), log)
        recall.embedder = Thesaurus()
        opened.append(recall)
        return recall

    yield open_one
    for recall in opened:
        await recall.close()


async def test_each_text_is_embedded_once_and_the_cache_outlives_its_worker_and_its_damage(
    open_recall, tmp_path
):
    recall = open_recall()
    for found in await asyncio.gather(*(find(recall, "dog", owner) for owner in range(1, 11))):
        assert found == (["The hound sleeps."], "")
    assert recall.embedder.embedded.count("Rain falls.") == 1

    psutil.Process(recall.index.pid).kill()
    assert await find(recall, "dog") == (["The hound sleeps."], "")
    assert recall.embedder.embedded.count("Rain falls.") == 1

    await recall.close()
    for path in (tmp_path / ".miniworld" / "cache").rglob("*"):
        if path.is_file() and not path.name.startswith("words"):
            path.write_bytes(b"\xff" * path.stat().st_size)
    recall = open_recall()
    assert await find(recall, "dog") == (["The hound sleeps."], "")
    assert recall.index.rebuilds == 1


async def test_it_says_when_it_searched_by_words_only(open_recall, monkeypatch):
    recall = open_recall()
    recall.embedder.gate.clear()
    assert (await recall.audit(held())).backlog == 3
    assert await find(recall, "hound", patience=0.3) == (
        ["The hound sleeps."],
        "Searched by words only: the embedder is loading.",
    )
    recall.embedder.gate.set()
    assert await find(recall, "dog") == (["The hound sleeps."], "")

    monkeypatch.setattr("miniworld.minds.recall.search._RETRY_AFTER", 0)
    recall.embedder.error = ModelError("It broke.", "Mend it.")
    assert await find(recall, "hound") == (
        ["The hound sleeps."],
        "Searched by words only: It broke. Mend it.",
    )

    recall.embedder.error, recall.embedder.dimensions = None, 128
    assert await find(recall, "dog") == (["The hound sleeps."], "")
    assert recall.problem == ""


async def test_a_chroma_server_that_is_down_costs_no_cache(open_recall):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        recall = open_recall(f"http://127.0.0.1:{unused.getsockname()[1]}")
        hits, shortfall = await find(recall, "hound")
    assert hits == ["The hound sleeps."]
    assert "Chroma server at http://127.0.0.1" in shortfall
    assert recall.index.rebuilds == 0


@pytest.mark.skipif(os.name == "nt", reason="Needs symbolic links, and deletes open files")
async def test_a_cache_that_is_garbage_deleted_or_a_link_harms_nothing(
    open_recall, tmp_path_factory, tmp_path
):
    cache = tmp_path / ".miniworld" / "cache"
    (cache / "index").mkdir(parents=True)
    (cache / "index" / "words-1.sqlite3").write_bytes(b"not a database" * 500)
    recall = open_recall()
    recall.embedder = None
    assert (await find(recall, "hound"))[0] == ["The hound sleeps."]
    shutil.rmtree(cache)
    assert (await find(recall, "rain", owner=2))[0] == ["Rain falls."]
    await recall.close()

    outside = tmp_path_factory.mktemp("outside")
    shutil.rmtree(cache, ignore_errors=True)
    cache.symlink_to(outside)
    recall = open_recall()
    recall.embedder = None
    assert (await find(recall, "bread"))[0] == ["Bread rises."]
    assert list(outside.iterdir()) == []


async def test_a_question_is_embedded_once_and_finds_a_line_that_is_new(open_recall):
    recall = open_recall()
    await find(recall, "rain")
    embed, call, steps = recall.embedder.embed, recall.index.call, []

    async def noting_embed(texts, *, query=False):
        steps.append("question" if query else "lines")
        return await embed(texts, query=query)

    async def noting_call(method, *args):
        result = await call(method, *args)
        steps.extend(["stored"] if method == "store" else [])
        return result

    recall.embedder.embed, recall.index.call = noting_embed, noting_call
    holdings = Holdings(1, None, (*held().unsaved, Memory(9, 0, "A hound barks.")))
    hits, shortfall = await recall.search(holdings, Question("dog barks", 0, {}))
    assert steps == ["lines", "stored", "question"]
    assert hits[0].text == "A hound barks." and not shortfall
