"""Whether a line that is no command was meant to be said aloud, and whether it is safe to."""

import re

from miniworld.commands.dialogue.slips import is_slip
from miniworld.commands.engine.calling import without_particle
from miniworld.commands.engine.matching import best_matches
from miniworld.commands.engine.registry import Registry
from miniworld.language import lexicon
from miniworld.language.grammar import tagged
from miniworld.language.words import UNSPACED_SCRIPTS, sentences
from miniworld.typography import plain_marks
from miniworld.world.objects import WorldObject

_GREETING = re.compile(
    r"(?i)(?:hello+|hallo|hullo|h+i+|hiya|hey+a?|howdy|yo|sup|wassup|greetings|ahoy|hola|bonjour|ciao|hail|"
    r"good ?(?:morning|afternoon|evening|day|night|bye)|g'day|morning|evening|afternoon|well met|bye|"
    r"farewell|"
    r"see (?:you|ya)|cya|thanks|thank (?:you|u)|thx|ty|cheers|sorry|excuse me|pardon)(?![\w-])"
)
# Sayings that begin like a command, or like a slip for a private one.
_SAYING = re.compile(
    r"(?i)(?:take care|take it easy|(?:look|watch) out(?=[!.,]|$)|come on|go away|get lost|go on(?=[!.,]|$)|"
    r"(?:hold|hang) on|shut up|never ?mind|talk (?:to you )?(?:later|soon)|nope|i see(?=[!.,]|$)|wait,|look,|"
    r"listen,|not (?:really|yet|sure|much|now|at all|bad|today|me|quite|exactly|a problem)|"
    r"have a (?:good|nice|great|lovely)|(?:tell|ask|call) (?:me|us)|sounds (?:good|great|like|fun|nice)|"
    r"follow (?:me|us)|come (?:with|here)|help (?:me|us) \w+|"
    r"stop(?: it| that)?(?=[!.,]|$)|stay (?:here|there|put)|lead (?:on|the way)|explain|"
    r"looks (?:good|great|like|nice)|welcome(?=[!.,]|$| back| to))(?![\w-])"
)
_INTERJECTION = re.compile(
    r"(?i)(?:yes|yeah|yep|yup|no|nah|ok|okay|sure|maybe|perhaps|lol|lmao|omg|brb|idk|wtf|(?:ha|he){2,}h?|hm+|"
    r"u[mh]+|o+h+|a+h+|aw+|wow|whoa|woah|huh|oops|ouch|ugh|yay|cool|nice|great|awesome|interesting|really|well|"
    r"indeed|agreed|alright|fine|please|damn|im|dont|whats|thats|its|u|ur|love|like|hope|guess|got|been|let)"
    r"(?![\w-])"
)
_ASKING = re.compile(
    r"(?i)(?:who|whose|whom|what|when|where|why|which|how|is|are|am|was|were|do|does|did|can|could|will|would|"
    r"should|shall|may|have|has|anyone|anybody)(?:n?'?t|'?s)? \S"
)
_TO_ME = re.compile(r"(?i)\w+ (?:\w+ ){0,4}?(?:me|us|you|yourself|your)\b")
_OTHER_SCRIPT = re.compile(f"[{UNSPACED_SCRIPTS}\u0370-\u0dff]")
_CLAUSE = re.compile(r"(?i)(?:^|[.!?;:,()*]| - |\b(?:and|then|please|now)\b)\s*(?=(\w[\w-]*))")
_LONGEST_NAME = 5  # words
_ELSEWHERE_PRIVATE = ("pm", "dm", "msg", "page", "psst", "mutter", "murmur", "memo", "jot", "remember")
_IN_SECRET = ("secretly", "privately", "quietly", "silently")


def is_set_phrase(body: str) -> bool:
    """Tell a greeting or a saying, which no reading as a command can better."""
    text = plain_marks(body)
    return bool(_GREETING.match(text) or _SAYING.match(text))


