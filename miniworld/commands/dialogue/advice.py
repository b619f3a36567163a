"""Words the refusal of a line that no reading could make sense of, with a next step where there is one."""

import difflib
import re
from collections.abc import Iterator

from miniworld.commands.dialogue.parts import takes_free_text
from miniworld.commands.dialogue.questions import Question
from miniworld.commands.dialogue.slips import is_slip
from miniworld.commands.dialogue.speech import (
    called_first,
    is_set_phrase,
    opens_like_speech,
    private_command_like,
    reads_as_speech,
)
from miniworld.commands.dialogue.wordings import mentioned
from miniworld.commands.engine.inputs import match_command, try_line
from miniworld.commands.engine.loose_matching import PREPOSITIONS, name_words
from miniworld.commands.engine.matching import company
from miniworld.commands.engine.parser import compose, parse
from miniworld.commands.engine.registry import Registry, verb_words
from miniworld.commands.engine.scenery import scenery
from miniworld.commands.everyday.vocabulary import names_in
from miniworld.commands.looking.scenes import COULD_TRY, own_verbs_hint
from miniworld.language import lexicon
from miniworld.world.components.actor import Actor
from miniworld.world.components.location import OPPOSITES
from miniworld.world.goods import named
from miniworld.world.objects import WorldObject
from miniworld.world.perception import in_reach, visible_exits

_ALOUD = "To say it aloud, begin with `say`."
_LONGEST_ECHO, _LONGEST_MENDED = 60, 2_000


def _did_you_mean(lead: str, line: str) -> Question:
    shown = line if len(line) <= _LONGEST_ECHO else parse(line).verb
    return Question(f"{lead} Did you mean `{shown}`?".strip(), suggestion=compose(line))


def absent(actor: WorldObject, words: str) -> str | None:
    """Say that the person whom the words begin with is not here, if that is so."""
    name = re.sub(r"(?i)^(?:to|with|at) ", "", words)
    called = called_first(name, actor.world.all_with(Actor))
    if called is None or called[0] is actor or called[0] in company(actor):
        return None
    return f"{called[0].name} is not here."


def _with_noun_mended(registry: Registry, actor: WorldObject, line: str, words: str) -> str | None:
    """The line with a slip in one of these words put right, if that would work."""
    names = sorted({*visible_exits(actor), "around"}.union(*map(name_words, in_reach(actor))))
    typed = words.casefold().split()[:6]
    unknown = [word for word in typed if len(word) > 2 and word not in names and not scenery(actor, word)]
    for word, name in ((word, name) for word in unknown for name in names if is_slip(word, name)):
        mended = re.sub(rf"(?i)\b{re.escape(word)}\b", name.replace("\\", ""), line, count=1)
        if not lexicon.classes(word) and try_line(registry, actor, compose(mended))[0]:
            return mended
    return None


def mended_noun(registry: Registry, actor: WorldObject, line: str, words: str, refusal: str) -> Question:
    """Suggest the line with a slip in a name put right, or the builder's command of that name."""
    if mended := _with_noun_mended(registry, actor, line, words):
        return _did_you_mean(refusal, mended)
    verb, args, _ = parse(line)
    if (builders := registry.find(f"@{verb}")) and Actor(actor).has_role(builders.role):
        return _did_you_mean(refusal, f"@{verb} {args}".strip())
    prose = scenery(actor, words)
    return Question(f"{refusal} {prose.text}" if prose and verb != "go" else refusal)


def _slips(registry: Registry, actor: WorldObject, verb: str) -> Iterator[str]:
    """Go through the words that were perhaps meant, the commonest first."""
    commands = [word for entry in registry.available_to(actor) for word in (entry.name, *entry.aliases)]
    if f"@{verb}" in commands:
        yield f"@{verb}"
    if verb.startswith("@"):
        yield from (word for word in commands if word == verb[1:])
        yield from difflib.get_close_matches(verb, [word for word in commands if word[0] == "@"], 1, 0.7)
        return
    known = dict.fromkeys([*commands, *visible_exits(actor), *OPPOSITES, *names_in(actor.world)])
    close = [word for word in known if is_slip(verb, word.removeprefix("@"))]
    yield from sorted(close, key=lambda word: (word[0] == "@", word[0] != verb[0]))
    if len(verb) > 2 and not lexicon.classes(verb):
        yield from (word for word in commands if word.startswith(verb))


