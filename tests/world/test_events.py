"""Events and memories say what they are about as data, whatever their wording."""

import pytest

from miniworld.storage.markdown.memories import parse_memories
from miniworld.world.events import Act
from tests.support import open_world, write_files

FILES = {
    "world.md": "---\nformat: 1\nstart: Hall\nplayer: Ann\n---\n",
    "rooms/Hall.md": "---\nexits:\n  north: Yard\n---\nA hall.",
    "rooms/Yard.md": "A yard.",
    "characters/Ann.md": "---\nlocation: Hall\n---\nA wizard.",
    "characters/Cy.md": "---\nlocation: Hall\n---\nAn agent.",
    "characters/Di.md": "---\nlocation: Hall\n---\nAnother.",
    "items/Chest.md": "---\nlocation: Hall\ncontainer: closed\n---\n",
    "items/Coin.md": "---\nlocation: Chest\ncount: 3\n---\n",
}


async def test_a_witness_remembers_what_each_deed_was_about(tmp_path):
    async with open_world(write_files(tmp_path, FILES)) as stage:
        await stage.play("> open chest\n> take coins\n> give coins to Di\n> north")
        hall, yard, chest, coin = (stage[name].id for name in ("Hall", "Yard", "Chest", "Coin"))
    async with open_world(tmp_path) as stage:
        assert [memory.act for memory in stage.world.recent[stage["Cy"].id]] == [
            Act("open", hall, chest),
            Act("take", hall, coin, chest, 3),
            Act("give", hall, coin, None, 3),
            Act("leave", hall, None, yard),
        ]


@pytest.mark.parametrize("wording", ['{actor} says, "{text}"', "{actor}: {text}", '"{actor}" — «{text}»!'])
async def test_spoken_words_are_known_under_any_wording(tmp_path, wording):
    speech = 'The sign says "Keep out", Di.'
    files = {**FILES, "text/mine.md": f"- say.to.others: {wording}\n"}
    async with open_world(write_files(tmp_path, files)) as stage:
        await stage.play(f"> say {speech}\n> whisper Di Tonight.")
    async with open_world(tmp_path) as stage:
        heard, seen = stage.world.recent[stage["Cy"].id]
        assert heard.text == wording.format(actor="Ann", text=speech)
        assert heard.words == speech and "Tonight" not in repr(seen)
        assert [memory.words for memory in stage.world.recent[stage["Di"].id]] == [speech, "Tonight."]
    assert next(tmp_path.glob("memories/Cy/*.md")).read_text().count("Keep out") == 1


@pytest.mark.parametrize("text", ["I slept. (room:: 12)", "I slept. (did:: very well)", "Rain (mood:: 3)"])
def test_a_writers_own_fields_stay_in_the_text(text):
    (memory,) = parse_memories(f"- {text}\n", "Past.md").memories
    assert (memory.text, memory.act) == (text, None)
