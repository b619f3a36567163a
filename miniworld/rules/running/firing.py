"""One firing of one rule: its conditions, its choices and the order of its steps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NoReturn

from miniworld.commands.engine.deeds import Deed
from miniworld.commands.engine.registry import Registry
from miniworld.errors import Refusal
from miniworld.rules.book import Rule, Summons, book_of
from miniworld.rules.errors import RuleError, suggestion
from miniworld.rules.reading.grammar import Sentence
from miniworld.rules.running.authority import Authority
from miniworld.rules.values.lists import lots_of
from miniworld.rules.values.scope import SUBJECTS, Scope, as_typed, ref
from miniworld.world.components.actor import Actor
from miniworld.world.keeping import is_resident
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Transaction

MAX_STEPS = 1_000
MAX_CALLS = 12
#: The one name that a `To` rule hands back.
OUTCOME = "outcome"


def summons_of(step: Sentence, caller: WorldObject) -> Summons | None:
    """Find the `To` rule of a `Now` step. Only a step that says so may go without."""
    book, words = book_of(caller.world), step.slots["words"]
    found = book.summoned(words, caller)
    if found is None and step.kind == "now":
        known = [rule.slots["wording"].text for _, rule in book.procedures]
        remedy = suggestion(words, known, "Write a `To` rule for it, or `miniworld kit add` its kit.")
        raise RuleError(f"No rule says how to `{words[:80]}`.", remedy)
    return found


def handed_down(names: dict[str, Any]) -> dict[str, Any]:
    """Give the names that a `To` rule shares with its caller."""
    return {name: value for name, value in names.items() if name in SUBJECTS} | {OUTCOME: 0}


class Declined(Refusal):
    """A `Require` was not met. With no text, the rule simply does not apply."""


class Firing:
    def __init__(self, tx: Transaction, registry: Registry, rule: Rule, deed: Deed) -> None:
        self.tx, self.registry, self.rule, self.deed = tx, registry, rule, deed
        self.world, self.it, self.actor = tx.world, rule.holder, deed.actor
        # Where the step in hand is written.
        self.source, self.line = rule.source, rule.trigger.line
        self._calls = 0
        self.steps_taken = 0
        words = as_typed(deed.words) if tx.input.edition else deed.words
        names: dict[str, Any] = {"words": words, "amount": deed.amount}
        subjects = {"it": self.it, "world": self.world.root, "actor": deed.actor, "thing": deed.thing}
        names.update((name, ref(obj)) for name, obj in {**subjects, "here": self.here}.items() if obj)
        self.scope = Scope(self.world, lambda: tx.random, self.it, names)

    @property
    def here(self) -> WorldObject | None:
        if self.actor and self.actor.room is self.it:
            return self.it
        return self.it.room or (self.actor.room if self.actor else None)

    @cached_property
    def authority(self) -> Authority:
        return Authority(self.rule)

    def value(self, step: Sentence, slot: str = "value") -> Any:
        return self.scope.value(step.slots[slot])

    def text(self, step: Sentence) -> str:
        return self.scope.fill(step.slots.get("text", ()))

    def object(self, step: Sentence, slot: str) -> WorldObject:
        return self.scope.object(self.value(step, slot))

    def character(self, step: Sentence, default: WorldObject | None) -> WorldObject:
        who = self.object(step, "thing") if "thing" in step.slots else default
        if who is None or not who.has(Actor):
            raise RuleError(
                f"`{step.source}` needs a character, and {who.name if who else 'nobody'} is none."
            )
        return who

    def effects(self) -> Iterator[Sentence]:
        """Each step that does something, for the caller to carry out before the next is chosen."""
        return self._effects_of(self.rule.trigger)

    def _effects_of(self, trigger: Sentence) -> Iterator[Sentence]:
        if trigger.mistake:
            raise RuleError(trigger.mistake.cause, trigger.mistake.remedy, trigger.mistake.line)
        for step in self._follow(trigger.steps):
            if step.kind == "stop":
                return
            yield step
            if here := self.here:
                self.scope.names["here"] = ref(here)

    def _follow(self, steps: Sequence[Sentence]) -> Iterator[Sentence]:
        settled = False
        for step in steps:
            self.line = step.line
            self.steps_taken += 1
            match step.kind:
                case "if" | "otherwise":
                    if step.kind == "if" or not settled:
                        settled = "value" not in step.slots or bool(self.value(step))
                        yield from self._follow(step.steps if settled else ())
                case "pick":
                    yield from self._follow(self._pick(step.steps))
                case "require" | "refuse":
                    if step.kind == "refuse" or not self.value(step):
                        self._decline(step)
                case "players only":
                    if self.actor and is_resident(self.actor):
                        self._decline(step)
                case "roll":
                    self.scope.names["roll"] = self.scope.number(self.value(step))
                case "let":
                    self.scope.names[step.slots["local"]] = self.value(step)
                case "each":
                    yield from self._each(step)
                case "repeat":
                    for _ in range(int(self.scope.number(self.value(step)))):
                        self._go_round(step)
                        yield from self._follow(step.steps)
                case "now" | "maybe":
                    yield from self._call(step)
                case "help" | "free":
                    pass
                case _:
                    yield step

    def _go_round(self, step: Sentence) -> None:
        """Count a round of a loop. The runner sees the count only at an effect, and a loop may have none."""
        self.line = step.line
        self.steps_taken += 1
        if self.steps_taken > MAX_STEPS:
            raise RuleError(f"That takes more than {MAX_STEPS:,} steps.")

    def _each(self, step: Sentence) -> Iterator[Sentence]:
        names, outer = self.scope.names, self.scope.names["amount"]
        for thing, amount in lots_of(self.world, self.value(step)):
            self._go_round(step)
            names.update({step.slots["local"]: thing, "amount": self.scope.rolled(amount)})
            yield from self._follow(step.steps)
        names["amount"] = outer

    def _call(self, step: Sentence) -> Iterator[Sentence]:
        scope, caller, names = self.scope, self.source, self.scope.names
        self._go_round(step)
        if (summons := summons_of(step, caller)) is None:
            names.setdefault(OUTCOME, 0)
            return
        if self._calls >= MAX_CALLS:
            raise RuleError(f"`To` rules call each other more than {MAX_CALLS} deep.")
        given = {name: scope.value(expression) for name, expression in summons.blanks.items()}
        scope.names, self.source = handed_down(names) | given, summons.source
        self._calls += 1
        yield from self._effects_of(summons.trigger)
        self._calls -= 1
        names.update((name, scope.names[name]) for name in (OUTCOME, "roll", "made") if name in scope.names)
        scope.names, self.source = names, caller

    def _decline(self, step: Sentence) -> NoReturn:
        raise Declined(self.text(step))

    def _pick(self, options: Sequence[Sentence]) -> Sequence[Sentence]:
        self.steps_taken += len(options)
        weights = [
            max(0, self.scope.number(self.value(one))) if one.kind == "weight" else 1 for one in options
        ]
        if not any(weights):
            return ()
        (chosen,) = self.tx.random.choices(options, weights)
        return chosen.steps if chosen.kind == "weight" else (chosen,)
