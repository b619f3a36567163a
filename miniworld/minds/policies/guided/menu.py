"""Weighs the moves that exist now, and draws from them a short menu that fits the moment.

Ruts are broken here, by what can be chosen, since no model heeds being told not to repeat itself.
"""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice
from random import Random

from miniworld.commands.engine.matching import plain
from miniworld.commands.engine.registry import Move, Registry
from miniworld.minds.conversation import Stage
from miniworld.minds.moment import Moment, Urge
from miniworld.minds.routes import first_step, reachable
from miniworld.minds.society.topics import fresh_deed
from miniworld.minds.words.novelty import SPOKEN, pacing, words_of
from miniworld.world.components.thinker import NPC, Thinker
from miniworld.world.objects import WorldObject
from miniworld.world.perception import in_reach

_SHORT_MENU, _LONG_MENU = 4, 12
#: A move of this weight is always good enough for a long menu.
_FAIR_WEIGHT = 0.05
#: How many rooms an agent considers when it wonders where to go.
_ROOMS_IN_MIND = 40
#: After this many lines in a row, an agent is half as keen to say another.
_BREATH = 4
#: The weight of an answer that is owed, or of thanks or a quarrel that is due.
_PRESSING = 16.0
#: How much less keen an agent is to begin with someone it has just talked to, or who is talking to another.
_TALKED_OUT, _BUTTING_IN = 0.03, 0.3


@dataclass(frozen=True)
class Option:
    verb: str
    move: Move
    weight: float
    #: Whom speech is for, even where the line does not name them.
    listener: WorldObject | None = None
    #: The distant room that this is the first step to.
    destination: int | None = None
    urge: Urge | None = None
    #: Whether it is the verb of something here, which its builder put there to be used.
    local: bool = False

    @property
    def is_speech(self) -> bool:
        return self.move.writes == "speech"


def legal_moves(agent: WorldObject, registry: Registry) -> list[Option]:
    """What the registry offers, with an id in place of any name that two things here share."""
    namesakes = Counter(thing.name.casefold() for thing in (agent, *in_reach(agent)))
    found = []
    for command, move in registry.moves_of(agent):
        target = agent.world.get(move.target)
        if target and namesakes[target.name.casefold()] > 1:
            move = replace(move, line=move.line.replace(f" {target.name}", f" #{target.id}", 1))
        found.append(
            Option(command.name, move, move.weight, local=command is not registry.find(command.name))
        )
    return found


def options(moment: Moment, registry: Registry) -> list[Option]:
    """Every legal move that is worth making, with how well it fits."""
    legal = legal_moves(moment.agent, registry)
    offered = [each for each in legal if each.weight > 0 and each.move.target not in moment.absent]
    speech = _speech(moment, [option for option in offered if option.is_speech])
    if moment.person_waits or Thinker(moment.agent).mind == NPC:
        answers = [option for option in speech if option.listener is moment.asker and not option.urge]
        whispered = moment.addressed is not None and moment.addressed.kind == "confided"
        fitting = [option for option in answers if (option.verb == "whisper") == whispered] or answers
        if fitting:
            return [replace(max(fitting, key=lambda option: option.weight), weight=1.0)]
    deeds = [option for option in offered if not option.is_speech]
    found = [*speech, *_deeds(moment, [*deeds, *_journeys(moment)]), *_errands(moment, deeds)]
    weighed = [replace(option, weight=option.weight * _influence(moment, option)) for option in found]
    return [option for option in weighed if option.weight > 0]


def _influence(moment: Moment, option: Option) -> float:
    keys = {option.verb, option.move.line.casefold().rstrip(" ->")}
    if option.listener and option.verb != "whisper":
        keys |= {"say", "talk", f"talk to {option.listener.name.casefold()}"}
    return math.prod(moment.weights.get(key, 1.0) for key in sorted(keys))


