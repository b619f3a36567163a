"""The prompt for capable models: a player's transcript, with the commands and the present moment."""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import TypeVar

from miniworld.commands.building.making import unreached_rooms
from miniworld.commands.engine.registry import Command, Registry
from miniworld.commands.engine.rights import Right
from miniworld.minds.moment import Moment
from miniworld.minds.policies.free.transcript import transcript
from miniworld.minds.prompt import Prompt, introduced, last_word, passing, perception, persona
from miniworld.minds.routes import first_step
from miniworld.minds.words.wording import count_tokens, harmless, shorten
from miniworld.models.protocol import ChatMessage, ModelCall
from miniworld.world.components.actor import Actor
from miniworld.world.fields import BUILDER
from miniworld.world.goals import OPEN, goals_of
from miniworld.world.rights import may_open_exits

T = TypeVar("T")

_MOST_TOKENS, _SMALL_MODEL_TOKENS = 1024, 100
_MOST_VERBS, _MOST_GOALS = 30, 12
#: What a chat template adds to each message.
_FRAME_TOKENS = 6
# Not a whisper, which may be meant for someone other than the person who is shown the draft.
_SPEECH = re.compile(r"\s*(?:say|talk to [^|]*?->) +([^|\n]*)")


def free_prompt(moment: Moment, registry: Registry) -> Prompt:
    sections = persona(moment) | {"goals": "\n".join(_goals(moment))}
    profile = "\n".join(filter(None, sections.values()))
    commands = "\n".join(map(_entry, usable_commands(moment, registry)))
    system = introduced(moment, "prompt:turn-free", profile, commands=commands)
    if commands not in system:  # A vault's own template may have no place for them.
        system += f"\n\n{commands}"
    sections = {"instructions": system.replace(profile, "").replace(commands, "").strip()} | sections

    *earlier, (latest, _) = transcript(moment)
    now = {
        "scene": perception(moment),
        "moves": "\n".join(_moves_here(moment, registry)),
        **passing(moment),
        "on its mind": "\n".join(filter(None, (*_urges(moment), last_word(moment)))),
    }
    thoughts = "\n".join(text for name, text in now.items() if text and name not in ("scene", "moves"))

    context = moment.model.room
    most = _SMALL_MODEL_TOKENS if moment.small else min(_MOST_TOKENS, context // 8)
    values = {"scene": now["scene"], "moves": now["moves"], "mind": thoughts}
    # An eighth of the context is kept for what the agent may look up.
    # The history's budget leaves room for the rest as a rule. Where it does not, its oldest lines go.
    room = context * 7 // 8 - most - sum(map(count_tokens, (system, *values.values())))
    latest = _latest_within(latest, room, count_tokens)
    last = moment.words("prompt:turn-scene", history="\n".join(latest), **values)
    last = re.sub(r"\n{3,}", "\n\n", last).strip()
    quiet = moment.words("text:cue.quiet")
    pairs = [("\n".join(shown) or quiet, typed) for shown, typed in earlier]
    room -= sum(map(count_tokens, latest))
    pairs = _latest_within(pairs, room, lambda pair: sum(map(count_tokens, pair)) + 2 * _FRAME_TOKENS)
    messages = [
        ChatMessage("system", system),
        *chain.from_iterable((ChatMessage("user", a), ChatMessage("assistant", b)) for a, b in pairs),
        ChatMessage("user", last),
    ]
    history = "\n".join([*(f"{shown}\n> {typed}" for shown, typed in pairs), *latest])
    return Prompt(
        request=ModelCall(
            tuple(ChatMessage(message.role, harmless(message.content)) for message in messages),
            max_tokens=most,
            temperature=moment.temperature,
        ),
        sections=sections | {"commands": commands, "history": history} | now,
        draft=lambda text: found[1].strip('" ') if (found := _SPEECH.match(text)) else "",
    )


def usable_commands(moment: Moment, registry: Registry) -> list[Command]:
    """Give the commands worth listing. The others work too, and `help` tells of them."""
    actor = Actor(moment.agent)
    worldly = Right.LOOKUP | Right.BY_RULES
    commands = [
        entry
        for entry in registry.commands.values()
        if actor.has_role(entry.role)
        and (entry.rights & worldly or not entry.rights & (Right.OWN | Right.HOST | Right.BODILESS))
    ]
    if moment.small or moment.model.room < 4096:
        return [
            entry for entry in commands if entry.offers or entry.actions or entry.name in ("help", "recall")
        ]
    return commands


def _entry(command: Command) -> str:
    return f"- {command.synopsis}: {command.summary}"


def _latest_within(parts: list[T], room: int, size: Callable[[T], int]) -> list[T]:
    for count, part in enumerate(reversed(parts)):
        room -= size(part) + 1
        if room < 0:
            return parts[len(parts) - count :]
    return parts


def _moves_here(moment: Moment, registry: Registry) -> Iterator[str]:
    """Give what cannot be learnt from the list of commands: the verbs of things, and how building stands."""
    agent, room = moment.agent, moment.room
    verbs = list(dict.fromkeys(map(_entry, registry.verbs_near(agent))))
    if verbs:
        yield moment.words("text:cue.verbs")
        yield from verbs[:_MOST_VERBS]
    if room and Actor(agent).has_role(BUILDER):
        yield moment.words("text:cue.may-build" if may_open_exits(agent, room) else "text:cue.may-not-build")
        for loose in unreached_rooms(agent)[:3]:
            yield moment.words("text:cue.unreached", room=loose.name, id=loose.id)


def _goals(moment: Moment) -> Iterator[str]:
    """Number the goals as `goals` does, so that the agent can finish or drop one without looking it up."""
    goals = [goal for goal in goals_of(moment.agent) if goal.state == OPEN] if moment.uses("goals") else []
    for number, goal in enumerate(goals[:_MOST_GOALS], 1):
        yield moment.words(
            "text:cue.numbered-goal", number=number, goal=shorten(goal.text, moment.budget.line)
        )


def _urges(moment: Moment) -> Iterator[str]:
    for urge in moment.urges:
        if urge.to:
            yield moment.words("text:cue.news", listener=urge.to.name, news=urge.text)
            continue
        rooms = moment.world.named(urge.line.removeprefix("go "))
        step = first_step(moment.agent, rooms[0].id) if rooms else None
        yield f"{urge.text} {moment.words('text:cue.way', step=step)}" if step else urge.text
