import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from miniworld.language.times import brought_up_to_date, read_when
from tests.hamlet import at


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("at five", "17:00"),
        ("At Five O'Clock, sharp", "17:00"),
        ("five o’clock", "17:00"),
        ("at 5pm", "17:00"),
        ("5 p.m. suits me", "17:00"),
        ("at 5:30", "17:30"),
        ("at 5.30", "17:30"),
        ("um 17:00 Uhr", "17:00"),
        ("at five thirty", "17:30"),
        ("at half past two", "14:30"),
        ("at a quarter to six", "17:45"),
        ("at nine", "21:00"),
        ("at 09:00", "09:00"),
        ("at eight in the evening", "20:00"),
        ("at midnight", "2026-06-06 00:00"),
        ("tonight", "20:00"),
        ("in ten minutes", "13:10"),
        ("in half an hour", "13:30"),
        ("tomorrow at nine", "2026-06-06 09:00"),
        ("tomorrow evening", "2026-06-06 19:00"),
        ("the day after tomorrow at noon", "2026-06-07 12:00"),
        ("on Monday at 12 am", "2026-06-08 00:00"),
        ("on Friday at three", "15:00"),
        ("on Friday at ten in the morning", "2026-06-12 10:00"),
        ("2026-07-01 08:15", "2026-07-01 08:15"),
        ("2026-07-01T08:15:00", "2026-07-01 08:15"),
        ("on the 3rd of July at six", "2026-07-03 18:00"),
        ("at 10:30 on June 9", "2026-06-09 10:30"),
    ],
)
def test_the_time_that_a_speaker_means(words, meant):
    assert read_when(words).meant_at(at("13:00")) == at(meant)


@pytest.mark.parametrize(
    "words",
    [
        "at one point",
        "I won by two votes",
        "five herring",
        "it costs 5.30",
        "at 99",
        "good evening",
        "at 25:00",
    ]
    + ["I won by two.", "all through the night"],
)
def test_numbers_that_are_no_time(words):
    assert read_when(words) is None


def test_a_written_plan_repeats_and_holds_for_as_long_as_it_says():
    night_watch = read_when("every day at 21:00 until 05:00")
    assert night_watch.next_start(at("2026-06-06 04:00")) == at("21:00")
    assert night_watch.next_start(at("2026-06-06 05:00")) == at("2026-06-06 21:00")
    assert read_when("09:00-12:00").length == read_when("from nine until twelve").length == 3 * 3600
    assert read_when("Sundays at 10:00").next_start(at("13:00")) == at("2026-06-07 10:00")
    assert read_when("2026-02-30 at 10:00").next_start(at("13:00")) is None


def test_relative_words_keep_their_meaning_when_retold():
    start = at("2026-06-06 17:00")
    assert (
        brought_up_to_date("It is tomorrow at five.", start, at("2026-06-06 09:00")) == "It is today at five."
    )
    assert brought_up_to_date("It starts in ten minutes.", start, start - 60) == "It starts at 17:00."


PIECES = (
    "at until five 0 00 12 24 :30 pm to past half - tonight monday may 31 9999-12-31 0000-01-01 in an hour"
)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from([*PIECES.split(), " ", " ", " at ", "٣"]), max_size=12))
def test_no_jumble_of_time_words_raises(pieces):
    for text in ("".join(pieces), " ".join(pieces)):
        if when := read_when(text):
            start = when.next_start(at("13:00"))
            assert not when.repeats or start + when.length > at("13:00")
