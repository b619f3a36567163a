"""The turn of a guided resident who has been asked to do something, or to leave it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from miniworld.commands import resolves
from miniworld.commands.pursuing.closing import PLACINGS
from miniworld.commands.resolves import Resolve
from miniworld.minds.moment import Moment
from miniworld.minds.observation import Observation
from miniworld.minds.policies.favours import intents
from miniworld.minds.policies.favours.willingness import Answer, grievance, verdict_on
from miniworld.minds.policies.guided.voicing import Intent, is_guided, moment_of, spoken, voice
from miniworld.minds.policy import Decision, Means, policy
from miniworld.minds.understanding.service import Understanding
from miniworld.minds.understanding.shapes import Kind, Understood
from miniworld.models.protocol import Seat
from miniworld.world.clock import FIRST_MOMENT
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import Thinker
from miniworld.world.events import Memory
from miniworld.world.goals import appointments_of
from miniworld.world.objects import WorldObject
from miniworld.world.occasions import Occasion, occasion_in
from miniworld.world.pursuits import Pursuit, all_pursuits
from miniworld.world.wishes import Named, Wish, WishKind

_ABOUT_FAVOURS = (Kind.REQUEST, Kind.NEVER_MIND, Kind.PROHIBITION)
#: How many memories, and how many world seconds, back an unanswered request still counts.
_ATTENTION, _PATIENCE = 16, 300
_MOST_NAMED = 4
# In residents' small talk these are figures of speech, and would tie the hearer down for a long time.
_FOR_PEOPLE = (WishKind.WAIT, WishKind.FOLLOW, WishKind.TELL, WishKind.FIND_OUT)


class Asked(NamedTuple):
    asker: WorldObject
    understood: Understood
    #: The room and the time, if it is an invitation. That makes an appointment, and no errand for now.
    occasion: Occasion | None = None


def _unheeded(observed: Observation) -> list[Memory]:
    """List what has been said or asked since its last answer, the oldest first."""
    agent, mind, found = observed.agent, observed.mind, []
    for memory in islice(reversed(Memories(agent).recent), _ATTENTION):
        answered = memory.source == agent.id and (
            memory.kind in ("said", "confided") or _is_an_answer(memory)
        )
        is_old = (memory.at or FIRST_MOMENT) < agent.world.clock - _PATIENCE and memory != observed.addressed
        if (
            memory.id is None
            or memory.id <= mind.heard_up_to
            or is_old
            or (answered and not mind.heard_up_to)
        ):
            break
        if memory.source != agent.id and (memory.kind in ("heard", "confided") or _is_a_request(memory)):
            found.append(memory)
    return found[::-1]


def _is_a_request(memory: Memory) -> bool:
    return memory.act is not None and memory.act.verb == "request"


def _is_an_answer(memory: Memory) -> bool:
    return memory.act is not None and memory.act.verb in ("promise", "decline", "promise_released")


async def request_in(observed: Observation, understanding: Understanding, seat: Seat | None) -> Asked | None:
    """Find what it is being asked, even if a "thanks" has followed or the asker has left."""
    agent, world, lines = observed.agent, observed.world, _unheeded(observed)
    for memory in [] if observed.person_waits else reversed(lines):
        asker, act = world.get(memory.source), memory.act
        if _is_a_request(memory) and act and asker and (thing := world.get(act.thing)):
            wish = Wish(WishKind.BRING, Named.of(thing), act.amount, person=Named.of(asker))
            return Asked(asker, Understood(Kind.REQUEST, wishes=(wish,)))
    asker = observed.asker or _gone_without_an_answer(observed, lines)
    if asker is None:
        return None
    is_played = Thinker(asker).is_person or observed.attended(asker.id)
    found: Understood | None = None
    invited: Asked | None = None
    for memory in lines:
        is_meant = (
            memory.to == agent.id
            or memory == observed.addressed
            or (not memory.to and len(observed.company) < 2)
        )
        if memory.source != asker.id or not is_meant or _is_a_request(memory):
            continue
        pending = _in_doubt(observed, memory)
        understood = await understanding.line(
            agent, asker, memory.words, pending, seat if is_played else None
        )
        is_placing = all(wish.kind in PLACINGS for wish in understood.wishes)
        if is_placing and (occasion := occasion_in(world, memory.words, memory.at or 0, observed.room)):
            invited = Asked(asker, Understood(), occasion) if understood.kind == Kind.REQUEST else invited
            continue
        if not is_played:
            wishes = tuple(wish for wish in understood.wishes if wish.kind not in _FOR_PEOPLE)
            understood = replace(understood, wishes=wishes) if wishes else Understood()
        if understood.kind == Kind.REQUEST and found and found.kind == Kind.REQUEST and understood.wishes:
            found = replace(understood, wishes=tuple(dict.fromkeys((*found.wishes, *understood.wishes))))
        elif understood.kind in _ABOUT_FAVOURS:
            found = understood
    return Asked(asker, found) if found else invited


def _in_doubt(observed: Observation, line: Memory) -> Understood | None:
    """Give the request that this line may settle. Only the asker's very next line can."""
    after, request = observed.mind.dealings.unclear.get(line.source or 0, (0, None))
    since = (memory for memory in Memories(observed.agent).recent if request and (memory.id or 0) > after)
    said = (
        memory for memory in since if memory.source == line.source and memory.kind in ("heard", "confided")
    )
    return request if next(said, None) == line else None


def _gone_without_an_answer(observed: Observation, lines: list[Memory]) -> WorldObject | None:
    speakers = (observed.world.get(memory.source) for memory in reversed(lines))
    return next(
        (it for it in speakers if it and Thinker(it).is_person and it.room is not observed.room), None
    )


