import pytest

from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.daemons.world_keeper.daemon import standard_registry
from miniworld.minds.recall.excerpts import cut_down, excerpt
from miniworld.minds.recall.lore import add_lore
from miniworld.storage.reading.check import faults_of
from miniworld.world.components.vector_store import VectorStore
from miniworld.world.events import Memory
from tests.support import moment_of, open_world, write_files

LORE = {
    "lore/The Flood.md": "It took the old bridge. %%The miller did it.%%",
    "lore/Calendar.md": "---\nalways: true\n---\nA year has ten months.",
    "lore/Owls.md": "---\nkeys: [owl, 猫头鹰]\n---\nOwls carry the post.",
    "lore/Ledger.md": '---\nKeys: ledger, accounts\ncharacters: "[[Moss]]"\n---\nIt lies behind the atlases.',
    "lore/Crypt.md": "---\nkeys: door\nsecondary_keys: [iron]\ncharacters: [[Eliza]]\n---\nIt is shut.",
    "lore/Draft.md": "---\nalways: yes\nenabled: no\n---\nNot yet true.",
}


@pytest.mark.parametrize(
    ("name", "talk", "expected"),
    [
        ("Eliza", "Was there ever a FLOOD?", ["It took the old bridge."]),
        ("Eliza", "I heard owls.", ["Owls carry the post."]),
        ("Eliza", "我看见一只猫头鹰了", ["Owls carry the post."]),
        ("Eliza", "A bowl of soup.", []),
        ("Eliza", "Show me the accounts.", []),
        ("Moss", "Show me the accounts.", ["It lies behind the atlases."]),
        ("Eliza", "A door.", []),
        ("Eliza", "An iron door.", ["It is shut."]),
        ("Moss", "An iron door.", []),
    ],
)
async def test_lore_enters_by_keyword_or_always_for_those_it_names(tmp_path, name, talk, expected):
    people = {"world.md": "---\nformat: 1\n---\n", "characters/Eliza.md": "A.", "characters/Moss.md": "B."}
    async with open_world(write_files(tmp_path, people | LORE)) as stage:
        turn = moment_of(stage[name], query=talk)
        await add_lore(turn)
    assert [item.text for item in turn.knowledge if item.stable] == ["A year has ten months."]
    assert [item.text for item in turn.knowledge if not item.stable] == expected


def test_a_long_text_is_cut_to_the_sentences_that_bear_on_the_topic():
    speech = 'Tom says, "' + "The weather has been fine all week. " * 20 + 'The key is in the teapot."'
    assert (
        cut_down(Memory(1, 0, speech), "Where are the keys?", 6).text
        == 'Tom says, "The key is in the teapot."'
    )
    assert excerpt("字" * 500, "", 2) == "字" * 12 + "…"


async def test_every_word_of_a_long_note_is_in_a_passage_short_enough_to_embed(stage):
    text = " ".join(f"Point {number} holds." for number in range(200)) + " " + "x" * 1200
    await stage.do(f"note Long -> {text}")
    parts = [passage.text for passage in VectorStore(stage["The Traveler"]).passages if not passage.titled]
    assert max(map(len, parts)) <= 500
    assert "".join(parts).replace(" ", "") == text.replace(" ", "")


PEOPLE = {"world.md": "---\nformat: 1\n---\n", "characters/Eliza.md": "A."}


def knower(folder, notes):
    lore = {f"lore/{name}.md": f"---\n{front}\n---\n{name}." for name, front in notes.items()}
    return read_vault(write_files(folder, PEOPLE | lore)).world.named("Eliza")[0]


async def known(character, talk, seed=0):
    moment = moment_of(character, query=talk)
    moment.random.seed(seed)
    await add_lore(moment)
    return [item.text for item in moment.knowledge]


@pytest.mark.parametrize(
    ("front", "calls_up", "does_not"),
    [
        ("keys: 灯台，港", "港へ行く", "山へ行く"),
        ("keys: [灯台、港]", "灯台が見える", "山へ行く"),
        ("keys: [cafe\u0301]", "ＣＡＦé?", "A cafeteria."),
        ("keys: [Rose]\ncase_sensitive: true", "Ask Rose.", "A rose."),
        ("keys: cup\nsecondary_keys: [red, old]\nsecondary_match: all", "An old red cup.", "A red cup."),
        ("keys: cup\nsecondary_keys: [red, old]\nsecondary_match: none", "A cup.", "A red cup."),
        ("keys: cup\nsecondary_keys: [red, old]\nsecondary_match: not all", "A red cup.", "An old red cup."),
    ],
)
async def test_keys_are_matched_as_the_note_says(tmp_path, front, calls_up, does_not):
    eliza = knower(tmp_path, {"Fact": front})
    assert (await known(eliza, calls_up), await known(eliza, does_not)) == (["Fact."], [])


async def test_high_priority_and_low_order_go_first(tmp_path):
    ranks = {"A": "priority: 10", "B": "order: 110", "C": "", "D": "order: 10", "E": "priority: 900"}
    eliza = knower(tmp_path, {name: f"keys: cup\n{rank}" for name, rank in ranks.items()})
    assert await known(eliza, "A cup.") == ["E.", "D.", "C.", "B.", "A."]


async def test_lore_with_a_probability_comes_up_that_often(tmp_path):
    eliza = knower(
        tmp_path, {"Rare": "always: true\nprobability: 25%", "Never": "always: true\nprobability: 0"}
    )
    seen = [text for seed in range(200) for text in await known(eliza, "", seed)]
    assert set(seen) == {"Rare."} and 30 < len(seen) < 70


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("when: night", "`when` means nothing on a lore note"),
        ("key: cup", "Did you mean `keys`?"),
        ("always: sometimes", "It takes true or false."),
        ("probability: 300", "a percentage from 0 to 100"),
        ("keys: {a: b}", "a list of words"),
        ("Enabled: false", "`enabled` is given twice"),
        ("Characters: [Elisa]", "no character called Elisa"),
    ],
)
def test_check_names_the_line_of_a_key_that_has_no_effect(tmp_path, line, cause):
    knower(tmp_path, {"Fact": f"enabled: true\n{line}\ntags: [mine]"})
    (fault,) = faults_of(read_vault(tmp_path).catalog, standard_registry())
    assert str(fault).startswith("lore/Fact.md:3: ") and cause in str(fault)
