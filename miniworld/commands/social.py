"""Speaking and gesturing."""

import re
from collections.abc import Iterator, Sequence

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.calling import without_particle
from miniworld.commands.engine.matching import best_matches, company, plain, the_one
from miniworld.commands.engine.refusals import NotFound
from miniworld.commands.engine.registry import Move, command
from miniworld.commands.engine.rights import Right
from miniworld.world.components.actor import Actor
from miniworld.world.objects import WorldObject
from miniworld.world.text import listing, nested, one_line, with_inner_quotes

_LONGEST_NAME = 8  # words
_NAME_ENDS = re.compile(r"\s*(?:->|→|[,:=])\s*|\s+|$")
_PLAIN_NAME = re.compile(r"[\w.'’-]+(?: [\w.'’-]+){0,5}")
_CLAUSE_ENDS = re.compile(r"[,:;.!?，、。！？]")
_SENTENCE_WITHIN = re.compile(r"[.!?…。！？;:—|)\]]\W*(?=\w)")
_PLAIN_GESTURE = re.compile(r"[A-Za-z ]*[.!]?")
_GREETING = re.compile(r"^(?:hello|hi|hey|good (?:morning|afternoon|evening|day)|thanks|thank you) ", re.I)


def addressee(actor: WorldObject, speech: str) -> WorldObject | None:
    """Whom the speech calls by name, as in `Eliza, come here`, `Hello Eliza` or `Is it true, Eliza?`"""
    clauses = [clause for part in _CLAUSE_ENDS.split(speech) if (clause := part.strip())]
    calls = [_GREETING.sub("", clause) for clause in dict.fromkeys(clauses[:2] + clauses[-1:])]
    if greeted := _GREETING.match(speech):
        words = speech[greeted.end() :].split()[:3]
        calls += [" ".join(words[:count]) for count in range(len(words), 0, -1)]
    present = company(actor)
    names = " ".join([plain(name) for other in present for name in (other.name, *other.aliases)])
    for name in calls:
        # Most clauses name nobody, and this tells so cheaply.
        if name.count(" ") >= 4 or (plain(name.rpartition(" ")[2]) not in names and not name.startswith("#")):
            continue
        found = best_matches(name, present, exact=True)
        if len(found) == 1:
            return found[0]
    if speech.isascii() or not clauses:
        return None
    ends = (clauses[0].split()[0], clauses[-1].split()[-1])
    return next((found[0] for word in ends if len(found := without_particle(word, present)) == 1), None)


def _listener_and_speech(call: Call) -> tuple[WorldObject, str]:
    """Reads `[to] <someone> <text>`, where a name may run to several words."""
    args = re.sub(r"(?i)^(?:to|with)\s+", "", call.required())
    present = company(call.actor)
    cuts = list(_NAME_ENDS.finditer(args))[:_LONGEST_NAME]
    marked = next((index for index, cut in enumerate(cuts) if cut[0].strip()), len(cuts))
    for exact in (True, False):
        for cut in reversed(cuts[: marked + 1]):
            if listener := the_one(best_matches(args[: cut.start()], present, exact=exact)):
                return listener, one_line(args[cut.end() :])
    names = f"You can speak to {listing((other.name for other in present), 'or')}."
    raise NotFound(f"Nobody of that name is here. {names if present else 'You are alone.'}", args)


def _speak(call: Call, speech: str, listener: WorldObject | None) -> None:
    call.tx.narrate("say.to" if listener else "say", call.actor, {"text": nested(speech)}, target=listener)


def called_among(one: WorldObject, group: Sequence[WorldObject]) -> str:
    """Give words that mean that one alone: the name if it is plain and unique."""
    namesakes = sum(other.name.casefold() == one.name.casefold() for other in group)
    return one.name if namesakes == 1 and _PLAIN_NAME.fullmatch(one.name) else f"#{one.id}"


def _among_several(actor: WorldObject) -> Iterator[tuple[WorldObject, str]]:
    others = company(actor)
    for other in others if len(others) > 1 else ():
        namesakes = [each for each in actor.world.named(other.name) if each in others]
        yield other, called_among(other, namesakes)


