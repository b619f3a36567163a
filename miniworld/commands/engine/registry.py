"""Declarations of commands and hooks, and the per-world registry that collects them."""

from __future__ import annotations

import inspect
from bisect import insort
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from miniworld.commands.engine.cast import Cast
from miniworld.commands.engine.reserved import RESERVED
from miniworld.commands.engine.rights import Right
from miniworld.discovery import declared_in
from miniworld.world.components.actor import Actor
from miniworld.world.facts import Fact, Truth
from miniworld.world.fields import PLAYER, ROLES
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Transaction
from miniworld.world.world import World

if TYPE_CHECKING:
    from miniworld.commands.engine.call import Call
    from miniworld.commands.engine.deeds import Deed

F = TypeVar("F")


@dataclass(frozen=True, slots=True)
class Move:
    """Something that a character could do now.

    `line` is the whole command, or its beginning when `writes` says what free text follows: `speech`,
    `gesture`, `thought`, `note`, `query`, `name`, `description` or `profile`. `phrase` completes
    "She decides to ...", and `weight` says how ordinary the move is beside walking, which is 1.
    """

    line: str
    phrase: str
    writes: str = ""
    target: int | None = None
    weight: float = 1.0


class Action(NamedTuple):
    """If all its needs hold, its move's line succeeds, and then its effects hold.

    A move with no weight is for plans only, and stays out of menus.
    """

    move: Move
    needs: tuple[Fact, ...]
    effects: tuple[Fact, ...]
    # What rules may object to or answer, in the order in which they answer.
    deeds: tuple[Deed, ...] = ()


Run = Callable[["Call"], None]
Offers = Callable[[WorldObject], Iterable[Move]]
Actions = Callable[[Cast], Iterable[Action]]


@dataclass(frozen=True, eq=False)
class Command:
    name: str
    run: Run
    help: str
    # Where `help` lists it.
    category: str
    # Its arguments. Completion understands <exit>, <room>, <someone>, <character>, <thing> and <topic>.
    usage: str = ""
    aliases: tuple[str, ...] = ()
    role: str = PLAYER
    rights: Right = Right.NONE
    # Moves for a menu. A command that declares `actions` needs none: it offers those whose needs hold.
    offers: Offers | None = None
    actions: Actions | None = None
    # Whether `@undo` takes it back.
    undoable: bool = False
    # Whether an object's own verb of the same name goes first. Never so for what carries private text.
    overridable: bool = False
    # For an object's verb: whether these arguments are meant for it.
    accepts: Callable[[WorldObject, str], bool] | None = None

    @property
    def summary(self) -> str:
        return self.help.partition("\n")[0]

    @property
    def synopsis(self) -> str:
        return f"{self.name} {self.usage}".strip()


def command(
    name: str,
    usage: str = "",
    *,
    category: str,
    aliases: Iterable[str] = (),
    role: str = PLAYER,
    rights: Right = Right.NONE,
    offers: Offers | None = None,
    actions: Actions | None = None,
    undoable: bool = False,
    overridable: bool = False,
) -> Callable[[Run], Command]:
    """Declares a command. The function's docstring is its help, and the first line its summary."""
    if role not in ROLES:
        raise ValueError(f"role must be one of {', '.join(ROLES)}, not {role!r}")

    def declare(run: Run) -> Command:
        if inspect.iscoroutinefunction(run):
            raise TypeError("A command runs inside a transaction, so it cannot be async.")
        help, words = inspect.getdoc(run) or "", tuple(aliases)
        return Command(
            name, run, help, category, usage, words, role, rights, offers, actions, undoable, overridable
        )

    return declare


@dataclass(frozen=True, eq=False)
class Job:
    name: str
    run: Callable[[Transaction, Mapping[str, Any]], None]
    # Whether it is outside the story, so that no reaction follows it.
    is_quiet: bool = False


def job(
    name: str, *, is_quiet: bool = False
) -> Callable[[Callable[[Transaction, Mapping[str, Any]], None]], Job]:
    """Declares how an input of this kind, such as a finished dream, changes the world."""
    return lambda run: Job(name, run, is_quiet)


class HookPoint(Generic[F]):
    """A place where the engine calls functions of type `F`, lowest `order` first: `@guard(order=10)`."""

    def __call__(self, *, order: int) -> Callable[[F], Hook[F]]:
        return lambda function: Hook(self, function, order)


@dataclass(frozen=True, eq=False)
class Hook(Generic[F]):
    point: HookPoint[F]
    function: F
    order: int


Moves = list[tuple[Command, Move]]

# Runs before every command, and may raise `Refusal`.
guard = HookPoint[Run]()
# Runs at the end of every accepted input, ticks too, in its transaction.
reaction = HookPoint[Callable[[Transaction, "Registry"], None]]()
# Supplies commands that exist only where a character stands. Given a word, it may leave out the others.
verb_source = HookPoint[Callable[[WorldObject, str], Iterable[Command]]]()
# Drops moves from those that a character is offered.
sieve = HookPoint[Callable[["Registry", WorldObject, Moves], Moves]]()
# Gives every word that is a verb somewhere in the world.
verb_words = HookPoint[Callable[[World], Container[str]]]()
# Is given a sent line that matches no command. Returns a command and its arguments, or None to pass.
fallback = HookPoint[Callable[["Registry", WorldObject, str], tuple[Command, str] | None]]()


