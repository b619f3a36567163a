"""Reads where `go` is meant to lead: back, out, upstairs, or to a room that is far off."""

import re
from collections.abc import Callable, Iterator

from miniworld.commands.engine.item_matching import matches
from miniworld.commands.engine.loose_matching import content_words, loose_matches, noun_phrase
from miniworld.commands.engine.matching import best_matches, company, exit_called, match_exit, the_one
from miniworld.commands.engine.refusals import Ambiguous
from miniworld.commands.engine.scenery import scenery
from miniworld.commands.maps.survey import Survey
from miniworld.commands.movement import passable_exits
from miniworld.errors import Refusal
from miniworld.world.beliefs.recollection import beliefs_of
from miniworld.world.components.actor import Actor
from miniworld.world.components.item import Item
from miniworld.world.components.location import OPPOSITES, Location, spell_out
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import Thinker
from miniworld.world.goods import named
from miniworld.world.graph import breadth_first
from miniworld.world.objects import WorldObject
from miniworld.world.perception import exits_of, in_reach, is_dark, visible_exits
from miniworld.world.rights import is_wizard, may_enter
from miniworld.world.text import listing

_ALSO_CALLED = [
    (re.compile(r"\b(north|south)[ -](east|west)\b"), r"\1\2"),
    (re.compile(r"\b(north|south|east|west|up|down)(?:wards?|stairs|ern)\b"), r"\1"),
    (re.compile(r"^(in|out)(?:side|doors)$"), r"\1"),
]
_ON_THE_WAY = re.compile(
    r"^(?:(?:back|over|on|off|straight|further|to|towards?|into|in|inside|through|thru|along|across|via|for|"
    r"out of|out|outside|up|down|onto) )+"
)
_BACK = re.compile(
    r"back(?:wards?)?(?: again| in(?:side|doors)?| out(?:side)?| the way i came| to where i was)?|"
    r"(?:to )?(?:the )?(?:previous|last) room"
)
_TOWARDS = re.compile(r"(?i)(?:(?:over|up|back) )?(?:to|towards?) ")
_ROAD = re.compile(r"(?:the )?(?:road|path|street|track|trail|corridor|passage)")
_CLIMBED = re.compile(r"\b(?:(?:step)?ladders?|stair(?:s|case|way)?|steps|rungs)$")
_ONWARD = re.compile(r"(?:straight )?(?:forwards?|ahead|on|onwards?|straight)|keep (?:going|walking)")

#: Each step is the room to be in, and the exit to take from it.
Route = list[tuple[WorldObject, str]]


def _knowledge(actor: WorldObject) -> Callable[[WorldObject], bool]:
    """A person knows what their map shows, and an agent where it has been."""
    if Thinker(actor).is_person:
        return Survey(actor.world, actor, wizard=is_wizard(actor)).knows
    visited = beliefs_of(actor).visited
    return lambda room: room.id in visited or room is actor.room


def _route(actor: WorldObject, goal: WorldObject, knows: Callable[[WorldObject], bool]) -> Route:
    came_by: dict[WorldObject, tuple[WorldObject, str]] = {}

    def known_ways(room: WorldObject) -> Iterator[tuple[str, WorldObject]]:
        for way, beyond in passable_exits(actor, room).items():
            if beyond is goal or knows(beyond):
                came_by.setdefault(beyond, (room, way))
                yield way, beyond

    start = actor.room
    if start is None or not any(room is goal for room, _, _ in breadth_first([start], known_ways)):
        raise Refusal(f"You know of no open way from here to {goal.name}.")
    route: Route = []
    while goal is not start:
        route.append(came_by[goal])
        goal = route[-1][0]
    return route[::-1]


def _came_from(actor: WorldObject) -> WorldObject | None:
    own = (memory.act for memory in reversed(Memories(actor).recent) if memory.source == actor.id)
    arrival = next((act for act in own if act and act.verb == "arrive"), None)
    return (
        actor.world.get(arrival.other) if arrival and actor.room and arrival.room == actor.room.id else None
    )


def _unnamed_way(actor: WorldObject, words: str) -> str | None:
    """Find the way that `out`, `in` or `onward` can only mean."""
    exits, behind = visible_exits(actor), _came_from(actor)
    back = [name for name, way in exits.items() if behind and way["to"] == behind.id]
    onward = [name for name in exits if name not in back]
    if words == "out":
        outward = [
            name for name, way in exits.items() if actor.world.objects[way["to"]].location is not actor.room
        ]
        return next((name for name in outward if name in back or len(outward) == 1), None)
    return onward[0] if len(onward) == 1 and (words == "in" or _ONWARD.fullmatch(words)) else None