def _anything_to_say(actor: WorldObject) -> Iterator[Move]:
    others = company(actor)
    if len(others) == 1:
        yield Move("say ", f"speak to {others[0].name}", writes="speech", target=others[0].id)


@command("say", "<text>", category="social", rights=Right.BY_RULES, offers=_anything_to_say)
def say(call: Call) -> None:
    """Speak to everyone in the room.

    Begin or end with a name to address that person: `say Eliza, is it raining?`
    A line that starts with ' or " is speech too.
    """
    speech = one_line(call.required())
    _speak(call, speech, addressee(call.actor, speech))


def _anyone_to_talk_to(actor: WorldObject) -> Iterator[Move]:
    for other, name in _among_several(actor):
        yield Move(f"talk to {name} -> ", f"speak to {other.name}", writes="speech", target=other.id)


@command(
    "talk",
    "to <someone> [<text>]",
    category="social",
    rights=Right.BY_RULES,
    aliases=["ask", "tell"],
    offers=_anyone_to_talk_to,
)
def talk(call: Call) -> None:
    """Speak to one person, aloud.

    `talk to Moss How old is this place?` With no words, you turn to them and let them begin.
    """
    listener, speech = _listener_and_speech(call)
    if speech:
        _speak(call, speech, listener)
    else:
        call.tx.narrate("approach", call.actor, target=listener)


def _anyone_to_confide_in(actor: WorldObject) -> Iterator[Move]:
    for other, name in _among_several(actor):
        line = f"whisper to {name} -> "
        yield Move(line, f"whisper to {other.name}", writes="speech", target=other.id, weight=0.03)


@command(
    "whisper", "<someone> <text>", category="social", rights=Right.BY_RULES, offers=_anyone_to_confide_in
)
def whisper(call: Call) -> None:
    """Say something that only one person hears.

    Others see that you whisper, never what.
    """
    listener, speech = _listener_and_speech(call)
    call.tx.narrate("whisper", call.actor, {"secret": nested(speech) or call.refuse_usage()}, target=listener)


def _any_gesture(actor: WorldObject) -> Iterator[Move]:
    yield Move("emote ", "do something small", writes="gesture", weight=0.7)


@command("emote", "<action>", category="social", rights=Right.BY_RULES, aliases=["pose"], offers=_any_gesture)
def emote(call: Call) -> None:
    """Act something out.

    `emote waves.` shows your name followed by "waves." A line that starts with : does the same.
    """
    action = one_line(call.required())
    joined = action.startswith(("'s ", "’s ", ","))
    if _speaks_for_another(call.actor, action):
        call.tx.narrate(
            "emote.told", call.actor, {"text": with_inner_quotes(action if joined else f" {action}")}
        )
    else:
        call.tx.narrate("emote.joined" if joined else "emote", call.actor, {"text": action})


def _speaks_for_another(actor: WorldObject, action: str) -> bool:
    """Tell whether part of a gesture could be taken for someone else's own line, spoken or acted."""
    if _PLAIN_GESTURE.fullmatch(action):
        return False
    quotes = with_inner_quotes(action) != action or bool(re.search(r"(?<!\w)['‘]", action[1:]))
    if not quotes and not _SENTENCE_WITHIN.search(action):
        return False
    others = [other for other in actor.world.all_with(Actor) if other is not actor]
    names = {plain(name) for other in others for name in (other.name, *other.aliases)} | {"you"}
    name = "|".join(map(re.escape, filter(None, names)))
    # They begin a sentence of it, or come before a quotation with only a verb and a listener between.
    begins, said = (
        rf"{_SENTENCE_WITHIN.pattern}(?:the )?(?:{name})\b",
        rf"\b(?:{name})(?:\s+\w+){{0,5}}[\s,:]+['‘‹『]",
    )
    return bool(re.search(f"{begins}|{said}" if quotes else begins, plain(with_inner_quotes(action))))
