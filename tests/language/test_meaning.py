import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from miniworld.language.meaning import understand
from miniworld.language.retelling import i_as, you_as
from miniworld.world.occasions import occasion_in

INVITATIONS = [
    "The mayor announced that the vote will be in the Mill at five.",
    "Fest med musik i Mill 17:00!",
    "There is a party in the Mill at five.",
    "Come to the Mill at five!",
    "Dance in the Mill at five!",
    "Shall we meet in the Mill at five?",
    "Will you come to the Mill at five?",
    "Won't you join us in the Mill at five?",
    "I heard there is a dance in the Mill at five.",
    "Nell said the dance starts at five in the Mill.",
    "There's a dance planned in the Mill at five.",
    "You're invited to the Mill at five.",
    "Roasted chestnuts in the Mill at five!",
    "Have you heard that there is a dance in the Mill at five?",
    "Did you know there's a dance in the Mill at five?",
    "I lost my hat, but meet me in the Mill at five.",
    "Come to the party I arranged in the Mill at five.",
    "The dance that Nell planned is in the Mill at five.",
    "I booked the Mill for a dance tomorrow at five.",
    "Why don't we meet in the Mill at five?",
    "Don't forget the dance in the Mill at five.",
    "Tom, are you coming to the Mill at five?",
    "Do you want to come to the Mill at five?",
    "Let's meet in the Mill at five.",
    "I'll be in the Mill at five.",
    "We set off from the Mill at five.",
    "Meet me in the Mill at five, if you can.",
    "The Mill at five?",
    "I was wondering if you'd come to the Mill at five.",
    "Who wants to come to the Mill at five?",
    "The choir sings in the Mill at five.",
    "A masked ball will be held in the Mill at five.",
    "I can't wait for the dance in the Mill at five!",
    "There is a dance in the Mill at five, and nobody should miss it.",
    "The Mill hosts a dance at five.",
    "See you in the Mill at five p.m. sharp.",
]
OTHER_LINES = [
    "Pip swept the Mill at five and went home.",
    "Whose cart stands by the Mill at five?",
    "I doubt Tom is in the Mill at five.",
    "The Mill gets noisy at five.",
    "Tom came to the Mill at five and will not say why.",
    "I remember meeting you in the Mill at five.",
    "The dance ended at five in the Mill.",
    "Sorry I missed you in the Mill at five.",
    "Thanks for coming to the Mill at five.",
    "The police arrested him at the Mill at five.",
    "the mill exploded at 5pm",
    "Lights went out in the Mill at five.",
    "I'm sure it happened in the Mill at five.",
    "It's a pity the Mill flooded at five.",
    "The Mill burned down at five.",
    "The Mill burnt down at five, and it is still smoking.",
    "At five the Mill caught fire.",
    "Lightning hit the Mill at five.",
    "Tom put the keys in the Mill at five.",
    "I slept in the Mill at five.",
    "Saw a fox in the Mill at five.",
    "Someone broke into the Mill at five.",
    "I think the Mill flooded at five.",
    "Nell says she left the Mill at five.",
    "The Mill was robbed at five.",
    "Did you go to the Mill at five?",
    "Were you in the Mill at five?",
    "Who is in the Mill at five?",
    "What happens in the Mill at five?",
    "Is there a dance in the Mill at five?",
    "Why do you come to the Mill at five?",
    "Can you tell me who's in the Mill at five?",
    "Do you know if Tom is in the Mill at five?",
    "I wonder whether the Mill is open at five.",
    "I can't come to the Mill at five.",
    "Don't go to the Mill at five.",
    "Nobody is in the Mill at five.",
    "There is no dance in the Mill at five.",
    "The Mill closes at five.",
    "The Mill is empty at five.",
    "I usually nap in the Mill at five.",
    "You should have been in the Mill at five.",
    "We had tea in the Mill at five.",
    "The party in the Mill at five is cancelled.",
    "Stay away from the Mill at five.",
    "The old roof of the Mill suddenly collapsed at five.",
    "Have you heard that the Mill burned down at five?",
    "Moss fell in the Mill at five.",
    "Did the Mill burn down at five?",
    "The dog that Nell keeps ran into the Mill at five.",
]


