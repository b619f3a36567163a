"""What could come next in a half-typed line. It follows from each command's declared usage."""

import re
from collections.abc import Iterable, Iterator
from typing import TypedDict

from miniworld.commands.engine.matching import company, plain
from miniworld.commands.engine.registry import Command
from miniworld.commands.engine.rights import Right
from miniworld.commands.looking.detail import LEVELS
from miniworld.commands.looking.query import is_spared_spoilers
from miniworld.commands.maps.survey import Survey
from miniworld.daemons.hub import Hub
from miniworld.sessions.services import Services
from miniworld.sessions.viewpoint import Viewpoint
from miniworld.sessions.views.declaring import view
from miniworld.world.components.actor import Actor
from miniworld.world.components.identity import Placed
from miniworld.world.fields import PLAYER
from miniworld.world.perception import in_reach, visible_exits
from miniworld.world.watcher import watcher

_MOST, _MOST_TYPED = 40, 2_000
_LONGEST_NAME = 8  # words
_WORD_START = re.compile(r"(?<![^\s,'\":>])(?=[^\s,'\":>]|$)")


class Completions(TypedDict):
    start: int
    options: list[str]


class Synopsis(TypedDict):
    name: str
    usage: str
    summary: str


class Synopses(TypedDict):
    commands: list[Synopsis]


@view("commands")
async def commands_view(services: Services, viewer: Viewpoint) -> Synopses:
    known = commands_for(services.hub, viewer)
    return {"commands": [{"name": one.name, "usage": one.usage, "summary": one.summary} for one in known]}


def commands_for(hub: Hub, viewpoint: Viewpoint) -> list[Command]:
    body = hub.world.get(viewpoint.body)
    if body:
        own = hub.registry.available_to(body)
    elif viewpoint.is_wizard:
        own = [entry for entry in hub.registry.commands.values() if Right.BODILESS in entry.rights]
    else:
        own = []
    borrowed = [entry for other in viewpoint.commanded[:1] for entry in hub.registry.available_to(other)]
    return list({entry.name: entry for entry in (*own, *borrowed)}.values())


def _names(hub: Hub, viewpoint: Viewpoint, entry: Command | None) -> Iterator[str]:
    world = hub.world
    actor = viewpoint.character or watcher(world, viewpoint.place.id)
    usage = entry.usage if entry else "<someone>"
    slots = set(re.findall(r"<([\w ]+)>", usage))
    yield from re.findall(r"(?:^|/ |\[)([a-z][a-z ]*[a-z])(?= /|\]|$)", usage)
    if "exit" in slots:
        yield from visible_exits(actor)
    if "level" in slots:
        yield from LEVELS
    if "topic" in slots:
        for known in commands_for(hub, viewpoint):
            yield from (known.name, known.category)
    if slots & {"character", "agent"}:
        known_people = company(actor) if is_spared_spoilers(actor) else world.all_with(Actor)
        yield from (other.name for other in known_people)
    if "room" in slots:
        yield from (room.name for room in Survey(world, actor, wizard=viewpoint.is_wizard).rooms())
    if slots & {"someone", "text", "action"}:
        yield from (other.name for other in company(actor))
    if slots & {"thing", "item", "container"}:
        yield from (obj.name for obj in in_reach(actor))
        if entry and entry.role != PLAYER and viewpoint.is_wizard:
            yield from (obj.name for obj in world.all_with(Placed))
            yield from (room.name for room in Survey(world, actor, wizard=True).rooms())


def _beginning_with(typed: str, names: Iterable[str]) -> list[str]:
    folded, bare = typed.casefold(), plain(typed)
    fits = (name for name in names if name.casefold().startswith(folded) or plain(name).startswith(bare))
    return sorted(set(fits), key=str.casefold)[:_MOST]


@view("completions")
async def completions_view(services: Services, viewpoint: Viewpoint, *, line: str = "") -> Completions:
    """Where in the line the unfinished words begin, and what could replace them."""
    commands = commands_for(services.hub, viewpoint)
    if not commands or len(line) > _MOST_TYPED:
        return {"start": len(line), "options": []}
    typed = line.lstrip()
    verb, space, _ = typed.partition(" ")
    if not space and not typed.startswith(("'", '"', ":")):
        exits = visible_exits(viewpoint.character) if viewpoint.character else {}
        words = [*(entry.name for entry in commands), *exits]
        options = _beginning_with(verb, words) or _beginning_with(f"@{verb}", words)
        return {"start": len(line) - len(typed), "options": options}
    entry = next((entry for entry in commands if verb.casefold() in (entry.name, *entry.aliases)), None)
    names = list(_names(services.hub, viewpoint, entry))
    starts = [found.start() for found in _WORD_START.finditer(line) if found.start() > len(line) - len(typed)]
    # The longest stretch goes first, since a name may run to several words.
    for start in starts[-_LONGEST_NAME:]:
        rest = line[start:]
        options = _beginning_with(rest, names)
        if options and not (rest.endswith(" ") and plain(rest) in map(plain, options)):
            return {"start": start, "options": options}
    return {"start": len(line), "options": []}
