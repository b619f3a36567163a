"""Declarations of commands and hooks, and the per-world registry that collects them."""

from __future__ import annotations

import inspect
import pkgutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from miniworld.world.components.actor import Actor
from miniworld.world.fields import PLAYER, ROLES
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Transaction

if TYPE_CHECKING:
    from miniworld.commands.engine.call import Call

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


Run = Callable[["Call"], None]
Offers = Callable[[WorldObject], Iterable[Move]]


@dataclass(frozen=True, eq=False)
class Command:
    name: str
    run: Run
    help: str
    category: str
    # Its arguments. Completion understands <exit>, <room>, <someone>, <character>, <thing> and <topic>.
    usage: str = ""
    aliases: tuple[str, ...] = ()
    role: str = PLAYER
    offers: Offers | None = None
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
    offers: Offers | None = None,
    undoable: bool = False,
    overridable: bool = False,
) -> Callable[[Run], Command]:
    """Declares a command. The function's docstring is its help, and the first line its summary."""
    if role not in ROLES:
        raise ValueError(f"role must be one of {', '.join(ROLES)}, not {role!r}")

    def declare(run: Run) -> Command:
        if inspect.iscoroutinefunction(run):
            raise TypeError("A command runs inside a transaction, so it cannot be async.")
        help = inspect.getdoc(run) or ""
        return Command(name, run, help, category, usage, tuple(aliases), role, offers, undoable, overridable)

    return declare


Job = Callable[[Transaction, Mapping[str, Any]], None]
Guard = Callable[["Call"], None]
Reaction = Callable[[Transaction, "Registry"], None]
VerbSource = Callable[[WorldObject], Iterable[Command]]


@dataclass(frozen=True, eq=False)
class Hook(Generic[F]):
    kind: str
    function: F
    name: str = ""


def job(name: str) -> Callable[[Job], Hook[Job]]:
    """Declares how an input of this kind, such as a finished dream, changes the world."""
    return lambda function: Hook("job", function, name)


def guard(function: Guard) -> Hook[Guard]:
    """Declares a check that runs before every command and may raise `Refusal`."""
    return Hook("guard", function)


def reaction(function: Reaction) -> Hook[Reaction]:
    """Declares something that runs at the end of every accepted input, ticks too, in its transaction."""
    return Hook("reaction", function)


def verb_source(function: VerbSource) -> Hook[VerbSource]:
    """Declares a supply of commands that exist only where a character stands."""
    return Hook("verbs", function)


class Registry:
    def __init__(self) -> None:
        self.commands: dict[str, Command] = {}
        self.jobs: dict[str, Job] = {}
        self.guards: list[Guard] = []
        self.reactions: list[Reaction] = []
        self.verb_sources: list[VerbSource] = []
        # Hooks of the kinds that other modules declare, such as `deed`.
        self.hooks: defaultdict[str, list[Any]] = defaultdict(list)
        self._by_word: dict[str, Command] = {}

    @classmethod
    def of_packages(cls, *packages: str) -> Registry:
        registry = cls()
        found: dict[Command | Hook[Any], None] = {}
        for package in packages:
            for info in pkgutil.walk_packages(import_module(package).__path__, f"{package}."):
                values = vars(import_module(info.name)).values()
                found.update((value, None) for value in values if isinstance(value, Command | Hook))
        for declaration in found:
            registry.add(declaration)
        return registry

    def add(self, declaration: Command | Hook[Any]) -> None:
        if isinstance(declaration, Command):
            self._add_command(declaration)
        elif declaration.kind == "job":
            self.jobs[declaration.name] = declaration.function
        else:
            hooks: dict[str, list[Any]] = {
                "guard": self.guards,
                "reaction": self.reactions,
                "verbs": self.verb_sources,
            }
            hooks.get(declaration.kind, self.hooks[declaration.kind]).append(declaration.function)

    def _add_command(self, new: Command) -> None:
        words = [word.casefold() for word in (new.name, *new.aliases)]
        for word in words:
            if word.split() != [word]:
                raise ValueError(f"A command's name is one word, not {word!r}.")
            if word in self._by_word:
                raise ValueError(f"There is already a command called {word!r}.")
        self.commands[new.name] = new
        self._by_word.update(dict.fromkeys(words, new))

    def find(self, word: str) -> Command | None:
        return self._by_word.get(word.casefold())

    def verbs_near(self, actor: WorldObject) -> list[Command]:
        return [verb for source in self.verb_sources for verb in source(actor)]

    def available_to(self, actor: WorldObject) -> list[Command]:
        """Every command that this character may use where they stand."""
        known = [*self.commands.values(), *self.verbs_near(actor)]
        return [entry for entry in known if Actor(actor).has_role(entry.role)]

    def moves_of(self, actor: WorldObject) -> list[tuple[Command, Move]]:
        offering = [(entry, entry.offers) for entry in self.available_to(actor) if entry.offers]
        moves = [(entry, move) for entry, offers in offering for move in offers(actor)]
        for sift in self.hooks["sieve"]:
            moves = sift(self, actor, moves)
        return moves