def _place_in_source(entry: Command) -> tuple[str, int]:
    return entry.run.__module__, entry.run.__code__.co_firstlineno


class Registry:
    def __init__(self) -> None:
        self.commands: dict[str, Command] = {}
        self.jobs: dict[str, Job] = {}
        self.hooks: defaultdict[HookPoint[Any], list[Hook[Any]]] = defaultdict(list)
        self._by_word: dict[str, Command] = {}
        # The built-in words that give way to a world's verb, to an exit and to a program's command.
        self.yielding: set[str] = set()
        self._built_in: set[Run] = set()

    @classmethod
    def of_packages(cls, *packages: str) -> Registry:
        registry = cls()
        for package in packages:
            # Menus list moves in this order, so a module that imports a command must not change it.
            found: list[Command | Job | Hook[Any]] = [
                *sorted(declared_in(package, Command), key=_place_in_source)
            ]
            for declaration in found + [*declared_in(package, Job), *declared_in(package, Hook)]:
                registry.add(declaration)
        registry.yielding = registry._by_word.keys() - RESERVED
        registry._built_in = {entry.run for entry in registry.commands.values()}
        return registry

    def add(self, new: Command | Job | Hook[Any]) -> None:
        if isinstance(new, Command):
            self._add_command(new)
        elif isinstance(new, Job):
            self.jobs[new.name] = new
        elif rival := next((hook for hook in self.at(new.point) if hook.order == new.order), None):
            raise ValueError(f"{new.function.__name__} and {rival.function.__name__} have the same order.")
        else:
            insort(self.at(new.point), new, key=lambda hook: hook.order)

    def at(self, point: HookPoint[F]) -> list[Hook[F]]:
        return self.hooks[point]

    def _add_command(self, new: Command) -> None:
        words = [word.casefold() for word in (new.name, *new.aliases)]
        for word in words:
            if word.split() != [word]:
                raise ValueError(f"A command's name is one word, not {word!r}.")
            if word in self._by_word and word not in self.yielding:
                raise ValueError(f"There is already a command called {word!r}.")
        for word in self.yielding.intersection(words):
            self._give_up(word)
        self.commands[new.name] = new
        self._by_word.update(dict.fromkeys(words, new))

    def _give_up(self, word: str) -> None:
        """Take a word from its built-in command, which keeps any others that it has."""
        old = self._by_word.pop(word)
        self.yielding.remove(word)
        del self.commands[old.name]
        if others := [other for other in (old.name, *old.aliases) if other != word]:
            kept = self.commands[others[0]] = replace(old, name=others[0], aliases=tuple(others[1:]))
            self._by_word.update(dict.fromkeys(others, kept))

    def withdraw(self, category: str) -> None:
        """Remove the built-in commands of a category that this world has no use for."""
        for word in [word for word in self.yielding if self._by_word[word].category == category]:
            self._give_up(word)

    def swap(self, name: str, run: Run) -> None:
        """Have a built-in command do its work in another way."""
        new = self.commands[name] = replace(self.commands[name], run=run)
        self._by_word.update(dict.fromkeys((name, *new.aliases), new))
        self._built_in.add(run)

    def is_built_in(self, entry: Command) -> bool:
        return entry.run in self._built_in

    def reserved(self, word: str) -> Command | None:
        """The command of this word, unless it would give way to anything else of that name."""
        return None if word in self.yielding else self.find(word)

    def find(self, word: str) -> Command | None:
        return self._by_word.get(word.casefold())

    def verbs_near(self, actor: WorldObject, word: str = "") -> list[Command]:
        """The commands that exist only where the actor stands: all of them, or those typed as `word`."""
        return [
            verb
            for source in self.at(verb_source)
            for verb in source.function(actor, word)
            if not word or word in (verb.name, *verb.aliases)
        ]

    def available_to(self, actor: WorldObject) -> list[Command]:
        """Every command that this character may use where they stand."""
        known = [*self.commands.values(), *self.verbs_near(actor)]
        roles = {role for role in {entry.role for entry in known} if Actor(actor).has_role(role)}
        return [entry for entry in known if entry.role in roles]

    def moves_of(self, actor: WorldObject) -> Moves:
        cast, holds = Cast.at_hand(actor), Truth(actor.world).holds
        moves: Moves = []
        for entry in self.available_to(actor):
            if entry.offers:
                moves += [(entry, move) for move in entry.offers(actor)]
            for move, needs, _, _ in entry.actions(cast) if entry.actions else ():
                if move.weight and all(map(holds, needs)):
                    moves.append((entry, move))
        for sift in self.at(sieve):
            moves = sift.function(self, actor, moves)
        return moves
