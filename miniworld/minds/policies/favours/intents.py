"""What a resident has to say about a favour, each with the test that its words must pass."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from miniworld.language.words import gist, sentences
from miniworld.minds.knowing.checking import inventions
from miniworld.minds.moment import Moment
from miniworld.minds.policies.guided.voicing import Intent
from miniworld.minds.words import honesty
from miniworld.minds.words.wording import shorten
from miniworld.world.components.thinker import Thinker
from miniworld.world.conditions import as_task
from miniworld.world.goods import named
from miniworld.world.objects import WorldObject
from miniworld.world.text import listing, one_line
from miniworld.world.wishes import Wish, WishKind

_Test = Callable[[str], bool]
#: The share of a message's words of substance that a telling must keep.
_KEPT_OF_A_MESSAGE = 0.6
#: How many such words of its own a sentence of a telling may add.
_MOST_ADDED = 3
_EXCUSE = re.compile(r",? (?:because|as|since) |\. ")
# A small model would echo it in its answer.
_PLEASE = re.compile(r"(?i),? *\bplease\b,?")


def _intent(
    moment: Moment, key: str, listener: WorldObject, sound: _Test, enough: _Test, **values: object
) -> Intent:
    """`sound` is asked of each sentence, and `enough` of those that are kept."""
    said = moment.addressed.words if moment.addressed and listener is moment.asker else ""
    values |= {
        "listener": listener.name,
        "line": shorten(one_line(_PLEASE.sub("", said)), moment.budget.line),
    }
    direction = "\n".join(moment.words(f"text:favour.{key}.{part}", **values) for part in ("facts", "order"))
    given = f"{direction} {Thinker(moment.agent).profile} {moment.agent.name}"
    openings = moment.words(f"text:favour.{key}.openings", **values)
    intent = Intent(
        direction.strip(),
        listener,
        cue=moment.words(f"text:favour.{key}.cue", **values),
        openings=openings.split(", ") if openings else (),
        reason=moment.words(f"text:favour.{key}.reason", **values),
    )
    if not moment.in_english:
        return intent

    # A message may well name its hearer.
    is_named = any(
        listener.name in str(values.get(part, "")) for part in ("deed", "message", "question", "why")
    )

    def is_sound(sentence: str) -> bool:
        # Its first word has a capital anyway, and "All right" names nobody.
        is_invented = inventions(sentence[:1].lower() + sentence[1:], given)
        is_astray = (not is_named and honesty.speaks_past(sentence, listener.name)) or honesty.calls(
            sentence, moment.agent.name
        )
        return sound(sentence) and not (is_invented or is_astray)

    def trim(words: str) -> str:
        # If the first sentence will not do, the words stay whole so that the inspector shows why.
        return honesty.kept_while(words, is_sound) or words

    async def check(words: str) -> str:
        return "contrary" if not all(map(is_sound, sentences(words))) else "" if enough(words) else "evasive"

    return replace(intent, check=check, trim=trim)


def _deed(moment: Moment, wishes: Sequence[Wish], asker: WorldObject) -> str:
    """Word wishes for a prompt. With the asker named in them, a small model speaks of them as absent."""
    world, deeds = moment.world, []
    for wish in wishes:
        is_for_asker = wish.person is not None and wish.person.fits(asker)
        thing = world.get(wish.thing.id) if wish.thing else None
        if is_for_asker and wish.kind == WishKind.BRING and thing:
            is_held = any(wish.thing and wish.thing.fits(each) for each in moment.agent.contents)
            deeds.append(
                moment.words(f"text:favour.{'hand' if is_held else 'fetch'}", thing=named(thing, wish.amount))
            )
        elif is_for_asker and wish.kind == WishKind.FOLLOW:
            deeds.append(moment.words("text:favour.come"))
        else:
            deeds.append(as_task(wish, world))
    return listing(deeds)


def _no_promise(sentence: str) -> bool:
    return not (honesty.sounds_like_yes(sentence) or honesty.claims_a_deed(sentence))


def _has_a_no(words: str) -> bool:
    return any(map(honesty.denies, sentences(words)))


def agreeing(moment: Moment, asker: WorldObject, wishes: Sequence[Wish]) -> Intent:
    quoted = gist(" ".join(wish.words for wish in wishes))
    others = [wish.person.name for wish in wishes if wish.words and wish.person]

    def sound(sentence: str) -> bool:
        if others and quoted & gist(sentence):
            # The message may hold a denial or a past deed, but must not pass for the speaker's own words.
            lead = sentence.partition(others[0])[0]
            return lead != sentence and honesty.sounds_like_yes(lead)
        return not (honesty.sounds_like_no(sentence) or honesty.claims_a_deed(sentence) or "?" in sentence)

    def enough(words: str) -> bool:
        leads = (sentence.partition(others[0])[0] if others else sentence for sentence in sentences(words))
        return any(map(honesty.sounds_like_yes, leads))

    return _intent(moment, "agree", asker, sound, enough, deed=_deed(moment, wishes, asker))


def refusing(moment: Moment, asker: WorldObject, wishes: Sequence[Wish], why: str, *, able: bool) -> Intent:
    def sound(sentence: str) -> bool:
        return _no_promise(sentence) and "?" not in sentence

    deed = _deed(moment, wishes, asker)
    intent = _intent(moment, "refuse" if able else "unable", asker, sound, _has_a_no, deed=deed, why=why)

    def trim(words: str) -> str:
        """A reason that the model makes up would send the asker the wrong way."""
        refusal, *excuse = _EXCUSE.split(intent.trim(words), maxsplit=1)
        is_false = excuse and not gist(excuse[0]) & gist(why) - gist(deed)
        return f"{refusal}." if is_false and _has_a_no(refusal) else intent.trim(words)

    return replace(intent, trim=trim) if moment.in_english and not able else intent


def knowing_of_no_such(moment: Moment, asker: WorldObject, missing: str) -> Intent:
    key = "unknown" if missing else "puzzled"
    return _intent(moment, key, asker, _no_promise, _has_a_no, thing=missing)


def letting_go(moment: Moment, asker: WorldObject, wishes: Sequence[Wish]) -> Intent:
    deed = _deed(moment, wishes, asker)
    matter = gist(deed) - gist(asker.name)

    def sound(sentence: str) -> bool:
        goes_on = honesty.sounds_like_yes(sentence) and bool(matter & gist(sentence))
        return not (goes_on or honesty.claims_a_deed(sentence) or "?" in sentence)

    return _intent(moment, "desist", asker, sound, bool, deed=deed)


def asking_which(moment: Moment, asker: WorldObject, candidates: Sequence[WorldObject]) -> Intent:
    names = [each.name for each in candidates]
    shared = frozenset.intersection(*map(gist, names))

    def enough(words: str) -> bool:
        return "?" in words and all(gist(name) - shared <= gist(words) for name in names)

    things = listing((named(each, 1) for each in candidates), "or")
    intent = _intent(moment, "which", asker, lambda it: not honesty.claims_a_deed(it), enough, things=things)
    return replace(intent, naming=names)


def asking_for(moment: Moment, holder: WorldObject, thing: WorldObject, amount: int, goal: str) -> Intent:
    def sound(sentence: str) -> bool:
        return not (honesty.claims_a_deed(sentence) or honesty.denies(sentence))

    def enough(words: str) -> bool:
        return honesty.mentions(words, thing.name)

    return _intent(moment, "beg", holder, sound, enough, thing=named(thing, amount), goal=goal)


def asking_about(moment: Moment, listener: WorldObject, question: str, goal: str) -> Intent:
    def enough(words: str) -> bool:
        return "?" in words and _keeps_to(words, question.rpartition(': "')[2])

    return _intent(moment, "inquire", listener, bool, enough, question=question, goal=goal)


def telling(
    moment: Moment, listener: WorldObject, message: str, goal: str, *, key: str = "tell", sender: str = ""
) -> Intent:
    """`key` is `tell`, `relay` for a sender's message, `confess` for a failure, or `needless`."""
    wanted = gist(message)
    framing = gist(f"{listener.name} {moment.words(f'text:favour.{key}.openings', sender=sender)}")

    def sound(sentence: str) -> bool:
        """A small model goes on to make things up, which would then be taken for part of the message."""
        return (
            "?" not in sentence.replace("?", "", message.count("?"))
            and len(gist(sentence) - wanted - framing) <= _MOST_ADDED
        )

    def enough(words: str) -> bool:
        is_turned = any(map(honesty.denies, sentences(words))) != honesty.denies(message)
        return _keeps_to(words, message) and not is_turned

    return _intent(moment, key, listener, sound, enough, message=message, goal=goal, sender=sender)


def _keeps_to(words: str, message: str) -> bool:
    wanted = gist(message)
    return len(wanted & gist(words)) >= _KEPT_OF_A_MESSAGE * len(wanted)
