"""A built-in that came after the first release gives way to a world's or a program's use of its word."""

from miniworld.commands.engine.reserved import RESERVED
from tests.support import ROOT, open_world, write_files


def test_the_reserved_words_are_those_of_the_first_release():
    rows = (ROOT / "tests/release/surface-0.1.0.txt").read_text().splitlines()
    assert {row.split()[1] for row in rows if row.startswith("world_commands:")} == RESERVED


async def test_a_program_may_take_any_later_word(stage):
    words = sorted(stage.hub.registry.yielding)
    assert {"show", "@finish-goal"} <= set(words)
    for word in words:
        stage.runtime.command(word, "<text>")(lambda call: call.reply(f"Mine: {call.command.name}"))
    for word in words:
        assert await stage.do(f"{word} this") == f"Mine: {word}"
    assert "look" in await stage.do("help")


async def test_a_worlds_verb_or_exit_goes_before_any_later_word(stage, tmp_path):
    words = sorted(word for word in stage.hub.registry.yielding if word[0] != "@")
    rules = "".join(f'- When someone types "{word}"\n\t- Tell: Ours: {word}.\n' for word in words)
    exits = "".join(f'  {word}: "[[Hall]]"\n' for word in words)
    files = {
        "world.md": '---\nformat: 1\nstart: "[[Hall]]"\nplayer: "[[Tom]]"\n---\n',
        "characters/Tom.md": '---\nlocation: "[[Hall]]"\nmind: player\n---\n',
        "characters/Bo.md": '---\nlocation: "[[Hall]]"\nmind: player\nrole: builder\n---\n',
        "rooms/Hall.md": '---\nexits:\n  north: "[[Yard]]"\n---\n',
        "rooms/Yard.md": f"---\nexits:\n{exits}---\n",
        "items/Toy.md": f'---\nlocation: "[[Hall]]"\nowner: "[[Bo]]"\n---\n## Rules\n{rules}',
    }
    async with open_world(write_files(tmp_path / "own", files)) as own:
        for word in words:
            assert await own.do(word) == f"Ours: {word}."
            await own.do("north")
            assert "You walk to Hall" in await own.do(word)