def is_question(body: str) -> bool:
    text = plain_marks(body)
    return text.rstrip("!. ").endswith("?") or bool(_ASKING.match(text))


def opens_like_speech(body: str) -> bool:
    """Tell a first word such as `so`, `who` or `hi`, which is never a slip for a command."""
    text = plain_marks(body)[:40]
    is_a_small_word = text[:1].isalpha() and tagged(text)[0].part not in (
        "open",
        "verb",
        "imperative",
        "name",
    )
    return is_a_small_word or is_set_phrase(text) or bool(_INTERJECTION.match(text))


def reads_as_speech(body: str) -> bool:
    """Tell whether it is a greeting, a question or a remark, and not an order in words that are not known."""
    text = plain_marks(body)[:300]
    if not text[:1].isalpha():
        return False
    if is_set_phrase(text) or is_question(body) or _INTERJECTION.match(text) or _OTHER_SCRIPT.match(text):
        return True
    if any(map(reads_as_speech, sentences(text)[1:3])):
        return True
    first, *rest = tagged(text)
    if not any(token.part != "mark" for token in rest):
        return first.part in ("object", "subordinator")
    if first.part not in ("open", "verb", "imperative", "name"):
        return True
    if lexicon.is_base(first.word):
        is_a_subject = rest[0].part in ("auxiliary", "modal") and len(rest) > 1
        return is_a_subject or (first.can_be("adj") and text[-1] in ".!")
    # In `weed the garden` the noun is being used as a verb.
    return bool(lexicon.classes(first.word)) and not (first.can_be("noun") and rest[0].word in ("the", "a"))


def is_put_to_a_hearer(body: str) -> bool:
    """Tell an order such as `give me the key` or `dance with me`, which only someone else could obey."""
    return bool(_TO_ME.match(body))


def called_first(body: str, people: list[WorldObject]) -> tuple[WorldObject, bool] | None:
    """Find whose name the line begins with, and whether a comma or the like sets it off."""
    cuts = list(re.finditer(r"\s*[,:!?，、]|\s+|$", body[:200]))[:_LONGEST_NAME]
    marked = next((index for index, cut in enumerate(cuts) if cut[0].strip()), len(cuts))
    for cut in reversed(cuts[: marked + 1]):
        name = body[: cut.start()].rstrip(".")
        if name.casefold() not in ("the", "a", "an", "of", "i") and not name.startswith("#"):
            found = best_matches(name, people, exact=True) or without_particle(name, people)
            if len(found) == 1:
                return found[0], bool(cut[0].strip())
    return None


def private_command_like(registry: Registry, body: str) -> str | None:
    """Name the private or `@` command that the line may have been meant as. Such a line is never spoken."""
    text = plain_marks(body).casefold()
    if "->" in text or "→" in text or re.search(r"(?:^|\s)@\w", text):
        return "@"
    opening = re.findall(r"\w[\w-]*", text[:200])[:4]
    first = opening[0] if opening and not is_set_phrase(body) else ""
    clauses = _CLAUSE.findall(text)
    if any(is_slip(word, "whisper") or word.startswith("whis") for word in {*opening, *clauses}):
        return "whisper"
    if first in (*_ELSEWHERE_PRIVATE, *_IN_SECRET) or (first[1:] and "whisper".startswith(first)):
        return "whisper"
    for name in ("think", "note"):
        run_together = first.startswith(name) and not lexicon.classes(first)
        if (
            name in clauses
            or opening[:2] == ["i", name]
            or is_slip(first, name)
            or run_together
            or name in lexicon.lemmas(first)
        ):
            return name
    builders = (
        word[1:]
        for entry in registry.commands.values()
        for word in (entry.name, *entry.aliases)
        if word[0] == "@"
    )
    is_a_word = bool(lexicon.classes(first)) or (first and tagged(first)[0].part != "open")
    return (
        "@" if any(first == word or (not is_a_word and is_slip(first, word)) for word in builders) else None
    )