async def test_invitations_are_told_from_reports_questions_and_warnings(hamlet):
    def invites(line):
        world = hamlet["Tom"].world
        return occasion_in(world, line.replace("Mill", "Cafe"), world.clock) is not None

    assert [line for line in INVITATIONS if not invites(line)] == []
    assert [line for line in OTHER_LINES if invites(line)] == []


@pytest.mark.parametrize(
    ("remark", "feeling"),
    [
        ("I fear for Moss, whom I love.", 1),
        ("I fear for Moss.", 1),
        ("I am worried sick about Moss.", 1),
        ("My heart aches for poor Moss.", 1),
        ("I am afraid of losing her, for I adore her.", 1),
        ("I never stopped loving her.", 1),
        ("I have never trusted anyone more.", 1),
        ("I feel terrible for Moss.", 1),
        ("I am sad that she is leaving, as I am fond of her.", 1),
        ("I detest that man.", -1),
        ("She betrayed my trust.", -1),
        ("She sells sweet buns.", 0),
        ("I bought a broken clock from him.", 0),
        ("He is afraid of geese.", 0),
        ("I worry about her.", 1),
        ("I feel sorry for him.", 1),
        ("I miss her terribly.", 1),
        ("I trust Moss, who kept my secret.", 1),
        ("your oldest friend.", 1),
        ("You like Bruno, though his sermons are awful.", 1),
        ("You adore Priya, who cannot stand your drums.", 1),
        ("She is rude, but I love her.", 1),
        ("I used to hate him, but now I admire him.", 1),
        ("Although he annoys me, I am fond of him.", 1),
        ("He is a good man.", 1),
        ("She saved my life.", 1),
        ("I can't help liking her.", 1),
        ("I hate to see her suffer, because I love her.", 1),
        ("I don't hate Moss; I love him.", 1),
        ("Moss is kind and honest.", 1),
        ("I'm grateful to her.", 1),
        ("I fear Moss.", -1),
        ("I am afraid of Moss.", -1),
        ("I do not trust her.", -1),
        ("I no longer like her.", -1),
        ("I don't really like him much.", -1),
        ("I can't stand him.", -1),
        ("He is charming, but I distrust him.", -1),
        ("I loathe Moss, whom everyone loves.", -1),
        ("(rival) since school", -1),
        ("Moss is a liar.", -1),
        ("He cheated me.", -1),
        ("She is no friend of mine.", -1),
        ("I have no respect for him.", -1),
        ("I have nothing but contempt for him.", -1),
        ("You resent Juno for calling you a cake thief.", -1),
        ("I loved him once, but now I despise him.", -1),
        ("I am angry about Moss.", -1),
        ("Moss is not kind.", -1),
        ("a weaver.", 0),
        ("she looks like a kind of heron.", 0),
        ("You first spoke to Una in The Dead Man's Cove.", 0),
        ("I do not hate her.", 0),
        ("I am not afraid of him.", 0),
        ("Her husband died in the war.", 0),
        ("Moss lost his boat in a storm.", 0),
        ("He loves fishing.", 0),
        ("She hates turnips.", 0),
    ],
)
def test_a_remark_is_warm_cold_or_neither(remark, feeling):
    assert (understand(remark).feeling or 0) == feeling


def test_a_claim_leaves_out_greetings_orders_and_questions():
    meaning = understand("Hello, Tom! Have you heard that Nell sold 3 boats? Bring the rope. Why not?", "Tom")
    assert (meaning.claim, meaning.details) == ("Nell sold 3 boats.", 2)


_WORDS = re.split(
    " ", "I you me and that who not are will come saw like to for the at Mill , . ? ' \" - 字 if have"
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*_WORDS, "at five", "don't", "I'm"]), max_size=9).map(" ".join))
def test_any_jumble_of_words_can_be_read(line):
    meaning = understand(line, "Tom")
    assert meaning.feeling in (None, -1, 0, 1) and meaning.details >= 0
    assert meaning.invitation is None or "five" in line
    assert '"' in line or not {"I", "you"} & {*you_as("Bo", i_as("Bo", line)).split()}