def mended_verb(registry: Registry, actor: WorldObject, body: str) -> Question | None:
    """Suggest the command that was mistyped. A real word is taken for a slip only if the line then works."""
    verb, args, _ = parse(compose(body[:_LONGEST_MENDED]))
    verb = verb[:40].rstrip(".,:!?")
    lines = [f"{word} {args}".strip() for word in _slips(registry, actor, verb)][:8] if verb else []
    # What `@` commands do is not to be tried, even in a transaction that is taken back.
    sound = [line for line in lines if line[0] != "@" and try_line(registry, actor, compose(line))[0]]
    if verb[:1] == "@" and not lines and called_first(body[1:], company(actor)):
        lines = [f"talk to {body[1:]}"]
    exact = [line for line in lines if parse(line).verb == f"@{verb}"]
    if lexicon.classes(verb):
        # Any words at all make sense after `say`, so that such a line works shows nothing.
        commands = {line: registry.find(parse(line).verb) for line in sound if args}
        lines = exact or [line for line, entry in commands.items() if not (entry and takes_free_text(entry))]
    elif not exact:
        twice_mended = (_with_noun_mended(registry, actor, line, args) for line in lines if line[0] != "@")
        lines = sound or [line for line in twice_mended if line] or lines
    if lines and len(body) > _LONGEST_MENDED:
        return Question(f"There is no command `{verb}`. Did you mean `{parse(lines[0]).verb}`?")
    return _did_you_mean(f"There is no command `{verb}`.", lines[0]) if lines else None


def is_mistyped(registry: Registry, actor: WorldObject, body: str) -> bool:
    """Tell whether a line that might pass for speech, such as `lokk?`, is a command with a slip in it."""
    return not opens_like_speech(body) and mended_verb(registry, actor, body) is not None


def calls_the_absent(actor: WorldObject, body: str) -> str | None:
    """Like `absent`, where the line surely begins with a name: `Moss, come here`, and not `moss is green`."""
    called = called_first(body, actor.world.all_with(Actor))
    first = body.split()[0].casefold()
    is_a_name = called and (called[1] or not (lexicon.classes(first) or opens_like_speech(body)))
    return absent(actor, body) if is_a_name and not is_set_phrase(body) else None


def what_else(registry: Registry, actor: WorldObject, line: str) -> str:
    """Name a thing's own verbs, where a built-in command would not do what was asked with it."""
    verb, args, _ = parse(line)
    found = match_command(registry, actor, verb, args)
    if not found or found[0] not in (registry.find("open"), registry.find("take")):
        return ""
    things = mentioned(actor, args)
    return own_verbs_hint(registry, actor, things[0]) if len(things) == 1 else ""


def unspoken(registry: Registry, actor: WorldObject, body: str) -> Question | None:
    """Refuse a line that may hold what was meant to stay private."""
    name = private_command_like(registry, body)
    if name is None or not (reads_as_speech(body) or called_first(body, company(actor))):
        return None
    return Question(not_spoken(name))


def not_spoken(name: str) -> str:
    meant = "a command" if name == "@" else f"`{name}`"
    return f"That may have been meant as {meant}, so it was not spoken. {_ALOUD}"


def no_such_verb(registry: Registry, actor: WorldObject, form: str) -> str:
    """Say that a verb does not apply here, or else that it is none."""
    verb, args, _ = parse(compose(form))
    verb, near = verb[:40], registry.verbs_near(actor, verb)
    elsewhere = any(verb in words.function(actor.world) for words in registry.at(verb_words))
    if not (near or elsewhere or lexicon.is_base(verb)):
        return f"There is no command `{verb}`. Type `help` for the commands, or `say` it aloud."
    if away := absent(actor, args):
        return away
    things = mentioned(actor, args)
    if near:
        hint = COULD_TRY + ", ".join(list(dict.fromkeys(entry.synopsis for entry in near))[:6])
    else:
        hint = own_verbs_hint(registry, actor, things[0]) if things else ""
    joint = next((f" {word}" for word in args.casefold().split()[:1] if word in PREPOSITIONS), "")
    refusal = f"You cannot {verb}{joint} {named(things[0])}." if things else f"`{verb}` does not apply here."
    return f"{refusal} {hint or ('' if things else _ALOUD)}".strip()
