import pytest

from miniworld.language.lexicon import plural
from miniworld.language.words import gist, sentences


@pytest.mark.parametrize(
    ("one", "many"),
    [
        ("fox", "foxes"),
        ("Bread Knife", "Bread Knives"),
        ("piece of eight", "pieces of eight"),
        ("pieces of eight", "pieces of eight"),
        ("Penny", "Pennies"),
        ("glass", "glasses"),
        ("sheep", "sheep"),
        ("geese", "geese"),
        ("coins", "coins"),
        ("zorkmid", "zorkmids"),
        ("man-at-arms", "men-at-arms"),
        ("Potato", "Potatoes"),
    ],
)
def test_plurals(one, many):
    assert plural(one) == many


def test_forms_of_a_word_share_a_stem():
    assert gist("Yes, she watered the roses.") == gist("Watering a rose")


def test_titles_and_hours_end_no_sentence():
    assert sentences("See Dr. Moss at 5 p.m. today. Come at 6 p.m. Bring tea.") == [
        "See Dr. Moss at 5 p.m. today.",
        "Come at 6 p.m.",
        "Bring tea.",
    ]
