"""A guided resident's own affairs: a word in passing while at work, and picking what to do next."""

from dataclasses import replace
from typing import NamedTuple

from miniworld.commands.engine.parser import compose
from miniworld.commands.engine.registry import Move
from miniworld.commands.pursuing.picking import picked
from miniworld.minds.intentions import intention
from miniworld.minds.moment import Moment, Urge
from miniworld.minds.observation import Observation
from miniworld.minds.policies.choosing import policy_for
from miniworld.minds.policies.guided.deciding import choose, menu_prompt
from miniworld.minds.policies.guided.menu import Option, draw, options
from miniworld.minds.policies.guided.voicing import moment_of
from miniworld.minds.policies.planning import decision_for
from miniworld.minds.policy import Decision, Means, Preview, policy
from miniworld.minds.society.influences import due_appointment
from miniworld.minds.wants.balance import attends_to_a_visitor, is_at_leisure, unspent, would_rather_talk
from miniworld.minds.wants.suggesting import drawn, suggestions
from miniworld.minds.wants.want import Want
from miniworld.models.protocol import Model
from miniworld.world.components.thinker import GUIDED
from miniworld.world.text import listing

#: The `urge` of a turn in which a goal was picked.
WANT = "want"


class _Affairs(NamedTuple):
    moment: Moment
    #: What to say first, if anything, and what to do otherwise: the plan's step, or pick among these wants.
    speech: list[Option]
    step: Decision | None
    offered: list[Want]


async def _affairs(observed: Observation, means: Means, model: Model) -> _Affairs | None:
    agent, step, offered = observed.agent, None, []
    if observed.person_waits or attends_to_a_visitor(observed) or due_appointment(agent):
        return None
    if policy_for(agent, observed.mind, model).name != GUIDED:
        return None
    if intended := await intention(observed, means.registry):
        step = decision_for(observed, intended)
    elif is_at_leisure(observed):
        wants = await suggestions(observed, means.registry, means.meanings)
        offered = drawn(observed, wants)
    if not (step or offered):
        return None
    # With a step to take, the plan policy has let this turn go for the sake of talk.
    talks = bool(step or observed.addressed) or would_rather_talk(observed)
    # The guided policy must find the turn's chance unspent, if it comes to that.
    moment = await moment_of(replace(observed, random=unspent(observed.random)), means, model)
    if offered and any(urge.line for urge in moment.urges):
        return None  # It has news to carry.
    speech = [option for option in options(moment, means.registry) if option.is_speech] if talks else []
    return _Affairs(moment, draw(moment, speech), step, offered)


def _goal_menu(moment: Moment, offered: list[Want]) -> list[Option]:
    choice = moment.words("text:want.choice", wants=listing((want.phrase for want in offered), "or"))
    urge = Urge(" ".join([*dict.fromkeys(want.thought for want in offered if want.thought), choice]))
    first, *rest = (Option("plan", Move(f"plan {want.words}", want.phrase), want.weight) for want in offered)
    return [replace(first, urge=urge), *rest]


async def _preview(observed: Observation, means: Means, model: Model) -> Preview | None:
    affairs = await _affairs(observed, means, model)
    if affairs is None or not (affairs.speech or affairs.offered[1:]):
        return None
    menu = affairs.speech or _goal_menu(affairs.moment, affairs.offered)
    prompt = menu_prompt(affairs.moment, menu, means)
    fitting = (option.move.phrase for option in (*menu, *options(affairs.moment, means.registry)))
    return Preview(affairs.moment, prompt, list(dict.fromkeys(fitting)))


@policy("model", order=85, uses_model=True, preview=_preview)
async def mind_own_affairs(observed: Observation, means: Means) -> Decision | None:
    affairs = await _affairs(observed, means, means.model)
    if affairs is None:
        return None
    moment, speech, step, offered = affairs
    said = await choose(moment, means, speech, once=True)
    if said and said.line:
        return said
    return replace(step, heeds=True) if step else await _pick(moment, means, offered)


async def _pick(moment: Moment, means: Means, offered: list[Want]) -> Decision:
    if len(offered) == 1:
        return _taking_up(offered[0], "")
    menu = _goal_menu(moment, offered)
    prompt = menu_prompt(moment, menu, means)
    attempt = await means.ask(prompt)
    chosen = prompt.read(attempt.reply)
    if chosen is None or chosen.option not in menu:
        attempt.flaw = "unreadable" if attempt.reply.text.strip() else "empty"
        return Decision(error="The model picked none of the goals that it was offered.")
    return _taking_up(offered[menu.index(chosen.option)], chosen.reason)


def _taking_up(want: Want, reason: str) -> Decision:
    return Decision(
        compose(f"plan {want.words}", reason),
        urge=WANT,
        resolves=(picked(want.words, want.wish, want.motive, want.routine),),
    )