@policy("model", order=70, uses_model=True)
async def hear_requests(observed: Observation, means: Means) -> Decision | None:
    if not (observed.world.setting("goals", True) and is_guided(observed, means)):
        return None
    asked = await request_in(observed, means.understanding, means.seat)
    if asked is None:
        return None
    asker, understood, occasion = asked
    if occasion:
        return await _answer_invitation(observed, means, asker, occasion)
    if understood.kind == Kind.REQUEST:
        return await _answer(observed, means, asker, understood)
    dropped = _called_off(observed.agent, asker, understood)
    was_unclear = observed.addressed and _in_doubt(observed, observed.addressed)
    if not (dropped or understood.wishes or was_unclear):
        return None
    moment = await moment_of(observed, means)
    wishes = [each.wish for each in dropped] or understood.wishes
    released = [resolves.release(each.goal) for each in dropped]
    return await _say(moment, means, intents.letting_go(moment, asker, wishes), released)


def _called_off(agent: WorldObject, asker: WorldObject, understood: Understood) -> list[Pursuit]:
    """List the promises that the line names. A bare "never mind" ends errands, or failing those the rest."""
    promised = [each for each in all_pursuits(agent) if each.asker is asker and not each.is_report]
    if understood.kind == Kind.NEVER_MIND and not understood.wishes:
        return [each for each in promised if not each.is_standing] or promised
    return [each for each in promised if any(_forbids(wish, each.wish) for wish in understood.wishes)]


def _forbids(unwanted: Wish, promised: Wish) -> bool:
    """Tell "don't fetch it" from "don't drop it" and "don't give it to Tom", which leave a fetch standing."""
    if unwanted.thing and (promised.thing is None or promised.thing.id != unwanted.thing.id):
        return False
    if unwanted.kind == WishKind.HAVE:
        return promised.thing is not None
    if {promised.kind, unwanted.kind} <= {WishKind.BE, WishKind.WAIT}:
        return promised.place == unwanted.place
    return all(
        getattr(promised, part) == getattr(unwanted, part) for part in ("kind", "person", "place", "verb")
    )


async def _answer_invitation(
    observed: Observation, means: Means, asker: WorldObject, occasion: Occasion
) -> Decision:
    """Say whether it will come. The appointment was made, or not, as the line was heard."""
    moment, agent = await moment_of(observed, means), observed.agent
    wishes = [Wish(WishKind.BE, place=Named.of(occasion.room))]
    if any((held.room, held.start) == (occasion.room, occasion.start) for _, held in appointments_of(agent)):
        return await _say(moment, means, intents.agreeing(moment, asker, wishes), [])
    why = grievance(agent, asker) or moment.words("text:why.locked")
    intent = intents.refusing(moment, asker, wishes, why, able=True)
    return await _say(moment, means, intent, [resolves.decline(asker, wishes[0])])


async def _answer(
    observed: Observation, means: Means, asker: WorldObject, understood: Understood
) -> Decision:
    moment, world = await moment_of(observed, means), observed.world
    if candidates := [obj for id in understood.candidates[:_MOST_NAMED] if (obj := world.get(id))]:
        intent = intents.asking_which(moment, asker, candidates)
        decision = await _say(moment, means, intent, [], unclear=understood)
        return (
            decision if decision.line else replace(decision, resolves=(resolves.wonder(asker, candidates),))
        )
    if not understood.wishes:
        intent = intents.knowing_of_no_such(
            moment, asker, "" if understood.is_puzzling else understood.missing
        )
        decision = await _say(moment, means, intent, [])
        return decision if decision.line else replace(decision, resolves=(resolves.decline(asker, None),))

    verdicts = {wish: await verdict_on(observed, means, asker, wish) for wish in understood.wishes}
    granted = [wish for wish, verdict in verdicts.items() if verdict.answer == Answer.WILL]
    denied = [
        wish for wish, verdict in verdicts.items() if verdict.answer in (Answer.WILL_NOT, Answer.CANNOT)
    ]
    resolved = [resolves.promise(asker, wish) for wish in granted]
    for wish in denied:
        answer, why = verdicts[wish]
        resolved.append(resolves.decline(asker, wish, why if answer == Answer.CANNOT else ""))
    if granted:
        intent = intents.agreeing(moment, asker, granted)
    elif denied:
        answer, why = verdicts[denied[0]]
        intent = intents.refusing(moment, asker, denied, why, able=answer == Answer.WILL_NOT)
    else:
        intent = intents.telling(moment, asker, verdicts[understood.wishes[0]].why, "", key="needless")
    return await _say(moment, means, intent, resolved)


async def _say(
    moment: Moment,
    means: Means,
    intent: Intent,
    resolved: Sequence[Resolve],
    unclear: Understood | None = None,
) -> Decision:
    """Words that belie the deed are left unsaid. The resolves still tell the asker what was decided."""
    asker, dealings = intent.listener, moment.mind.dealings

    def take_note(accepted: bool) -> None:
        dealings.unclear.pop(asker.id, None)
        if unclear:
            dealings.unclear[asker.id] = moment.last_event, unclear

    decision = Decision(error="The model's words did not keep to what the character had decided.")
    if asker.room is not moment.room:
        decision = Decision()
    elif not (voiced := await voice(moment, means, intent)).flaw or not voiced.words:
        decision = spoken(moment, intent, voiced)
    return replace(decision, resolves=tuple(resolved), heeds=True, on_outcome=take_note)