def _room_of(actor: WorldObject, name: str, knows: Callable[[WorldObject], bool]) -> WorldObject | None:
    """Find where someone is, as `where` would tell a person."""
    found = best_matches(name, actor.world.all_with(Actor), exact=True) if Thinker(actor).is_person else []
    room = found[0].room if len(found) == 1 else None
    return room if room and room is not actor.room and knows(room) and may_enter(actor, room) else None


def _way_described(actor: WorldObject, words: str) -> str | None:
    """Find the way to what the prose puts in a direction: `There is a shop to the west`."""
    exits, wanted = visible_exits(actor), set(noun_phrase(words))
    seen = [name for name, way in exits.items() if wanted <= set(content_words(way.get("description", "")))]
    if wanted and len(seen) == 1:
        return seen[0]
    prose = scenery(actor, words)
    for clause in re.split(r"[.;]| and ", prose.text) if prose else ():
        typed = content_words(clause)
        ways = [word for word in typed if word in exits and word not in ("in", "out", "up", "down")]
        if wanted & set(typed) and (
            way := ways[0] if ways else "ahead" in typed and _unnamed_way(actor, "ahead")
        ):
            return way
    return None


def _way_climbed(actor: WorldObject, words: str) -> str | None:
    """Find where a ladder or stairs lead: the way that their prose says, or the only one up or down."""
    if not _CLIMBED.search(words):
        return None
    things, prose = matches(words, in_reach(actor)), scenery(actor, words)
    if not (Item(things[0]).fixed if things else prose):
        return None
    text = things[0].description if things else prose.text if prose else ""
    stated = [way for way in ("up", "down") if re.search(rf"(?i)\b{way}(?:wards?|stairs)?\b", text)]
    ways = [name for way in stated or ("up", "down") if (name := exit_called(actor, way))]
    if ways[1:]:
        raise Ambiguous(f"Which way do you mean: {listing(ways, 'or')}?", ways)
    return ways[0] if ways else None


def route_meant(actor: WorldObject, args: str) -> Route:
    """Give no steps if the words mean no place that the actor knows."""
    room, words = actor.room, args.casefold()
    if room is None or not words:
        return []
    for pattern, usual in _ALSO_CALLED:
        words = pattern.sub(usual, words)
    if _BACK.fullmatch(words) and not exit_called(actor, words):
        behind = _came_from(actor)
        if behind is None or behind is room:
            raise Refusal("You do not remember coming here from anywhere.")
        direct = [name for name, way in visible_exits(actor).items() if way["to"] == behind.id]
        return [(room, direct[0])] if direct else _route(actor, behind, _knowledge(actor))
    place = re.sub(r" (?:door|exit|room|again)$", "", whole := _ON_THE_WAY.sub("", words))
    is_along = _ROAD.fullmatch(whole) and not words.startswith(("to ", "back "))
    for name in dict.fromkeys((words, whole, place, "onward" if is_along else place)):
        if way := match_exit(actor, name) or _unnamed_way(actor, name):
            return [(room, way)]
    knows = _knowledge(actor)
    rooms = [known for known in actor.world.all_with(Location) if knows(known)]
    if Thinker(actor).is_person:  # They have read where each exit leads.
        beyond = (way["to"] for known in rooms if not is_dark(known) for way in exits_of(known).values())
        rooms = list(dict.fromkeys([*rooms, *(actor.world.objects[id] for id in beyond)]))
    goal = the_one(best_matches(whole, rooms, exact=True) or best_matches(place, rooms, exact=True))
    goal = goal or the_one(loose_matches(whole, rooms))
    if goal := goal or (_room_of(actor, whole, knows) if _TOWARDS.match(words) else None):
        return [(room, f"to #{room.id}")] if goal is room else _route(actor, goal, knows)
    first, _, rest = words.removeprefix("back ").removeprefix("the ").partition(" ")
    # `go north along the road` is north, while `go up the tree` is about the tree.
    if spell_out(first) in OPPOSITES and not matches(whole, in_reach(actor)):
        way = exit_called(actor, first) if not rest.startswith("to ") or first not in ("up", "in") else None
        return [(room, way)] if way else []
    way = None if matches(whole, in_reach(actor)) else _way_described(actor, whole)
    way = way or (None if _TOWARDS.match(words) else _way_climbed(actor, whole))
    return [(room, way)] if way else []


def close_at_hand(actor: WorldObject, args: str) -> str | None:
    """Read going up to someone as turning to them, and going up to something as a closer look."""
    words = _ON_THE_WAY.sub("", args.casefold())
    if _TOWARDS.match(args) and best_matches(words, company(actor), exact=True):
        return f"talk to {words}"
    found, prose = matches(words, in_reach(actor)), scenery(actor, words)
    if (found or prose) and _TOWARDS.match(args):
        return f"examine {words}"
    if (found or prose) and re.match(r"(?i)(?:in|into|inside|through) ", args):
        raise Refusal(f"You cannot go {args.split()[0].lower()} {prose.name if prose else named(found[0])}.")
    return None
