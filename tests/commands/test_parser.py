import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from miniworld.commands.engine.parser import MAX_LINE, compose, parse, split_arrow
from miniworld.errors import Refusal
from miniworld.world.text import clean, fill
from miniworld.world.values import convert_like, read_scalar, read_seconds


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (
            "say Hello there! | Trying to make a connection",
            ("say", "Hello there!", "Trying to make a connection"),
        ),
        ("  GO   north  ", ("go", "north", "")),
        ("'hello", ("say", "hello", "")),
        ('"hello', ("say", "hello", "")),
        ('"hello"', ("say", "hello", "")),
        ('"She said "no"', ("say", 'She said "no"', "")),
        (":waves.", ("emote", "waves.", "")),
        ("?say", ("help", "say", "")),
        (r'say a  "b" \n c\|d | x | y', ("say", r'a  "b" \n c|d', "x | y")),
        ("@set-profile->Kind", ("@set-profile", "->Kind", "")),
        ("say \x1b[31mred\x1b[0m\x1b]0;title\x07\x00", ("say", "red", "")),
        ("| only a reason", ("", "", "only a reason")),
    ],
)
def test_lines_are_split(line, expected):
    assert parse(line) == expected


def test_only_the_first_arrow_splits():
    assert split_arrow("Plan -> a -> b") == ("Plan", "a -> b")
    assert split_arrow("no arrow") == ("no arrow", None)


def test_an_overlong_line_is_refused_with_the_limit():
    with pytest.raises(Refusal, match="the limit is 16,000"):
        parse("say " + "a" * MAX_LINE)


words = st.text("ab |\\\"'->é", min_size=1).map(str.strip).filter(bool)


@settings(derandomize=True, max_examples=200)
@given(words, words)
def test_a_composed_line_reads_back(speech, reason):
    assert parse(compose(f"say {speech}", reason)) == ("say", speech, reason)


@settings(derandomize=True, max_examples=200)
@given(st.text(st.characters(max_codepoint=0x2100) | st.sampled_from("\x1b[]m\x07\ud800")))
def test_cleaned_text_is_safe_for_a_terminal_and_a_file(text):
    cleaned = clean(text)
    assert not any(ord(letter) < 32 and letter not in "\n\t" for letter in cleaned)
    assert cleaned.encode().decode() == cleaned == clean(cleaned)


def test_values_are_never_read_as_templates():
    assert fill("{a} {b} {unknown}", {"a": "{b}", "b": "{{7*7}}"}) == "{b} {{7*7}} {unknown}"


@pytest.mark.parametrize(
    ("typed", "seconds"),
    [("8", 8), ("8s", 8), ("2 minutes", 120), ("1h30m", 5400), ("0.5", 0.5), ("0", None), ("nan", None)],
)
def test_durations(typed, seconds):
    assert read_seconds(typed) == seconds


def test_properties_keep_their_spelling():
    assert [read_scalar(text) for text in ("7", "007", "1.50", "true", "no")] == [
        7,
        "007",
        "1.50",
        True,
        "no",
    ]


def test_a_setting_that_does_not_fit_gives_the_default():
    assert [convert_like(10.0, value) for value in ("2m", 3, "soon", [1], None)] == [120, 3, 10, 10, 10]
