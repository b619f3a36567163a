import pytest

from miniworld.minds.recall.excerpts import cut_down, excerpt
from miniworld.minds.recall.lore import add_lore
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
