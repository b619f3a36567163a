"""Finds the move that is nearest in meaning to a line that matched nothing, if an embedder is loaded."""

import asyncio

from miniworld.commands import requests
from miniworld.commands.engine.item_matching import handle
from miniworld.commands.engine.matching import company
from miniworld.daemons.hub import Answer, Viewer
from miniworld.sessions.services import Services

_LEAST_LIKENESS = 0.38
_MOST_MOVES = 100
# The refusal is ready, and should not wait for an embedder that is busy with memories.
_MOST_SECONDS = 1.0
_ALWAYS = {"look around": "look", "check what I am carrying": "inventory", "find a way out": "exits"}


async def suggest(services: Services, request: requests.Suggest, viewer: Viewer | None) -> Answer:
    actor, meanings = services.world.get(request.actor), services.residents.taker.means.meanings
    if actor is None or not meanings.is_ready:
        return Answer()
    moves = [move for _, move in services.hub.registry.moves_of(actor) if not move.writes]
    moves.sort(key=lambda move: -move.weight)
    lines = {move.phrase: move.line for move in moves[:_MOST_MOVES]} | _ALWAYS
    others = company(actor)
    lines |= {f"talk to {other.name}": f"talk to {handle(other, others)}" for other in others[:_MOST_MOVES]}
    try:
        async with asyncio.timeout(_MOST_SECONDS):
            likeness = await meanings.likeness(request.words, list(lines))
    except TimeoutError:
        return Answer()
    best, line = max(zip(likeness, lines.values(), strict=True))
    if best < _LEAST_LIKENESS:
        return Answer()
    request.offer(line)
    return Answer(f"Did you mean `{line}`?")
