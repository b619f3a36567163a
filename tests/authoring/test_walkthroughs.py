import pytest
from click.testing import CliRunner

from miniworld.authoring.playing import play_walkthrough
from miniworld.authoring.walkthrough import read_walkthrough
from miniworld.cli import miniworld
from miniworld.config import Config
from miniworld.storage.disk.faults import Unreadable
from tests.authoring.games import files_in, game

RULES = """
- When someone types "knock"
  - Add 1 to actor.knocks
  - Tell: It’s knock number {actor.knocks}.
  - If actor.knocks is 3: Win: It opens.
- When someone types "shove": Refuse: It holds.
"""


def block(rows):
    return f"Some prose.\n\n```play\n{rows}\n```\n".encode()


@pytest.mark.parametrize(
    ("rows", "line", "said"),
    [
        ("> knock\nnumber 2", 5, 'should hold "number 2"'),
        ("> knock\n~ number 1", 5, 'should not hold "number 1"'),
        ("> knock\n!", 5, "should be refused"),
        ("> knock\n> shove", 5, "`shove` was refused"),
        ("> shove\n! It gives", 5, 'should hold "It gives"'),
        ("> knock\n= won", 5, "still going, and should be won"),
        ("> knock\n... until opens\n= lost", 6, "(time 3), the game is won, and should be lost"),
        ("> knock\n... 4 times", 4, "(time 4) was refused"),
        ("> knock\n= actor.knocks is 2", 5, "its left side is 1"),
        ("> knock\n= actor has [[Nothing]]", 5, "nothing called [[Nothing]]"),
        ("Nobody> knock", 4, 'no character called "Nobody"'),
        ("> @llm-config model other", 4, "was refused"),
    ],
)
async def test_a_failure_names_its_line(tmp_path, rows, line, said):
    failure = (await play_walkthrough(read_walkthrough(block(rows)), game(tmp_path, RULES))).failure
    assert failure.line == line and said in failure.cause
    assert Config.load().model is None


@pytest.mark.parametrize(
    ("raw", "line", "said"),
    [
        (b"> knock\n", 1, "nothing to play"),
        (block("> knock") + b"\n```\n> shove\n```\n", 7, "would not be played"),
        (block("number 1"), 4, "reply to no line"),
        (block("> knock\nnumber\n... 2 times"), 6, "directly under"),
        (block("> knock\n... 5000 times"), 5, "1 to 1,000"),
        (block("> knock\n... 1000 times\n" * 21), 44, "20,000 lines"),
        (block("> knock\n= 5"), 5, "always true"),
        (block("> knock\n= knocks is"), 5, "not a value or a condition"),
        (b"---\nseed: soon\n---\n" + block("> knock"), 2, "whole number"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_would_test_less_than_it_seems_to_is_refused(raw, line, said):
    with pytest.raises(Unreadable, match=said) as refused:
        read_walkthrough(raw)
    assert refused.value.line == line


def test_the_command_reports_each_file_and_changes_nothing(tmp_path):
    saved_by_notepad = "> knock\nIt's knock\n> knock\n… 2 times\n= won".replace("\n", "\r\n")
    vault = game(tmp_path, RULES, {
        "walkthroughs/Win.md": block(saved_by_notepad).decode().encode("utf-16"),
        "walkthroughs/Wrong.md": block("> knock\nnumber 2"),
    })  # fmt: skip
    before = files_in(vault)
    result = CliRunner().invoke(miniworld, ["test", str(vault)], standalone_mode=False)
    assert result.return_value == 1 and files_in(vault) == before
    assert result.output.splitlines() == [
        "walkthroughs/Win.md: passed (3 lines, won)",
        'walkthroughs/Wrong.md:5: After `knock`, the reply should hold "number 2". It gave:',
        "    It’s knock number 1.",
        "2 walkthroughs: 1 failed.",
    ]
