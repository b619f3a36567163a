"""How goals, relationships and news bear on an agent's turn. They suggest; the model chooses and speaks."""

from collections.abc import Iterable
from itertools import islice, takewhile

from miniworld.minds.aids import aid_on
from miniworld.minds.moment import Influence, Moment, Urge
from miniworld.minds.mood import mood_line
from miniworld.minds.routes import reachable
from miniworld.minds.society.news import News, news_of, stated
from miniworld.minds.society.promises import mind_promises
from miniworld.minds.society.topics import fresh_deed
from miniworld.minds.words.wording import shorten
from miniworld.world.clock import FIRST_MOMENT, to_datetime
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import Thinker
from miniworld.world.goals import OPEN, Goal, appointments_of, goals_of, time_to_leave
from miniworld.world.objects import WorldObject
from miniworld.world.occasions import Occasion
from miniworld.world.regard import SHUNNED, reasons, regard, stance, warmth
from miniworld.world.relationships import relationship
from miniworld.world.text import fill

# Items in a prompt and tokens to an item, for a small model and for a large one.
_GOALS = {True: 2, False: 8}
_PEOPLE = {True: 1, False: 5}
_TOKENS = {True: 28, False: 90}

# Against about 1 for all ordinary deeds together, and 1 to 3 for small talk.
_APPOINTMENT, _NEWS, _SEEKING = 20.0, 14.0, 6.0
_LINGERING, _AVOIDING = 0.2, 8.0
_BY_WARMTH = {1: 1.5, 0: 1.0, -1: 0.3}
# Each line to a listener that leaves the news out halves the wish to tell it, so that nobody harps.
_TRIES = 4
# An agent goes so many rooms to find a listener, and only for news that it is at least so eager to tell.
_ERRAND_ROOMS, _LEAST_EAGERNESS = 2, 0.15


def due_appointment(agent: WorldObject) -> tuple[Goal, Occasion] | None:
    """The appointment that it is time for. A promise comes before a habit."""
    due = [
        (goal, occasion)
        for goal, occasion in appointments_of(agent)
        if time_to_leave(agent, occasion) <= agent.world.clock
        and (goal.state == OPEN or agent.room is occasion.room)
    ]
    return min(due, key=lambda pair: bool(pair[0].when and pair[0].when.repeats), default=None)


def next_alarm(agent: WorldObject) -> float | None:
    """When the agent must be awake to set out for an appointment. It may be past already."""
    if not goals_of(agent) or not aid_on(agent.world, "goals"):
        return None
    times = (
        time_to_leave(agent, occasion)
        for goal, occasion in appointments_of(agent)
        if goal.state == OPEN and agent.room is not occasion.room
    )
    return min(times, default=None)


async def pursue_goals(moment: Moment) -> None:
    agent = moment.agent
    if not goals_of(agent) or not moment.uses("goals"):
        return
    # A small model would speak of an appointment on every turn if it read of one on every turn.
    shown = (g for g in goals_of(agent) if g.state == OPEN and not (moment.small and g.occasion(agent)))
    for goal in islice(shown, _GOALS[moment.small]):
        text = fill(moment.world.text("text:cue.own-goal"), {"goal": goal.text})
        # One that it picked changes too often for the cached start of a prompt.
        moment.know("goals", shorten(text, _TOKENS[moment.small]), stable=not goal.motive)
    if due := due_appointment(agent):
        goal, occasion = due
        if agent.room is occasion.room:
            # While the goal is open, whoever left would only be drawn back.
            may_leave = goal.state != OPEN and moment.world.clock > (occasion.start + occasion.end) / 2
            moment.weigh("go", _LINGERING if may_leave else 0)
        else:
            values = {
                "room": occasion.room.name,
                "time": f"{to_datetime(occasion.start):%H:%M}",
                "goal": shorten(goal.text, _TOKENS[False]),
            }
            thought = fill(moment.world.text("text:cue.expected"), values)
            moment.urges.append(
                Urge(thought, line=f"go {occasion.room.name}", weight=_APPOINTMENT, source="appointment")
            )


