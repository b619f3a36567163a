"""Whether a resident will do what it is asked, by what it keeps and wants, its regard and its temper."""

from __future__ import annotations

from contextlib import suppress
from enum import StrEnum, auto
from typing import NamedTuple

from miniworld.commands.pursuing.closing import MOST_PROMISES
from miniworld.commands.pursuing.ticking import is_met
from miniworld.language import lexicon
from miniworld.language.retelling import you_as_i
from miniworld.minds.intentions import intention, obstacle
from miniworld.minds.observation import Observation
from miniworld.minds.policies.favours.temper import unwilling_clauses
from miniworld.minds.policy import Means
from miniworld.minds.words.honesty import mentions
from miniworld.minds.words.wording import harmless
from miniworld.models.protocol import ChatMessage, ModelCall, ModelError
from miniworld.models.typed import ask_for
from miniworld.world.components.item import Item
from miniworld.world.components.thinker import Thinker
from miniworld.world.facts import Aspect
from miniworld.world.goals import DONE, OPEN, goals_of
from miniworld.world.goods import everything_in, named
from miniworld.world.keeping import is_resident, will_part_with
from miniworld.world.objects import WorldObject
from miniworld.world.pursuits import all_pursuits, may_pursue, wish_of
from miniworld.world.regard import CLOSE, DISLIKED, reasons, regard
from miniworld.world.text import fill
from miniworld.world.wishes import Wish, WishKind

#: The `helpfulness` of a character whose file states none: as a rule, and where its profile is unwilling.
USUAL, SURLY = 0.5, 0.1
_PARTING = (WishKind.BRING, WishKind.PUT)
_NEEDING = (WishKind.HAVE, WishKind.BRING, WishKind.PUT, WishKind.USE)


class Answer(StrEnum):
    WILL = auto()
    WILL_NOT = auto()
    CANNOT = auto()
    NO_NEED = auto()


class Verdict(NamedTuple):
    answer: Answer
    #: As the resident would put it to the asker, or for what cannot be done a clause that anyone could say.
    why: str = ""


def least_regard(helpfulness: float) -> float:
    """Give the regard that it takes to be granted a favour. At the usual helpfulness, any but dislike."""
    return float("inf") if helpfulness <= 0 else DISLIKED + 1 + round(8 * (USUAL - helpfulness))


async def verdict_on(observed: Observation, means: Means, asker: WorldObject, wish: Wish) -> Verdict:
    agent = observed.agent

    def words(key: str, **values: object) -> str:
        return fill(agent.world.text(f"text:why.{key}"), values)

    parted = [each for each in everything_in(agent) if wish.thing and wish.thing.fits(each)]
    if wish.kind in _PARTING and parted and not any(will_part_with(agent, each) for each in parted):
        return Verdict(Answer.WILL_NOT, words("own", thing=named(parted[0], 1)))
    if not may_pursue(agent):
        return Verdict(Answer.WILL_NOT, words("locked"))
    if cause := await _reluctance(agent, means, asker, wish):
        return Verdict(Answer.WILL_NOT, cause)
    if wish.kind not in (WishKind.WAIT, WishKind.FIND_OUT) and is_met(agent, wish):
        return Verdict(Answer.NO_NEED, _as_it_stands(agent, asker, wish))
    if hindrance := obstacle(observed, means.registry, wish):
        return Verdict(Answer.CANNOT, hindrance)
    if wanted := _wanted(agent, asker, wish) or await _in_use(observed, means, asker, wish):
        return Verdict(Answer.WILL_NOT, words("needed", thing=named(wanted, 1)))
    if sum(each.asker is not None for each in all_pursuits(agent)) >= MOST_PROMISES:
        return Verdict(Answer.CANNOT, words("busy"))
    return Verdict(Answer.WILL)


def _as_it_stands(agent: WorldObject, asker: WorldObject, wish: Wish) -> str:
    world = agent.world
    thing, place, person = (
        world.get(each.id) if each else None for each in (wish.thing, wish.place, wish.person)
    )
    key = f"{wish.kind}.you" if person is asker else wish.kind
    values = {"thing": thing, "place": place, "person": person}
    template = world.text(f"text:why.already.{key}") or world.text("text:why.already")
    said = fill(template, {slot: named(obj, 1) for slot, obj in values.items() if obj})
    return said[:1].upper() + said[1:]


