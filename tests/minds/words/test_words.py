import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from miniworld.minds.words import novelty, speech, wording


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(max_size=300), st.integers(0, 60))
def test_shortened_text_fits(text, tokens):
    assert wording.count_tokens(wording.shorten(text, tokens)) <= tokens + 1


@pytest.mark.parametrize(
    ("text", "cut_off", "expected"),
    [
        ('Ada: "Mind the pump."', False, "Mind the pump."),
        ('Ada says, "Mind the pump," and smiles.', False, "Mind the pump,"),
        ("*wipes her hands* Mind the pump.", False, "Mind the pump."),
        ("That is *very* odd.", False, "That is *very* odd."),
        ("As an AI language model, I have no anvil. Mind the pump.", False, "Mind the pump."),
        ("How can I assist you today?", False, ""),
        ("Mind the pump. It has been leak", True, "Mind the pump."),
        ("Mind the pump by the ol", True, "Mind the pump…"),
        ("\x1b[31mRed\x1b[0m\nsky.", False, "Red sky."),
        ("...", False, ""),
        ("I' m at the smith'S forge.", False, "I'm at the smith's forge."),
        ("The boys' t-shirts are at the twins' stall.", False, "The boys' t-shirts are at the twins' stall."),
    ],
)
def test_speech_is_only_the_words(text, cut_off, expected):
    assert speech.spoken(text, "Ada", cut_off=cut_off) == expected


def test_a_character_written_as_a_machine_may_say_so():
    assert speech.spoken("I am an AI.", "Hal", profile="You are a ship's AI.") == "I am an AI."


def test_a_reason_that_was_cut_ends_where_it_could_have():
    assert speech.reason("to see the mill and then to ask abou", cut_off=True) == "to see the mill"
    assert speech.reason("to learn how to speak in short sent", cut_off=True) == "to learn how to speak"
    assert (
        speech.reason("to see if the wind in the east has brou", cut_off=True)
        == "to see if the wind in the east…"
    )
    assert (
        speech.reason("to calm her visitors' missing child", cut_off=True) == "to calm her visitors' missing…"
    )
    assert speech.reason("to paint a statue next to that big,", cut_off=True) == "to paint a statue"
    assert speech.reason("to know who it is and why he's so secre", cut_off=True) == "to know who it is"


@pytest.mark.parametrize(
    "text", ["Ada shrugs.", "*shrugs.*", "I shrug.", "She shrugs.", "Ada shrugs, then says."]
)
def test_a_gesture_follows_the_name(text):
    assert speech.gesture(text, "Ada") == "shrugs."


def test_split_contractions_are_mended_in_reasons_and_gestures_too():
    assert speech.reason("to see if it' s in the smith'S forge.") == "to see if it's in the smith's forge"
    assert speech.gesture("Ada pats Bo' s dog.", "Ada") == "pats Bo's dog."


def test_a_repeat_is_known_by_what_it_says():
    earlier = ["The roses by the gate need watering today."]
    assert novelty.repeats("Yes, we really should water those gate roses.", earlier)
    assert not novelty.repeats("Who planted the roses?", earlier)


def test_agreement_is_stale_and_news_is_not():
    opening = ["The garden is lovely in spring."]
    agreeing = ["Yes, I agree, it is lovely.", "Absolutely, you are so right.", "Indeed, a lovely garden."]
    news = ["A fox dug under the fence.", "Then I shall borrow a spade.", "Ask the miller, who owns three."]
    assert novelty.staleness(opening + agreeing) > 0.8
    assert novelty.staleness(opening + news) < 0.2