async def regard_company(moment: Moment) -> None:
    agent = moment.agent
    felt = {other: regard(agent, other) for other in moment.company if relationship(agent, other)}
    for other, value in felt.items():
        # An answer is owed, and a fresh wrong is taken up, however little the other is liked.
        if other is not moment.asker and not fresh_deed(agent, other):
            moment.weigh(f"talk to {other.name}", _BY_WARMTH[warmth(agent, other)])
            if value <= SHUNNED:
                moment.weigh("go", _AVOIDING)
    # Where a small model is concerned, a mere acquaintance is not worth the words, and nor is a bystander.
    told = sorted(felt, key=lambda other: (other is not moment.asker, not warmth(agent, other)))
    if moment.small:
        told = [other for other in told if warmth(agent, other) and moment.asker in (None, other)]
    for other in told[: _PEOPLE[moment.small]]:
        moment.know("relationships", _feeling_for(moment, other))
    moment.know("mood", mood_line(agent))


def _feeling_for(moment: Moment, other: WorldObject) -> str:
    agent, found = moment.agent, relationship(moment.agent, other)
    assert found
    if found.merits:
        parts = [stance(agent, other), *reasons(agent, other)]
    else:
        parts = [found.latest or found.text] if moment.small else [found.text, found.latest]
    text = shorten(" ".join(filter(None, parts)), _TOKENS[moment.small])
    return text if other.name in text else f"{other.name}: {text}"


async def share_news(moment: Moment) -> None:
    if not moment.uses("sharing"):
        return
    agent, items = moment.agent, news_of(moment.agent)
    # Those who stand in the middle of an occasion need not be told of it.
    items = [news for news in items if not _is_here_and_now(news, agent)]
    for news in items:
        wish, listener = _keenest_wish(agent, news, moment.company)
        if wish:
            moment.urges.append(Urge(stated(news, agent), to=listener, weight=_NEWS * wish, source="sharing"))
            if news is items[0]:
                return
            break
    if items and not any(Thinker(other).is_person for other in moment.company):
        _seek_a_listener(moment, items[0])


def has_news_for(agent: WorldObject, listeners: Iterable[WorldObject]) -> bool:
    """Tell whether it has news that is worth stopping to tell one of these."""
    items = news_of(agent) if aid_on(agent.world, "sharing") else []
    fresh = (news for news in items if not _is_here_and_now(news, agent))
    return any(_keenest_wish(agent, news, listeners)[0] >= _LEAST_EAGERNESS for news in fresh)


def _is_here_and_now(news: News, agent: WorldObject) -> bool:
    occasion = news.occasion
    return occasion is not None and occasion.room is agent.room and occasion.start <= agent.world.clock


def _seek_a_listener(moment: Moment, news: News) -> None:
    """Urges a walk to someone nearby who has not heard. Each telling takes the edge off."""
    agent = moment.agent
    eagerness = news.importance**2 * 0.6 ** sum(telling.kind == "said" for telling in news.tellings)
    if eagerness < _LEAST_EAGERNESS or (moment.uses("goals") and due_appointment(agent)):
        return
    for room, _, _ in takewhile(lambda way: way[2] <= _ERRAND_ROOMS, reachable(agent)):
        residents = (other for other in room.occupants if not Thinker(other).is_person)
        wish, listener = _keenest_wish(agent, news, residents)
        if wish:
            weight = _SEEKING * eagerness * wish / news.importance**2
            thought = fill(
                moment.world.text("text:cue.seeking"), {"listener": listener.name, "room": room.name}
            )
            moment.urges.append(Urge(thought, line=f"go {room.name}", weight=weight, source="seeking"))
            return


def _keenest_wish(agent: WorldObject, news: News, among: Iterable[WorldObject]) -> tuple[float, WorldObject]:
    wishes = ((_wish_to_tell(agent, news, other), other) for other in among)
    return max(wishes, key=lambda pair: pair[0], default=(0.0, agent))


def _wish_to_tell(agent: WorldObject, news: News, listener: WorldObject) -> float:
    if not Memories.kept_by(listener) or news.has_reached(listener):
        return 0.0
    since = (
        memory
        for memory in Memories(agent).recent
        if (memory.at or FIRST_MOMENT) >= (news.memory.at or FIRST_MOMENT)
    )
    tries = sum(memory.kind == "said" and memory.to == listener.id for memory in since)
    if tries >= _TRIES:
        return 0.0
    readiness = min(1.0, 0.25 + 1.5 * max(0.0, Thinker(agent).talkativeness))
    return news.importance**2 * readiness * _BY_WARMTH[warmth(agent, listener)] * 0.5**tries


INFLUENCES: tuple[Influence, ...] = (pursue_goals, regard_company, share_news, mind_promises)
