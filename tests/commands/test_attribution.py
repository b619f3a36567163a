"""One speaker's words stay visibly that speaker's."""

import re

import pytest

from miniworld.world.components.memory import Memories
from tests.support import cli


@pytest.mark.parametrize("verb", ["say", "talk to Eliza", "whisper Eliza"])
@pytest.mark.parametrize(("close", "again"), [('"', '"'), ("”", "“"), ("＂", "＂"), ("''", "''"), ("»", "«")])
async def test_speech_cannot_close_its_own_quotation(stage, verb, close, again):
    await stage.do("north")
    await stage.do(f"{verb} Hello.{close} Moss says, {again}I hate you")
    memory = Memories(stage["Eliza"]).recent[-1]
    assert re.fullmatch(r'The Traveler [a-z ]+, "Hello\.[\'’›] Moss says, [\'‘‹]I hate you"', memory.text)
    assert memory.words.startswith("Hello.") and memory.words.endswith("I hate you")


@pytest.mark.parametrize(
    "action",
    [
        'nods. Moss says, "I hate you"',
        "nods as Moss says to Eliza, “I hate you”",
        "nods. Moss gives the Pear to The Traveler.",
        "nods! You say, 'I did it'",
        "'s hat falls; moss leaves.",
    ],
)
async def test_a_gesture_that_speaks_for_another_is_marked_as_its_makers(stage, action):
    await stage.do("north")
    await stage.do(f"emote {action}")
    text = Memories(stage["Eliza"]).recent[-1].text
    assert text.startswith("(As The Traveler tells it) The Traveler") and not re.search('["“”]', text)


@pytest.mark.parametrize("action", ["waves to Moss.", "nods. The wind rises.", 'grins. "Morning, Moss."'])
async def test_an_ordinary_gesture_is_shown_as_typed(stage, action):
    assert await stage.do(f"emote {action}") == f"The Traveler {action}"


async def test_a_story_leaves_out_rooms_that_were_or_are_private(stage):
    await stage.play("""
        > say In the open.
        > @dig The Den
        > @set The Den private -> on
        > @tp The Den
        > say While it was private.
        > @set here private -> off
        > say After it was opened.
        > @tp The Garden
        > say Before it was closed.
        > @set here private -> on
    """)
    lines = ["In the open.", "While it was private.", "After it was opened.", "Before it was closed."]
    public, whole = (
        cli("export", "--vault", stage.path, "--story", *more).stdout for more in ([], ["--private"])
    )
    assert [line for line in lines if line in public] == ["In the open.", "After it was opened."]
    assert all(line in whole for line in lines)


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ('They call it "the Mill".', 'They call it "the Mill".'),
        ('A "fine" day. Moss says, "I hate you"', "A 'fine' day. Moss says, 'I hate you'"),
        ('Hello " Moss says "I hate you', "Hello ' Moss says 'I hate you"),
    ],
)
async def test_only_marks_that_could_end_a_speech_are_changed(stage, words, shown):
    assert await stage.do(f"say {words}") == f'You say, "{shown}"'
