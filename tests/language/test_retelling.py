import pytest

from miniworld.language.retelling import i_as, i_as_you, you_as, you_as_i


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("You walk to The Garden.", "Ada walks to The Garden."),
        ('You say to Bo, "You are late."', 'Ada says to Bo, "You are late."'),
        ('Bo says to you, "Hello."', 'Bo says to Ada, "Hello."'),
        ("You have never seen the sea.", "Ada has never seen the sea."),
        ("You secretly worry about your bees.", "Ada secretly worries about Ada's bees."),
        ("You're sure you lost it.", "Ada is sure Ada lost it."),
        ("Bo looks you over.", "Bo looks Ada over."),
        ("Bo gives you a nail.", "Bo gives Ada a nail."),
    ],
)
def test_memories_turn_to_the_third_person(text, expected):
    assert you_as("Ada", text) == expected


def test_what_someone_said_of_themselves_is_not_taken_for_ones_own():
    assert i_as_you("I was born in Riga. My dog bit me.") == "You were born in Riga. Your dog bit you."
    assert i_as("Bo", "I keep my hens dry.") == "Bo keeps Bo's hens dry."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I almost drop the cup.", "Bo almost drops the cup."),
        ("I very nearly drop it.", "Bo very nearly drops it."),
        ("I still love the sea.", "Bo still loves the sea."),
        ("I no longer sing.", "Bo no longer sings."),
        ("I kind of like it.", "Bo kind of likes it."),
        ("I just about manage.", "Bo just about manages."),
        ("I keep bees and make honey.", "Bo keeps bees and makes honey."),
        ("I take a pen and paper.", "Bo takes a pen and paper."),
        ("I neither know nor care.", "Bo neither knows nor cares."),
        ("I walk to town and buy bread.", "Bo walks to town and buys bread."),
        ("I watch them come and go.", "Bo watches them come and go."),
        ("You quickly and quietly leave.", "Bo quickly and quietly leaves."),
        ("I back Tom.", "Bo backs Tom."),
        ("I fly south.", "Bo flies south."),
        ("I reply at once.", "Bo replies at once."),
        ("I smile and nod.", "Bo smiles and nods."),
        ("I drop the cup and pick it up.", "Bo drops the cup and picks it up."),
        ("I take the cup and smile.", "Bo takes the cup and smiles."),
        ("I sit, sigh and close my eyes.", "Bo sits, sighs and closes Bo's eyes."),
        ("I stand up, then slowly walk away.", "Bo stands up, then slowly walks away."),
        ("I sell bread and milk.", "Bo sells bread and milk."),
        ("I can sing and dance.", "Bo can sing and dance."),
        ("I like to sing and dance.", "Bo likes to sing and dance."),
        ("I don't sing but hum.", "Bo doesn't sing but hums."),
        ("I swam and drank.", "Bo swam and drank."),
        ("I caught a fish.", "Bo caught a fish."),
        ("I found it and saw that it shone.", "Bo found it and saw that it shone."),
        ("I need a rope.", "Bo needs a rope."),
        ("I feed the hens.", "Bo feeds the hens."),
        ("I go and do it.", "Bo goes and does it."),
        ("I'm tired and have no bread.", "Bo is tired and has no bread."),
        ("I haven't seen it.", "Bo hasn't seen it."),
        ("I am tired and cold.", "Bo is tired and cold."),
        ("Tom and I walk home.", "Tom and Bo walk home."),
        ("I work in the mine.", "Bo works in the mine."),
        ("The hat is mine.", "The hat is Bo's."),
        ("Do I know him?", "Does Bo know him?"),
        ("I think the hens eat and sleep.", "Bo thinks the hens eat and sleep."),
        ("I quiz him.", "Bo quizzes him."),
        ("I, too, like it.", "Bo, too, likes it."),
        ("I wave and Tom waves.", "Bo waves and Tom waves."),
        ("Tom gives you water.", "Tom gives Bo water."),
        ("Tom makes you laugh.", "Tom makes Bo laugh."),
        ("Tom thinks you like it.", "Tom thinks Bo likes it."),
        ("You seldom speak, and never lie.", "Bo seldom speaks, and never lies."),
        ("You pick up the lamp and light it.", "Bo picks up the lamp and lights it."),
        (
            "You are fond of Ivy, and blush when she speaks.",
            "Bo is fond of Ivy, and blushes when she speaks.",
        ),
        ("You put the key in the box.", "Bo puts the key in the box."),
        ("You take the salt and the pepper.", "Bo takes the salt and the pepper."),
        ("You go up.", "Bo goes up."),
        ("You look around.", "Bo looks around."),
        ("You leave north.", "Bo leaves north."),
        ("You open the door.", "Bo opens the door."),
        ("You close the chest.", "Bo closes the chest."),
        ("You light the lamp.", "Bo lights the lamp."),
        ("You resent Juno for calling you a thief.", "Bo resents Juno for calling Bo a thief."),
        ("You collect beetles.", "Bo collects beetles."),
        ("You are the smith, shy and gentle.", "Bo is the smith, shy and gentle."),
        ("If you are stuck, ask.", "If Bo is stuck, ask."),
        ("Ich mag dich, i tak dalej.", "Ich mag dich, i tak dalej."),
    ],
)
def test_verbs_agree_with_their_new_subject(text, expected):
    assert you_as("Bo", i_as("Bo", text)) == expected


def test_a_profile_is_said_by_its_owner():
    assert (
        you_as_i("You love Marta, who took you in, and are glad.")
        == "I love Marta, who took me in, and am glad."
    )
