"""Speech that is reported and not quoted: `ask Moss about the key`, `say hello to Moss`."""

import re

from miniworld.commands.dialogue.speech import called_first, is_set_phrase
from miniworld.commands.engine.matching import best_matches, company, unpunctuated
from miniworld.language import lexicon
from miniworld.typography import unquoted
from miniworld.world.components.thinker import Thinker
from miniworld.world.goods import opening
from miniworld.world.objects import WorldObject
from miniworld.world.text import fill

SPEAKING = ("ask", "tell", "talk", "say")
_REPORT = re.compile(r"(?:[Tt]o |[Ww]ith )?([^,:>\"“]{1,80}?) (about|for|to|ABOUT|FOR|TO) (.+)")
_SAID_TO = re.compile(r"(.{1,300}) to ([^,.!?]{1,80})\.?")
_REPORTED_QUESTION = re.compile(
    r"(?i)(.{1,80}?) (?:(what|where|why|when|who|how(?: \w+)?)|if|whether) (?:he|she) (\w+)(.*)"
)
_FOR_YOU = {"is": "are", "was": "were"} | {word: word for word in ("can", "could", "will", "would", "should")}
_SHORT_ANSWERS = ("yes", "no", "ok", "okay")
_TO_THE_HEARER = {
    "herself": "yourself",
    "himself": "yourself",
    "itself": "yourself",
    "themselves": "yourself",
}
_MESSAGES = {
    ("ask", "about"): "ask.about", ("talk", "about"): "ask.about", ("tell", "about"): "tell.about",
    ("ask", "for"): "ask.for", ("ask", "to"): "ask.to", ("tell", "to"): "ask.to",
}  # fmt: skip


def _the_one_called(actor: WorldObject, name: str) -> WorldObject | None:
    present = company(actor)
    found = best_matches(name, present, exact=True) or (
        best_matches(name, present) if " " not in name else []
    )
    return found[0] if len(found) == 1 else None


def _said_to(actor: WorldObject, args: str) -> str | None:
    if args.startswith("to ") and (called := called_first(args[3:], company(actor))) and called[1]:
        return f"talk {args}"
    found = _SAID_TO.fullmatch(args)
    listeners = best_matches(found[2], company(actor), exact=True) if found else []
    if not found or len(listeners) != 1:
        return None
    words = unquoted(found[1])
    is_a_greeting = is_set_phrase(words) and len(words.split()) < 3 and words.islower()
    is_all_of_it = words != found[1] or words in _SHORT_ANSWERS or is_a_greeting
    return f"talk to #{listeners[0].id} -> {words}" if is_all_of_it else None


def _asked_directly(actor: WorldObject, args: str) -> str | None:
    """Read `Moss what he is holding` as `What are you holding?`"""
    found = _REPORTED_QUESTION.fullmatch(unpunctuated(args))
    listener = _the_one_called(actor, found[1]) if found else None
    if not (found and listener and Thinker(actor).is_person):
        return None
    verb, rest = found[3].lower(), found[4]
    if verb in _FOR_YOU:
        asking = f"{_FOR_YOU[verb]} you"
    elif verb in ("has", "had"):
        asking = "have you" if verb == "has" else "had you"
    elif verb in ("does", "did"):
        asking = f"{verb.replace('does', 'do')} you do"
    elif (is_past := lexicon.is_past(verb)) or lexicon.is_third_person(verb):
        asking = f"{'did' if is_past else 'do'} you {next(iter(lexicon.lemmas(verb)), verb)}"
    else:
        return None
    return f"ask #{listener.id} -> " + opening(f"{found[2] or ''} {asking}{rest}?".strip())


def as_direct_speech(actor: WorldObject, verb: str, args: str) -> str | None:
    """Give the line that says it in so many words, or None if the words are the speaker's own already."""
    if verb == "say":
        return _said_to(actor, args) if "to " in args else None
    if verb == "ask" and (asked := _asked_directly(actor, args)):
        return asked
    found = _REPORT.fullmatch(args)
    message = _MESSAGES.get((verb, found[2].lower())) if found else None
    listener = _the_one_called(actor, found[1]) if found and message else None
    if not (found and listener):
        return None
    topic = unpunctuated(found[3])
    if message == "ask.to" and not lexicon.is_base(topic.split(" ")[0].lower()):
        return None
    if message == "ask.about":
        own = re.sub(r"(?i)^(?:her|his) (?=\w)", "your ", _TO_THE_HEARER.get(topic.lower(), topic))
        message, topic = (f"{message}.you", own) if own != topic else (message, topic)
    words = fill(actor.world.text(f"text:{message}"), {"topic": topic})
    if not Thinker(actor).is_person:  # The engine puts no words in a resident's mouth.
        words = opening(topic if message == "ask.to" else f"{found[2]} {topic}") + ".?"[verb == "ask"]
    return f"talk to #{listener.id} -> {words}"