def _keenness(moment: Moment) -> float:
    """The weight of beginning a conversation, where that of all deeds is about 1."""
    agent = moment.agent
    keenness = 5 * min(max(Thinker(agent).talkativeness, 0.0), 1.0) ** 2
    if not moment.uses("novelty"):
        return keenness
    speakers = [memory.source for memory in moment.history[-6:] if memory.kind in SPOKEN]
    if speakers[-1:] == [agent.id]:
        keenness *= 0.03 if speakers[-2:] == [agent.id] * 2 else 0.2
    return keenness * (1 - 0.85 * moment.staleness) / (1 + (moment.mind.spoken_here / _BREATH) ** 3)


def _speech(moment: Moment, offered: list[Option]) -> list[Option]:
    latest = next((m.source for m in reversed(moment.history) if m.source != moment.agent.id), None)
    ways = []
    for option in offered:
        # Speech that a move aims at nobody is meant for whoever spoke last.
        anyone = moment.asker or next(iter(moment.company), None)
        if listener := moment.world.get(option.move.target) or anyone:
            pull = 4 if listener.id == latest else 1
            ways.append(replace(option, listener=listener, weight=option.weight * pull))
    total, keenness = sum(option.weight for option in ways), _keenness(moment)
    found = [replace(way, weight=_wish_to_speak(moment, way, way.weight / total * keenness)) for way in ways]
    for urge in moment.urges:
        fitting = [way for way in ways if not urge.line and urge.to in (None, way.listener)]
        if fitting and not (moment.question and moment.asker is not urge.to):
            found.append(replace(max(fitting, key=lambda way: way.weight), weight=urge.weight, urge=urge))
    return found


def _wish_to_speak(moment: Moment, way: Option, to_begin: float) -> float:
    listener, mind = way.listener, moment.mind
    assert listener
    whispered = moment.addressed is not None and moment.addressed.kind == "confided"
    if listener is moment.asker:
        return _PRESSING * (1 if (way.verb == "whisper") == whispered else way.move.weight / _PRESSING)
    if way.verb != "whisper" and fresh_deed(moment.agent, listener):
        return _PRESSING
    if not moment.uses("novelty"):
        return to_begin
    if mind.conversations.stage(listener.id, mind.turns) is not Stage.OPEN:
        return to_begin * _TALKED_OUT
    last = next((memory for memory in reversed(moment.history[-3:]) if memory.kind == "heard"), None)
    is_busy = last and last.to not in (None, moment.agent.id) and listener.id in (last.source, last.to)
    return to_begin * (_BUTTING_IN if is_busy else 1)


def _journey(room: WorldObject, line: str, weight: float) -> Option:
    return Option("go", Move(line, f"go to {room.name}", target=room.id), weight, destination=room.id)


def _journeys(moment: Moment) -> list[Option]:
    """Distant rooms worth the walk: the nearest with company, and any that were just spoken of."""
    mentioned = words_of(plain(" ".join(moment.spoken[-3:])))
    lonely = not moment.company
    found = []
    for room, way, steps in islice(reachable(moment.agent), _ROOMS_IN_MIND):
        sought = lonely and moment.lively(room)
        lonely = lonely and not sought
        if steps > 1 and (sought or words_of(plain(room.name)) <= mentioned):
            found.append(_journey(room, f"go {way}", 1.0))
    return found


def _deeds(moment: Moment, offered: list[Option]) -> list[Option]:
    # Ten things to examine make examining no likelier than one does.
    alike = Counter(option.verb for option in offered)
    shares = [option.weight / alike[option.verb] for option in offered]
    total = max(sum(shares), 2.0)
    return [
        replace(option, weight=share / total * _fit(moment, option))
        for option, share in zip(offered, shares, strict=True)
    ]