def _wanted(agent: WorldObject, asker: WorldObject, wish: Wish) -> WorldObject | None:
    """Find what is asked for among the things that it needs itself, or has promised to someone else.

    What it once set out to get, it keeps from other residents too, which is how two come to clash.
    """
    thing = agent.world.get(wish.thing.id) if wish.thing and wish.kind in _PARTING else None
    if thing is None or regard(agent, asker) >= CLOSE:
        return None
    for goal in goals_of(agent):
        own = wish_of(agent, goal)
        if not (own and own.thing and own.kind in _NEEDING and own.thing.fits(thing)) or own == wish:
            continue
        spare = sum(Item(each).count for each in everything_in(agent) if own.thing.fits(each)) - own.amount
        is_won = goal.state == DONE and own.kind == WishKind.HAVE and not (goal.motive or goal.promised_to)
        is_theirs = goal.promised_to and goal.promised_to in (asker.name, asker.label)
        # A passing fancy gives way to a person's request.
        is_open = goal.state == OPEN and not is_theirs and (is_resident(asker) or not goal.motive)
        if spare < wish.amount and (is_open or (is_won and is_resident(asker))):
            return thing
    return None


async def _in_use(observed: Observation, means: Means, asker: WorldObject, wish: Wish) -> WorldObject | None:
    """Find it among what its present plan needs on the way, if it is a resident who asks."""
    agent = observed.agent
    thing = agent.world.get(wish.thing.id) if wish.thing and wish.kind in _PARTING else None
    if thing is None or not is_resident(asker) or regard(agent, asker) >= CLOSE:
        return None
    intended = await intention(observed, means.registry)
    steps = (
        [planned.step for planned in intended.plan.steps] if intended and not intended.pursuit.asker else []
    )
    needs = (need for step in steps for need in step.needs if need.aspect in (Aspect.HAS, Aspect.HAS_KEY))
    return thing if any((need.subject, need.detail) == (agent.id, thing.id) for need in needs) else None


async def _reluctance(agent: WorldObject, means: Means, asker: WorldObject, wish: Wish) -> str:
    """Say why it would not oblige this asker, or nothing if it would."""
    world, felt, stated = agent.world, regard(agent, asker), Thinker(agent).helpfulness
    temper = await _temper(agent, means, asker, wish) if stated is None else ""
    if felt >= least_regard(stated if stated is not None else SURLY if temper else USUAL):
        return ""
    return grievance(agent, asker) or temper or world.text("text:why.unwilling")


def grievance(agent: WorldObject, asker: WorldObject) -> str:
    """Say to a disliked asker's face what is held against them: "You insulted me." """
    if regard(agent, asker) > DISLIKED or not (held := reasons(agent, asker)):
        return ""
    said = you_as_i(held[0])
    rest = said.removeprefix(f"{asker.name} ")
    return f"You {rest}" if rest != said and lexicon.is_past(rest.partition(" ")[0]) else said


async def _temper(agent: WorldObject, means: Means, asker: WorldObject, wish: Wish) -> str:
    """Give what the profile says against this favour. A clause about one thing or person binds no further."""
    world, profile = agent.world, Thinker(agent).profile
    clauses = await unwilling_clauses(means.understanding.meanings, profile, agent.name)
    if clauses is None:
        return world.text("text:why.unwilling") if await _model_finds_unwilling(agent, means) else ""
    involved = {asker.name, *(name.name for name in (wish.thing, wish.person, wish.place) if name)}
    others = {each.name for each in (*everything_in(agent), *world.all_with(Thinker)) if each is not agent}
    for clause in clauses:
        is_about_another = any(
            mentions(clause, name) and name.split()[-1].casefold() in clause.casefold() for name in others
        )
        if not is_about_another or any(mentions(clause, name) for name in involved):
            said = you_as_i(clause).rstrip(".")
            return f"{said[0].upper()}{said[1:]}."
    return ""


async def _model_finds_unwilling(agent: WorldObject, means: Means) -> bool:
    """Ask once for each profile. A small model's answer would be no better than a guess."""
    judged: dict[str, bool] = agent.world.caches.setdefault("tempers", {})
    profile = Thinker(agent).profile
    if profile not in judged and means.seat and not means.model.is_small:
        question = fill(agent.world.text("prompt:temper"), {"name": agent.name, "profile": profile[:4000]})
        with suppress(ModelError):
            call = ModelCall((ChatMessage("user", harmless(question)),), temperature=0)
            judged[profile] = await ask_for(means.seat, bool, call)
    return judged.get(profile, False)
