"""The steps of a goal that are speech: asking for a thing, passing a message on, finding something out."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from miniworld.commands import resolves
from miniworld.commands.engine.matching import company
from miniworld.commands.pursuing.closing import is_confession
from miniworld.language.retelling import i_as
from miniworld.language.words import gist, has_ended, sentences
from miniworld.minds.intentions import Intention, intention
from miniworld.minds.knowing.checking import admits
from miniworld.minds.moment import Moment
from miniworld.minds.observation import Observation
from miniworld.minds.policies.favours import intents
from miniworld.minds.policies.guided.voicing import Intent, is_guided, moment_of, spoken, voice
from miniworld.minds.policies.planning import giving_up
from miniworld.minds.policy import Decision, Means, policy
from miniworld.minds.society.promises import WAITS_FOR_AN_ANSWER, awaits_an_answer
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import NPC, Thinker
from miniworld.world.conditions import as_task
from miniworld.world.goods import named
from miniworld.world.objects import WorldObject
from miniworld.world.pursuits import Pursuit, pursuits_of
from miniworld.world.text import fill
from miniworld.world.wishes import WishKind

#: So often is someone asked for a thing, and so many turns may fail to word what must be said.
_MOST_ASKINGS, _MOST_FAILURES = 2, 3


def _words(observed: Observation, key: str, **values: object) -> str:
    return fill(observed.world.text(f"text:{key}"), values)


def _giving_up(observed: Observation, pursuit: Pursuit, key: str, **values: object) -> Decision:
    reason = _words(observed, f"goal.{key}", **values)
    return giving_up(observed, pursuit.goal, reason)


def owes_words(agent: WorldObject) -> bool:
    """Tell whether it has a promise that may need speech, and someone to speak to."""
    return any(each.asker and not each.is_standing for each in pursuits_of(agent)) and bool(company(agent))


@policy("plan", order=12)
async def take_answers(observed: Observation, means: Means) -> Decision | None:
    """End a goal of finding out once its question has been answered, or plainly will not be."""
    agent, questions = observed.agent, observed.mind.dealings.questions
    for pursuit in pursuits_of(agent) if questions else ():
        for id, (after, at) in questions.get(pursuit.goal.text, {}).items():
            teller, is_named = observed.world.get(id), pursuit.wish.person is not None
            heard = (m for m in Memories(agent).recent if (m.id or 0) > after and m.source == id)
            reply = next(
                (m.words for m in heard if m.kind in ("heard", "confided") and m.to in (None, agent.id)), ""
            )
            claim = " ".join(part for part in sentences(reply) if not part.endswith("?"))
            forget = partial(_forget, observed, pursuit)
            if (
                teller
                and claim
                and not admits(reply)
                and (is_named or gist(claim) & gist(_question(pursuit, observed)))
            ):
                finding = _words(
                    observed, "goal.answered", teller=teller.name, words=i_as(teller.name, claim)
                )
                return Decision(
                    resolves=(resolves.achieve(pursuit.goal, finding),), heeds=False, on_outcome=forget
                )
            if teller and is_named and reply and pursuit.asker:
                # It has asked, which is what it promised.
                finding = _words(
                    observed, "goal.unknown", other=teller.name, question=_question(pursuit, observed)
                )
                return Decision(
                    resolves=(resolves.achieve(pursuit.goal, finding),), heeds=False, on_outcome=forget
                )
            if teller and is_named and (reply or observed.world.clock - at > WAITS_FOR_AN_ANSWER):
                ending = _giving_up(observed, pursuit, "unknowing" if reply else "silent", other=teller.name)
                return replace(ending, on_outcome=forget)
    return None


def _forget(observed: Observation, pursuit: Pursuit, accepted: bool) -> None:
    """Let the same goal start afresh, should it be taken up again."""
    observed.mind.dealings.questions.pop(pursuit.goal.text, None)
    observed.mind.dealings.failures.pop(pursuit.goal.text, None)


def _question(pursuit: Pursuit, observed: Observation) -> str:
    """Word it as what follows "know"."""
    task = as_task(pursuit.wish, observed.world)
    question = task.partition("find out ")[2] or task
    return question if has_ended(question) else f"{question}."


@policy("model", order=77, uses_model=True)
async def speak_for_goals(observed: Observation, means: Means) -> Decision | None:
    pursuits = pursuits_of(observed.agent)
    if observed.person_waits or not pursuits or not is_guided(observed, means):
        return None
    intended = await intention(observed, means.registry)
    if intended and intended.ask and intended.ask.holder in observed.company:
        return await _ask_for_a_thing(observed, means, intended)
    for pursuit in pursuits:
        wish, asked = pursuit.wish, observed.mind.dealings.questions.get(pursuit.goal.text, {})
        meant = [other for other in company(observed.agent) if wish.person and wish.person.fits(other)]
        if wish.kind == WishKind.TELL and meant:
            return await _tell(await moment_of(observed, means), means, pursuit, meant[0])
        if wish.kind == WishKind.FIND_OUT and not (observed.addressed or awaits_an_answer(observed)):
            anyone = (
                [] if wish.person else [other for other in observed.company if other is not pursuit.asker]
            )
            if fresh := [other for other in meant or anyone if other.id not in asked]:
                return await _inquire(await moment_of(observed, means), means, pursuit, fresh[0])
    # An npc speaks only when it is spoken to or has to.
    is_idle = Thinker(observed.agent).mind == NPC and not observed.addressed
    return Decision(heeds=False) if is_idle else None


async def _ask_for_a_thing(observed: Observation, means: Means, intended: Intention) -> Decision | None:
    assert intended.ask
    agent, (holder, name, amount), pursuit = observed.agent, intended.ask, intended.pursuit
    if (thing := observed.world.get(name.id)) is None:
        return None
    earlier = [
        memory.at or 0
        for memory in Memories(agent).recent
        if (memory.source, memory.to) == (agent.id, holder.id)
        and (memory.id or 0) >= intended.effort.began
        and memory.act
        and (memory.act.verb, memory.act.thing) == ("request", thing.id)
    ]
    if earlier and observed.world.clock - earlier[-1] < WAITS_FOR_AN_ANSWER:
        return None
    if len(earlier) >= _MOST_ASKINGS:
        return _giving_up(observed, pursuit, "withheld", other=holder.name, thing=named(thing, amount))

    def take_note(accepted: bool) -> None:
        observed.mind.efforts.setdefault(pursuit.goal.text, intended.effort)

    moment = await moment_of(observed, means)
    intent = intents.asking_for(moment, holder, thing, amount, pursuit.goal.aim)
    voiced = await voice(moment, means, intent)
    # The request is narrated as well, so it can do without words that miss the point.
    decision = Decision(heeds=False) if voiced.flaw else spoken(moment, intent, voiced)
    return replace(decision, resolves=(resolves.ask(holder, thing.id, amount),), on_outcome=take_note)


async def _tell(moment: Moment, means: Means, pursuit: Pursuit, listener: WorldObject) -> Decision:
    message, sender = pursuit.wish.words, None if pursuit.is_report else pursuit.asker
    message = i_as(sender.name, message) if sender else message
    message += "" if has_ended(message) else "."
    key = "confess" if is_confession(moment.agent, pursuit) else "relay" if sender else "tell"
    intent = intents.telling(
        moment, listener, message, pursuit.goal.aim, key=key, sender=sender.name if sender else ""
    )
    decision = await _say(moment, means, pursuit, intent)
    return replace(decision, resolves=(resolves.achieve(pursuit.goal),)) if decision.line else decision


async def _inquire(moment: Moment, means: Means, pursuit: Pursuit, listener: WorldObject) -> Decision:
    def take_note(accepted: bool) -> None:
        asked = moment.mind.dealings.questions.setdefault(pursuit.goal.text, {})
        asked[listener.id] = moment.world.next_event - 1, moment.world.clock

    intent = intents.asking_about(moment, listener, _question(pursuit, moment), pursuit.goal.aim)
    decision = await _say(moment, means, pursuit, intent)
    return replace(decision, on_outcome=take_note) if decision.line else decision


async def _say(moment: Moment, means: Means, pursuit: Pursuit, intent: Intent) -> Decision:
    """Leave a garbled message unsaid, and try again in the next turn."""
    failures, text = moment.mind.dealings.failures, pursuit.goal.text
    if failures[text] >= _MOST_FAILURES:
        ending = _giving_up(moment, pursuit, "speechless")
        return replace(ending, on_outcome=partial(_forget, moment, pursuit))
    voiced = await voice(moment, means, replace(intent, faithful=not failures[text]))
    if not voiced.flaw:
        return spoken(moment, intent, voiced)
    error = "The model's words did not keep to the message."
    return Decision(error=error, heeds=False, on_outcome=lambda accepted: failures.update([text]))
