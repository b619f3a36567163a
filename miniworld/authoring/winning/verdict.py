"""Says whether a game can be won. A way counts only once it has been played on a copy, as a walkthrough."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from miniworld.authoring.playing import play_walkthrough
from miniworld.authoring.walkthrough import (
    USUAL_SEED,
    Check,
    Expect,
    Move,
    Walkthrough,
    ending_named,
    read_walkthrough,
    walkthroughs_in,
)
from miniworld.authoring.winning.barred import bars_to_winning
from miniworld.authoring.winning.explored import Explorer
from miniworld.authoring.winning.planned import planned_states
from miniworld.authoring.winning.sandbox import OutOfTime, Sandbox, State
from miniworld.commands.engine.parser import parse
from miniworld.daemons.markdown_vault.closed import read_vault
from miniworld.rules.book import book_of
from miniworld.storage.catalog import Catalog
from miniworld.storage.disk.faults import Fault, Unreadable
from miniworld.storage.disk.files import Folder
from miniworld.world.components.rules import WON, Contestant
from miniworld.world.components.thinker import Thinker
from miniworld.world.fields import ROOM

#: Of the time allowed, the planner may go for so much with no new room or points, and shortening a way that
#: was found has so much.
_PLANNERS_SHARE, _SHORTENING_SHARE = 0.15, 0.2
_LONGEST_DETOUR, _MOST_DEPENDENTS = 12, 2


@dataclass
class Verdict:
    #: The lines of a win that the search found, and whether dice were thrown on the way.
    way: list[str] = field(default_factory=list)
    by_dice: bool = False
    #: With no way, the author's own walkthrough that was seen to win.
    walkthrough: str = ""
    #: With neither, what may have kept the search from a win, and how far it came.
    doubts: list[str] = field(default_factory=list)
    tried: int = 0
    furthest: list[str] = field(default_factory=list)
    unvisited: list[str] = field(default_factory=list)


def reasons_against(catalog: Catalog) -> list[Fault]:
    """Give a warning at each `Win` step, if it is certain that none of them can come about."""
    faults = []
    for id, line, reason in bars_to_winning(catalog.world):
        record = catalog.objects[id]
        lines = record.document.source_lines("Rules") if record.document else [1]
        cause = f"The game cannot be won: {reason}."
        faults.append(
            Fault(record.path, lines[min(line, len(lines) - 1)], cause, "Open a way to this `Win`.", True)
        )
    return faults


def _cuts(states: list[State], start: int) -> Iterator[list[str]]:
    """Yield the lines from here on, less a round trip (longest first; its waits may stay) or one line."""
    lines = [state.line for state in states]
    room = before.room if (before := states[start].parent) else None
    for end in reversed(range(start + 1, min(start + _LONGEST_DETOUR, len(states) - 1))):
        if states[end].room == room and states[start].room != room:
            yield lines[end + 1 :]
            if waits := [line for line in lines[start:end] if parse(line).verb == "wait"]:
                yield waits + lines[end + 1 :]
    yield lines[start + 1 :]


def _replayed(sandbox: Sandbox, state: State | None, lines: list[str], spare: int) -> State | None:
    """So many of the lines may be refused, and are then left out as well."""
    for line in lines:
        if state is None or state.ending:
            break
        after = sandbox.after(state, line)
        spare -= after is None
        state = after or (state if spare >= 0 else None)
    return state if state and state.ending == WON else None


def _shortened(sandbox: Sandbox, won: State) -> State:
    """Leave out whatever the win can do without. Late lines go first, as they may need early ones.

    Lines that go only together, as a `buy` and its `drop` do, cost more to find and come last.
    """
    with suppress(OutOfTime):
        for spare in (0, _MOST_DEPENDENTS):
            before = won.depth + 1
            while won.depth < before:
                before = won.depth
                for start in reversed(range(won.depth - 1)):
                    states = won.history()
                    for rest in _cuts(states, start) if start < len(states) - 1 else ():
                        if shorter := _replayed(sandbox, states[start].parent, rest, spare):
                            won = shorter
                            break
    return won


async def _search(sandbox: Sandbox, seconds: float, verdict: Verdict) -> State | None:
    end = time.process_time() + seconds * (1 - _SHORTENING_SHARE)
    sandbox.deadline = time.process_time() + seconds * _PLANNERS_SHARE
    start, planned, reached = sandbox.beginning, [], set[object]()
    with suppress(OutOfTime):
        # The opening comes with the first line, and may change what there is to see.
        start = sandbox.after(start, "look") or start
        async for state in planned_states(sandbox, start):
            planned.append(state)
            if not (news := {state.room, *Contestant(sandbox.player).scores}) <= reached:
                reached |= news
                sandbox.deadline = min(end, time.process_time() + seconds * _PLANNERS_SHARE)
    if (last := planned[-1] if planned else start).ending == WON:
        return last
    sandbox.deadline = end
    explorer = Explorer(sandbox, start)
    explorer.take_in(planned)
    try:
        if won := explorer.search():
            return won
    except OutOfTime:
        verdict.doubts.append("time")
    world = sandbox.world
    talks = any(Thinker(each).uses_model for each in world.all_with(Thinker))
    rulings = "ruling" in book_of(world).by_kind
    doubts = {
        "dice": explorer.met_dice,
        "talk": talks,
        "narrator": rulings,
        "words": "words" in book_of(world).names_read,
    }
    verdict.doubts += [doubt for doubt, applies in doubts.items() if applies]
    sandbox.go_to(explorer.furthest.state)
    verdict.furthest = list(Contestant(sandbox.player).scores)
    verdict.unvisited = [room.name for room in world.of_type(ROOM) if room.id not in explorer.rooms]
    return None


async def _wins(walkthrough: Walkthrough, vault: Path) -> bool:
    """Only the player's own play counts: no building, and nobody else's lines."""
    moves = walkthrough.moves
    claims = any(ending_named(check) == WON for move in moves for check in move.checks)
    if not claims or any(move.by or move.text.startswith("@") for move in moves):
        return False
    result = await play_walkthrough(walkthrough, vault)
    return result.failure is None


async def judge(vault: Path, seconds: float) -> Verdict:
    """Search for so many seconds of processor time. Nothing in the vault is changed."""
    world, verdict = read_vault(vault).world, Verdict()
    if world.player:
        sandbox = Sandbox(world, world.player, USUAL_SEED)
        await sandbox.start()
        won = await _search(sandbox, seconds, verdict)
        verdict.tried = sandbox.tried
        if won:
            sandbox.deadline = time.process_time() + seconds * _SHORTENING_SHARE
            states = _shortened(sandbox, won).history()
            moves = [Move(state.line, state.depth) for state in states]
            moves[-1].checks.append(Check(Expect.CONDITION, WON, 0))
            if await _wins(Walkthrough(moves), vault):
                return Verdict([move.text for move in moves], any(state.rolled for state in states))
            verdict.doubts.append("replay")
    folder = Folder(vault)
    for path in walkthroughs_in(folder):
        with suppress(Unreadable, FileNotFoundError):
            if await _wins(read_walkthrough(folder.read(path)[0]), vault):
                verdict.walkthrough = path
                break
    return verdict
