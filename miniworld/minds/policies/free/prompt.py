"""The prompt for capable models: a player's transcript, with the commands and the present moment."""

import re
from collections.abc import Iterator

from miniworld.commands.building.making import unreached_rooms
from miniworld.commands.engine.registry import Command, Registry
from miniworld.commands.engine.rights import Right
from miniworld.minds.moment import Moment
from miniworld.minds.prompt import Prompt, introduced, last_word, passing, perception, persona
from miniworld.minds.routes import first_step
from miniworld.minds.transcript import as_chat
from miniworld.minds.words.wording import shorten
from miniworld.models.protocol import ModelCall
from miniworld.world.components.actor import Actor
from miniworld.world.fields import BUILDER
from miniworld.world.goals import OPEN, goals_of
from miniworld.world.rights import may_open_exits

_MOST_TOKENS, _SMALL_MODEL_TOKENS = 1024, 100
_TOOLS = ("text:plan.tool.how", "text:plan.tool.pursue")
_MOST_VERBS, _MOST_GOALS = 30, 12
# Not a whisper, which may be meant for someone other than the person who is shown the draft.
_SPEECH = re.compile(r"\s*(?:say|talk to [^|]*?->) +([^|\n]*)")


def free_prompt(moment: Moment, registry: Registry) -> Prompt:
    sections = persona(moment)
    profile = "\n".join(filter(None, sections.values()))
    # A model with little room has none to spare for the planner, which answers it all the same.
    tools = _TOOLS if moment.uses("goals") and not _is_cramped(moment) else ()
    commands = "\n".join([*map(_entry, usable_commands(moment, registry)), *map(moment.words, tools)])
    system = introduced(moment, "prompt:turn-free", profile, commands=commands)
    if commands not in system:  # A vault's own template may have no place for them.
        system += f"\n\n{commands}"
    sections = {"instructions": system.replace(profile, "").replace(commands, "").strip()} | sections

    now = {
        "scene": perception(moment),
        "moves": "\n".join(_moves_here(moment, registry)),
        # Goals change often, and a change to the system message costs the server its whole cache.
        "goals": "\n".join(_goals(moment)),
        **passing(moment),
        "on its mind": "\n".join(filter(None, (*_urges(moment), last_word(moment)))),
    }
    thoughts = "\n".join(text for name, text in now.items() if text and name not in ("scene", "moves"))

    context = moment.model.room
    most = _SMALL_MODEL_TOKENS if moment.small else min(_MOST_TOKENS, context // 8)
    # An eighth of the context is kept for what the agent may look up.
    values = {"scene": now["scene"], "moves": now["moves"], "mind": thoughts}
    messages, history = as_chat(moment, system, values, context * 7 // 8 - most)
    return Prompt(
        request=ModelCall(messages, max_tokens=most, temperature=moment.temperature),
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
    if _is_cramped(moment):
        return [
            entry for entry in commands if entry.offers or entry.actions or entry.name in ("help", "recall")
        ]
    return commands


def _is_cramped(moment: Moment) -> bool:
    return moment.small or moment.model.room < 4096


def _entry(command: Command) -> str:
    return f"- {command.synopsis}: {command.summary}"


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
        if not moment.discretion.would_tell(goal.text):
            words = shorten(goal.text, moment.budget.line)
            yield moment.words("text:cue.numbered-goal", number=number, goal=words)


def _urges(moment: Moment) -> Iterator[str]:
    for urge in moment.urges:
        if urge.to:
            yield moment.words("text:cue.news", listener=urge.to.name, news=urge.text)
            continue
        rooms = moment.world.named(urge.line.removeprefix("go "))
        step = first_step(moment.agent, rooms[0].id) if rooms else None
        yield f"{urge.text} {moment.words('text:cue.way', step=step)}" if step else urge.text
