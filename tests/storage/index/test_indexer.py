"""The index's worker object, in process and searching by words unless a test gives it vectors."""

from datetime import datetime

import numpy as np
import pytest

from miniworld.storage.index.indexer import Indexer
from miniworld.storage.index.records import Holdings, Question, Space
from miniworld.world.clock import from_datetime
from miniworld.world.components.vector_store import Passage
from miniworld.world.events import Memory

NOW = from_datetime(datetime(2026, 6, 1, 12))
FILLER = [f"Wren sweeps step {number}." for number in range(30)]


class Library:
    def __init__(self, root):
        self.root = root
        self.catalog = Indexer(root, root / "index", None)

    def write(self, lines, day="2026-05-30", owner=1):
        path = self.root / "memories" / str(owner) / f"{day}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"- {line}\n" for line in lines), encoding="utf-8")
        return path

    def holdings(self, owner=1, **more):
        return Holdings(owner, f"memories/{owner}", **more)

    def find(self, text, owner=1, names=None, strict=False, **more):
        question = Question(text, NOW, names or {}, strict=strict)
        return [hit.text for hit in self.catalog.search(self.holdings(owner, **more), question, None, b"")[0]]

    def stock(self, owner=1, space=None, batch=0, budget=2**30, **more):
        return self.catalog.take_stock(self.holdings(owner, **more), space, batch, budget)


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path)


@pytest.mark.parametrize(
    ("line", "query"),
    [
        ("Ada planted tulips.", "planting a tulip"),
        ("We met at The Café.", "cafe"),
        ("李白说他明天去图书馆看书。", "图书馆"),
        ("李白说他的猫很胖。", "猫"),
        ("昨日はラーメンを食べました。", "ラーメン"),
        ("ฉันชอบกินข้าวผัดมาก", "ข้าวผัด"),
        ("도서관에서 만나요", "도서관"),
        ("मुझे किताब पसंद है", "किताब"),
        ("Ключ лежит в погребе.", "ключ"),
        ("Die Straße ist nass.", "STRASSE"),
        ("The code is 4711.", "4711?"),
        ("To be or not to be.", "to be or not"),
    ],
)
def test_words_are_found_in_any_script_and_inflection(library, line, query):
    library.write([*FILLER, line, "今天天气很好。"])
    assert library.find(query)[0] == line


@pytest.mark.parametrize(
    "query",
    ['"', "AND OR NOT (", "words: x*", "NEAR(a b)", "'; DROP TABLE texts", "\u0301", "", "31 February 0000"],
)
def test_no_query_is_search_syntax(library, query):
    library.write(FILLER)
    assert library.find(query) == []


def test_one_character_never_finds_what_only_another_holds(library):
    library.write(["The password is quince.", "It rains."], owner=1)
    library.write(["It rains."], owner=2)
    assert library.find("password", owner=1) == ["The password is quince."]
    assert library.find("password", owner=2) == []
    assert library.find("rains", owner=2) == ["It rains."]


def test_edits_by_hand_count_at_the_next_search(library):
    path = library.write(["The key is under the mat."])
    assert library.find("key") == ["The key is under the mat."]
    library.write(["The key is in the teapot.", "A spare key hangs in the shed."])
    assert sorted(library.find("key")) == ["A spare key hangs in the shed.", "The key is in the teapot."]
    path.unlink()
    assert library.find("key") == []


def test_a_memory_counts_once_while_it_is_both_unsaved_and_in_a_file(library):
    unsaved = (Memory(7, NOW, "A bell rings."), Memory(8, NOW, "A door slams."))
    library.write(["12:00:00 A bell rings. ^m7"])
    assert library.stock(unsaved=unsaved).memories == 2
    assert library.find("door", unsaved=unsaved) == ["A door slams."]
    assert library.find("door") == []


def test_an_answer_is_found_through_its_question(library):
    library.write([*FILLER, 'Ada says, "Where is the lantern?"', 'Tom says, "In the cellar."', *FILLER])
    assert library.find("lantern") == ['Ada says, "Where is the lantern?"', 'Tom says, "In the cellar."']


def test_a_question_is_not_answered_by_the_next_days_first_line(library):
    library.write(['09:00 Ada says, "Where is the lantern?"'], "2026-05-01")
    library.write(['09:00 Tom says, "Good morning."'], "2026-05-02")
    assert len(library.find("lantern")) == 1


def test_a_name_means_who_speaks_or_is_spoken_of_rather_than_who_is_greeted(library):
    greeting, own = 'Tom says, "Thanks, Ada! I love pears."', 'Ada says, "I love plums, and always have."'
    library.write([own, *FILLER, greeting])
    assert library.find("What does Ada love?")[:2] == [own, greeting]


def test_a_name_in_small_letters_is_also_a_word(library):
    library.write([*FILLER, "Green moss covers the wall."])
    assert library.find("moss", names={4: "Moss"}) == ["Green moss covers the wall."]


