"""Applies one input to a world. Live play, rules and replay all come through here."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.matching import exit_called
from miniworld.commands.engine.parser import parse
from miniworld.commands.engine.refusals import Incomplete, Unclear, UnknownVerb
from miniworld.commands.engine.registry import Command, Registry, fallback, guard, reaction
from miniworld.errors import Refusal, UserError
from miniworld.world.components.actor import Actor
from miniworld.world.components.location import OPPOSITES, spell_out
from miniworld.world.fields import PLAYER
from miniworld.world.objects import WorldObject
from miniworld.world.text import one_line
from miniworld.world.transaction import Input, Transaction
from miniworld.world.watcher import actor_of
from miniworld.world.world import World

LINE, TICK = "line", "tick"


@dataclass(slots=True)
class Outcome:
    """An applied input. A refused one leaves an empty transaction."""

    tx: Transaction
    command: Command | None = None
    refusal: str | None = None
    cause: UserError | None = None

    @property
    def ok(self) -> bool:
        return self.refusal is None

    @property
    def output(self) -> str:
        return "\n".join(self.tx.output) if self.refusal is None else self.refusal

    @property
    def left_a_mark(self) -> bool:
        return bool(self.tx.changes or self.tx.events or self.tx.memories)


def apply_input(
    world: World, registry: Registry, input: Input, store: Callable[[Outcome], None] | None = None
) -> Outcome:
    """All of the input happens, or none. `store` sees it before it is final, and may raise `UserError`."""
    tx = Transaction(world, input)
    outcome = Outcome(tx)
    start = tx.savepoint()
    try:
        if input.kind == LINE:
            actor = actor_of(world, input)
            if actor is None or not actor.has(Actor):
                raise Refusal("That character is no longer in the world.")
            outcome.command = run_line(tx, registry, actor, input.line)
        elif input.kind != TICK:
            registry.jobs[input.kind].run(tx, input.data or {})
        is_quiet = input.kind in registry.jobs and registry.jobs[input.kind].is_quiet
        for react in () if is_quiet else registry.at(reaction):
            react.function(tx, registry)
        if store and outcome.left_a_mark:
            store(outcome)
    except BaseException as error:
        tx.rollback(start)
        tx.data.clear()
        if not isinstance(error, UserError):
            raise
        outcome.refusal, outcome.cause = str(error), error.with_traceback(None)
    tx.commit()
    return outcome


def run_line(tx: Transaction, registry: Registry, actor: WorldObject, line: str) -> Command:
    """The one door: parses a line, checks permission and runs it inside `tx`."""
    verb, args, reason = parse(line)
    if not verb:
        raise Refusal("Type a command, or `help` to see them all.")
    command, args = match_command(registry, actor, verb, args) or _unmatched(tx, registry, actor, line)
    if command.role != PLAYER and not Actor(actor).has_role(command.role):
        raise Refusal(f"Only a {command.role} may use {command.name}.")
    if args and not command.usage and command is registry.find(verb):
        # Most often it is a sentence that begins with such a word, as "I go north" does.
        raise Unclear(
            f"`{verb}` is the command {command.name}, and takes nothing after it. To speak, use `say`."
        )
    call = Call(tx, registry, command, actor, args, reason)
    for check in registry.at(guard):
        check.function(call)
    if reason:
        shown = len(tx.output)
        tx.narrate("reason", actor, {"secret": one_line(reason), "verb": command.name})
        del tx.output[shown:]  # They have only just typed it.
    command.run(call)
    return command


def try_line(registry: Registry, actor: WorldObject, line: str) -> tuple[bool, str]:
    """Run a line and take it back. Give whether it was accepted, and the reply."""
    world = actor.world
    tx = Transaction(world, Input(LINE, world.clock, world.next_event, actor.id, line))
    start = tx.savepoint()
    try:
        run_line(tx, registry, actor, line)
        return True, "\n".join(tx.output)
    except Refusal as refusal:
        return False, str(refusal)
    finally:
        tx.rollback(start)


def match_command(registry: Registry, actor: WorldObject, verb: str, args: str) -> tuple[Command, str] | None:
    built_in = registry.reserved(verb)
    if built_in and not built_in.overridable:
        return built_in, args
    for near in registry.verbs_near(actor, verb):
        if near.accepts is None or near.accepts(actor, args):
            return near, args
    if built_in:
        return built_in, args
    way = f"{verb} {args}".strip()
    if spell_out(way) in OPPOSITES or exit_called(actor, way):
        return registry.commands["go"], way
    return (newer, args) if (newer := registry.find(verb)) else None


def _unmatched(tx: Transaction, registry: Registry, actor: WorldObject, line: str) -> tuple[Command, str]:
    """Asks each fallback what the line means, and refuses it if none knows."""
    # A rule's line is left out: a fallback could turn it into a command that no rule may run.
    if (actor.id, line) == (tx.input.actor, tx.input.line):
        for hook in registry.at(fallback):
            if found := hook.function(registry, actor, line):
                return found
    verb = parse(line).verb
    if verbs := registry.verbs_near(actor, verb):
        raise Incomplete("Usage: " + ", or ".join(dict.fromkeys(near.synopsis for near in verbs)))
    raise UnknownVerb(f"There is no command `{verb[:40]}`.")
