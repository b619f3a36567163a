"""Plays a walkthrough on a copy of a world, with no model, and says where it parts from what was written."""

import ast
import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from miniworld.authoring.walkthrough import Check, Expect, Move, Walkthrough, ending_named
from miniworld.commands.engine.parser import parse
from miniworld.commands.engine.rights import Right
from miniworld.config import Config
from miniworld.errors import Refusal, UserError
from miniworld.rules.errors import RuleError
from miniworld.rules.reading.expressions import read_expression
from miniworld.rules.values.scope import Scope, ref
from miniworld.runtime import Runtime
from miniworld.sessions.protocol import Reply
from miniworld.sessions.session import Session
from miniworld.storage.past.scratch import scratch_copy
from miniworld.typography import plain_marks
from miniworld.world.components.rules import Contestant
from miniworld.world.world import World

#: Sends a line as the character of that name, or as the player.
Send = Callable[[str, str | None], Awaitable[Reply]]


class Failure(NamedTuple):
    line: int
    cause: str
    given: str = ""


@dataclass
class Result:
    #: Each move that was typed, once for every time, with its reply.
    transcript: list[tuple[Move, Reply]] = field(default_factory=list)
    #: The endings that it asserted, and that had come about.
    endings: set[str] = field(default_factory=set)
    failure: Failure | None = None


class Table:
    """A throwaway world and its players. A walkthrough may be a stranger's, so none is the host."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime, self.world = runtime, runtime.world
        self._sessions: dict[int, Session] = {}

    async def send(self, line: str, by: str | None = None) -> Reply:
        runtime = self.runtime
        id = runtime.character(by).id
        with suppress(Refusal):  # The engine refuses it too, in the usual way.
            if (command := runtime.hub.registry.find(parse(line).verb)) and Right.HOST in command.rights:
                return runtime.keeper.reply(id, False, f"A walkthrough may not use {command.name}.")
        if id not in self._sessions:
            self._sessions[id] = runtime.seat(id)
        await asyncio.sleep(0)  # Lets Ctrl+C and the daemons in.
        return await self._sessions[id].send(line)


@asynccontextmanager
async def table_for(vault: Path, seed: int) -> AsyncIterator[Table]:
    """Open a copy of the world, with none of the user's settings."""
    with TemporaryDirectory(prefix="miniworld-test-", ignore_cleanup_errors=True) as folder:
        config = Config(Path(folder, "config.toml")).but(llm="off", embedder="off", reader="off", seed=seed)
        async with Runtime(scratch_copy(vault, Path(folder, "world")), config, live=False) as runtime:
            yield Table(runtime)


def _flowing(text: str) -> str:
    return " ".join(plain_marks(text).split())


def _unmet_condition(check: Check, reply: Reply, world: World) -> str:
    actor = world.get(reply.actor_id)
    if wanted := ending_named(check):
        ending = Contestant(actor).ending if actor else ""
        return "" if ending == wanted else f"the game is {ending or 'still going'}, and should be {wanted}."
    names = {"it": world.root, "world": world.root, "actor": actor, "here": actor.room if actor else None}
    scope = Scope(world, lambda: Random(0), world.root, {name: ref(obj) for name, obj in names.items()})
    condition = read_expression(check.text)
    try:
        if scope.value(condition):
            return ""
        if isinstance(condition.tree, ast.Compare):
            left = scope.shown(scope.value(replace(condition, tree=condition.tree.left)))
            return f"`{check.text}` does not hold: its left side is {left}."
    except RuleError as error:
        return f"`{check.text}` cannot be worked out. {error}"
    return f"`{check.text}` does not hold."


def _unmet(check: Check, reply: Reply, world: World) -> str:
    """Say what is wrong, or nothing."""
    if check.kind is Expect.CONDITION:
        return _unmet_condition(check, reply, world)
    if check.kind is Expect.REFUSAL and reply.ok:
        return "it was accepted, and should be refused."
    is_there = _flowing(check.text) in _flowing(reply.output)
    if check.kind is Expect.ABSENCE:
        return f'the reply should not hold "{check.text}".' if is_there else ""
    return "" if is_there else f'the reply should hold "{check.text}".'


async def _play_move(move: Move, send: Send, world: World, result: Result) -> Failure | None:
    until = move.until
    wants_refusal = any(check.kind is Expect.REFUSAL for check in (*move.checks, *filter(None, [until])))
    for count in range(1, move.times + 1):
        try:
            reply = await send(move.text, move.by)
        except UserError as error:
            return Failure(move.line, str(error))
        result.transcript.append((move, reply))
        typed = f"`{move.text}`" + (f" (time {count})" if move.times > 1 else "")
        is_last = not _unmet(until, reply, world) if until else count == move.times
        if not reply.ok and not (wants_refusal and is_last):
            return Failure(move.line, f"{typed} was refused.", reply.output)
        if is_last:
            break
    for check in (*filter(None, [until]), *move.checks):
        if wrong := _unmet(check, reply, world):
            return Failure(check.line, f"After {typed}, {wrong}", reply.output)
        result.endings.update(filter(None, [ending_named(check)]))
    return None


async def play_moves(moves: Iterable[Move], send: Send, world: World) -> Result:
    """Stop at the first failure, since all that follows would fail for the same reason."""
    result = Result()
    for move in moves:
        result.failure = await _play_move(move, send, world, result)
        if result.failure:
            break
    return result


async def play_walkthrough(walkthrough: Walkthrough, vault: Path) -> Result:
    async with table_for(vault, walkthrough.seed) as table:
        return await play_moves(walkthrough.moves, table.send, table.world)