@pytest.mark.parametrize("when", ["in March", "on 3 March 2026", "March 3rd, 2026", "2026-03-03"])
def test_a_date_in_the_question_prefers_that_time(library, when):
    library.write(["Ada baked rye."], "2026-03-03")
    library.write(["Ada baked buns."], "2026-05-31")
    assert library.find(f"baked {when}")[0] == "Ada baked rye."
    assert library.find("baked yesterday")[0] == "Ada baked buns."


def test_old_trifles_fade_while_old_confidences_do_not(library):
    secret = "Tom whispers that the ferry will not sail again before the autumn."
    library.write(
        [f"09:00 {secret} (kind:: confided) (to:: 1)", "14:00 A ferry docks. (kind:: saw)"], "2025-01-01"
    )
    library.write(["09:00 A ferry waits. (kind:: saw)"], "2026-05-31")
    found = library.find("ferry")
    assert found[-1] == "A ferry docks."
    assert secret in found


def test_a_line_repeated_a_thousand_times_takes_one_place(library):
    library.write(["The bell cracked in the frost, long ago.", *["A bell."] * 1000])
    assert sorted(library.find("bell")) == ["A bell.", "The bell cracked in the frost, long ago."]


def test_a_dream_never_outranks_a_witnessed_fact(library):
    fact = "Tom said at some length that the party, so far as he knew, was at the mill."
    library.write([fact, *FILLER], "2020-01-01")
    dream = Passage("Dream", "Party at the cafe.", "dream")
    assert library.find("party cafe", passages=(dream,)) == [fact, dream.text]


def test_a_prompt_gets_no_loose_associations(library):
    library.write([*FILLER, "The garden gate squeaks."])
    assert library.find("Do you like poems about a garden in winter?") == ["The garden gate squeaks."]
    assert library.find("Do you like poems about a garden in winter?", strict=True) == []


def test_unreadable_lines_are_named_and_the_rest_is_read(library):
    library.write(["One."]).write_text("- One.\nstray words\n- Two.\n")
    stock = library.stock()
    assert stock.memories == 2
    assert stock.unreadable[0].startswith("memories/1/2026-05-30.md:2: ")


def test_a_small_budget_drops_shelves_and_loses_nothing(library):
    for owner in (1, 2, 3):
        library.write([*FILLER, f"Locker {owner} is mine."], owner=owner)
    one = library.stock(1).cache_bytes
    assert library.stock(2).cache_bytes == 2 * one
    assert library.stock(3, budget=1).cache_bytes == one
    assert library.find("locker") == ["Locker 1 is mine."]


def test_a_batch_above_chromas_maximum_is_split_and_each_model_has_its_own_vectors(library):
    count = library.catalog.open_chroma().batch_size + 1
    library.write([f"line {number}" for number in range(count)])
    flat, deep = Space("model", 2), Space("model", 3)
    texts = library.stock(space=flat, batch=count).batch
    vectors = np.array([[0, 1] if text == "line 77" else [1, 0] for text in texts], np.float32)
    library.catalog.store(flat, texts, vectors.tobytes())
    query = np.array([0, 5], np.float32).tobytes()
    hits, backlog = library.catalog.search(library.holdings(), Question("zzz", NOW, {}), flat, query)
    assert ([hit.text for hit in hits], backlog) == (["line 77"], 0)
    assert library.stock(space=deep).backlog == count
    assert library.stock(space=Space("another", 2)).backlog == count
    assert library.stock(space=flat).backlog == 0


def test_chroma_has_no_telemetry_and_no_embedder_whatever_the_folder_says(library, monkeypatch):
    (library.root / ".env").write_text("ANONYMIZED_TELEMETRY=true\nCHROMA_API_IMPL=no.such.Class\n")
    monkeypatch.chdir(library.root)
    client = library.catalog.open_chroma().client
    library.stock(space=Space("model", 2))
    assert client.get_settings().anonymized_telemetry is False
    collection = client.get_collection(client.list_collections()[0].name, embedding_function=None)
    with pytest.raises(ValueError, match="embedding function"):
        collection.add(["a"], documents=["would need an embedder"])


@pytest.mark.parametrize(
    ("added", "found"),
    [
        ("- A heron stands.\n", ["A heron stands."]),
        ("  with a heron.\n", ["Wren waits\nwith a heron."]),
        ("## GM\n- A heron stands.\n", []),
        ("- Dusk.\n%%\n- A heron stands.\n", []),
    ],
)
def test_a_file_that_has_grown_reads_as_it_would_whole(library, added, found):
    path = library.write([*FILLER, "Wren waits"])
    assert library.find("heron") == []
    with path.open("a", encoding="utf-8") as file:
        file.write(added)
    assert library.find("heron") == found
    path.write_text(path.read_text("utf-8").replace("step 3.", "pond 3.") + "- Night.\n", "utf-8")
    assert library.find("pond") == ["Wren sweeps pond 3."]


def test_a_search_of_the_past_finds_no_later_memory(library):
    library.write(["A heron lands. ^m1", "A heron fishes. ^m5"])
    unsaved = (Memory(6, NOW, "A heron leaves."),)
    assert library.find("heron", unsaved=unsaved, before=5) == ["A heron lands."]
    assert len(library.find("heron", unsaved=unsaved)) == 3
