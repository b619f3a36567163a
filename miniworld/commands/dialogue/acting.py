"""Which lines are actions for a narrator to rule on, where the world has one."""

import re
from collections.abc import Sequence

from miniworld.commands.dialogue import advice, speech
from miniworld.commands.dialogue.phrasings import tidied
from miniworld.commands.dialogue.pronouns import Told, with_names
from miniworld.commands.engine.inputs import Outcome
from miniworld.commands.engine.matching import company
from miniworld.commands.engine.parser import compose, parse
from miniworld.commands.engine.refusals import Ambiguous, NotFound, UnknownVerb
from miniworld.commands.engine.registry import Registry
from miniworld.commands.everyday.standard import read_subject, standard_verb
from miniworld.commands.everyday.vocabulary import VERB
from miniworld.errors import Refusal
from miniworld.world.objects import WorldObject

_TRYING = re.compile(r"(?i)(?:i(?:['’]ll| will)? )?(?:try|attempt) to \w")
_IN_FIRST_PERSON = re.compile(r"(?i)i \w")


def has_a_stock_reply(registry: Registry, actor: WorldObject, line: str) -> bool:
    """Tell whether a standard verb would take the line, and answer as it does in any world."""
    found = standard_verb.function(registry, actor, line)
    if found is None or found[0].category != VERB:
        return False
    try:
        return read_subject(actor, found[1]) is not None or not found[1] or " " in found[1]
    except Refusal:
        return False


def is_an_action(registry: Registry, actor: WorldObject, body: str, refused: Outcome | None) -> bool:
    """Judge a line that was not understood. What is wrong with a real command is for the parser to say."""
    cause, words = refused.cause if refused else None, tidied(body)
    if isinstance(cause, Ambiguous) or not words[:1].isalpha():
        return False
    if _TRYING.match(body):  # This `try` is no slip for `@try`.
        return not speech.private_command_like(registry, words)
    if speech.private_command_like(registry, body) or (
        not refused and advice.is_mistyped(registry, actor, body)
    ):
        return False
    verb, args, _ = parse(compose(words))
    if refused and not isinstance(cause, UnknownVerb):
        # `take sword` misses its sword, but `throw sand in the guard's eyes` is more than its noun.
        return isinstance(cause, NotFound) and len(args.split()) > 3 and not speech.reads_as_speech(body)
    if speech.is_question(body) or speech.is_set_phrase(body) or registry.find(verb):
        return False
    if company(actor) and (_IN_FIRST_PERSON.match(body) or speech.is_put_to_a_hearer(words)):
        return False
    return not speech.reads_as_speech(words)


def action_in(actor: WorldObject, body: str, history: Sequence[Told]) -> str:
    """Word it to follow "try to"."""
    verb, _, rest = tidied(body).partition(" ")
    is_bare = rest.casefold() in ("it", "him", "her", "them")
    return (
        f"{verb.lower()} {with_names(actor, rest, history, listener_only=False) if is_bare else rest}".strip()
    )
