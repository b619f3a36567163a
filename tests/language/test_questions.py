"""The grammar of questions, and facts retold for whoever says them."""

import pytest

from miniworld.language.asked_for import fits_the_kind, has_another_owner, needs_of
from miniworld.language.questions import Question, stated_of
from miniworld.language.retelling import as_said


def put(line):
    return Question(line, "Ada", "Pat")


@pytest.mark.parametrize(
    ("line", "resolved"),
    [
        ("Ada, what's your job?", "What is Ada's job?"),
        ("Nice day. Could you remind me where I left my hat, Ada?", "Where Pat left Pat's hat?"),
        ("where can i find the smith", "Where is the smith?"),
        ("Did you hear anything odd?", "What did Ada hear odd?"),
        ("Was anyone else with you?", "Who was with Ada?"),
        ("How do I get to the mill?", "How to get to the mill?"),
    ],
)
def test_a_question_is_put_as_a_third_party_would(line, resolved):
    assert put(line).resolved == resolved


def test_what_asks_and_what_does_not():
    asking = ["where is it", "Is it far", "do you like hens", "Tell me about the mill.", "It is far?"]
    assert all(put(line).is_asked for line in asking)
    assert not any(
        put(line).is_asked for line in ["When it rains, we stay in.", "What a day!", "Have a pear"]
    )


def test_a_follow_up_is_told_from_a_whole_question():
    assert all(put(line).refers_back for line in ["And where is that?", "Why?", "What does she keep?"])
    whole = [
        "Where am I from?",
        "Where did Tom leave his hat?",
        "Is there a mill?",
        "What is that on the roof?",
    ]
    assert not any(put(line).refers_back for line in whole)
    assert put("Why?").following(["Where is Pat going?", "To Ayr."]) == "Why is Pat going?"


def test_open_questions_and_those_about_a_source():
    assert put("What do you know about my boat?").topic == "Pat's boat"
    assert put("Who told you about the flood?").source_of == "the flood"
    assert put("Who told Bo?").source_of is None


def test_what_a_question_needs_of_its_answer():
    assert needs_of("Who gave Ada the whistle?") == (("ada",), ("whistle",), ("gave",))
    assert has_another_owner("Where is Pat's sister?", "Ada's sister is in Oslo.")
    assert not fits_the_kind("When does the choir meet?", "in the granary", "It meets in the granary.")
    assert not fits_the_kind("Where is the wedding?", "on Saturday", "The wedding is on Saturday.")


@pytest.mark.parametrize(
    ("fact", "said"),
    [
        ("Ada is fond of Bo, and teases Bo.", "I am fond of Bo, and tease Bo."),
        ("Pat gave Ada the Compass.", "You gave me the Compass."),
        ("Ada's name is Ada.", "My name is Ada."),
        ("Pat has Ada's cup, and Adam has none.", "You have my cup, and Adam has none."),
    ],
)
def test_a_fact_is_retold_by_its_speaker(fact, said):
    assert as_said(fact, "Ada", "Pat") == said


def test_a_description_is_made_to_stand_alone():
    assert stated_of("Bo", "A tall woman who hums.") == "Bo is a tall woman who hums."
    assert stated_of("Bo", "For an invalid, she is brisk.") == "For an invalid, Bo is brisk."
    assert stated_of("the Lamp", "Its glass is cracked.") == "the Lamp's glass is cracked."


def test_he_and_she_are_whoever_was_last_named():
    before = ["Who built the mill?", "Edvard Lunde built it in Ghent."]
    assert put("Where is his wife?").with_the_person(before) == "Where is Lunde's wife?"