def _fit(moment: Moment, option: Option) -> float:
    mind, move = moment.mind, option.move
    fit = _wanderlust(moment, option) if option.verb == "go" else 1.0
    if moment.small and option.verb.startswith("@"):
        fit *= 0.2  # What a small model builds is seldom worth keeping.
    if not moment.uses("novelty"):
        return fit
    recent = list(mind.lines)
    if not move.writes and move.line in recent:
        fit *= 0 if move.line in recent[-3:] else 0.15
    if option.verb != "go":
        fit *= 0.35 ** sum(line.partition(" ")[0] == option.verb for line in recent[-3:])
    return fit


def _wanderlust(moment: Moment, option: Option) -> float:
    mind, agent = moment.mind, moment.agent
    lust: float = (
        min(0.1 + (mind.turns_here / 3) ** 2, 3.0)
        * (2 * min(max(Thinker(agent).restlessness, 0.0), 1.0)) ** 1.5
    )
    persons = {other.id for other in moment.company if Thinker(other).is_person}
    if any(memory.source in persons for memory in moment.history[-8:]):
        lust *= 0.05  # Nobody walks out on a visitor.
    room = agent.world.get(option.move.target)
    if room and not moment.company and moment.lively(room):
        lust *= 1 + 6 * Thinker(agent).talkativeness
    if room and moment.uses("novelty"):
        lust *= 1 + 3 * moment.staleness
        if room.id in list(mind.rooms)[-2:]:
            lust *= 0.02 if pacing(list(mind.rooms)) and mind.turns_here < 6 else 0.4
    return lust


def _errands(moment: Moment, offered: list[Option]) -> list[Option]:
    """The moves that urges ask for, where they can be made."""
    found = []
    for urge in moment.urges:
        wanted = urge.line.casefold().strip()
        option = next((each for each in offered if each.move.line.casefold().strip() == wanted), None)
        if wanted and (option := option or journey_to(moment.agent, urge.line)):
            found.append(replace(option, weight=urge.weight, urge=urge))
    return found


def journey_to(agent: WorldObject, line: str) -> Option | None:
    """The first step of `go <room>`, for a room at any distance."""
    verb, _, place = line.strip().partition(" ")
    place = place.removeprefix("to ")
    if verb.casefold() != "go" or not place:
        return None
    for room in agent.world.of_type("room"):
        names = (f"#{room.id}", plain(room.name), *map(plain, room.aliases))
        if plain(place) in names and (step := first_step(agent, room.id)):
            return _journey(room, step, 1.0)
    return None


def _sample(random: Random, among: list[Option], count: int) -> list[Option]:
    distinct: dict[str, Option] = {}
    for option in sorted(among, key=lambda option: random.expovariate(option.weight)):
        distinct.setdefault(option.move.phrase.casefold(), option)
    return list(distinct.values())[:count]


def draw(moment: Moment, among: list[Option]) -> list[Option]:
    """The menu for this turn."""
    if not among:
        return among
    random = moment.random
    (lead,) = random.choices(among, [option.weight for option in among])
    if moment.scripted or moment.small:
        # A small model that may speak always does. So speech, or any other writing, has a turn to itself.
        if lead.move.writes or lead.urge:
            return [lead]
        rest = [option for option in among if not option.move.writes and not option.urge]
    else:
        # Any model prefers talk, so it is on the menu only as often as the character is keen to talk.
        rest = [each for each in among if not each.urge and (lead.is_speech or not each.is_speech)]
    size = _SHORT_MENU if moment.small else _LONG_MENU
    rest = [option for option in rest if option.move.phrase.casefold() != lead.move.phrase.casefold()]
    # A model cannot see the weights, so a poor fit is left off the menu as often as it is poor.
    bar = lead.weight if moment.small or lead.urge else min(lead.weight, _FAIR_WEIGHT)
    fitting = [
        option
        for option in rest
        if (option.local and not moment.small) or option.weight >= bar * random.random()
    ]
    local = _sample(random, [option for option in fitting if option.local], size)
    menu = [lead, *local, *_sample(random, [option for option in fitting if not option.local], size - 1)]
    random.shuffle(menu)
    return menu
