"""One firing of one rule: its conditions, its choices and the order of its steps."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NoReturn

from miniworld.commands.engine.deeds import Deed
from miniworld.commands.engine.registry import Registry
from miniworld.errors import Refusal
from miniworld.rules.authority import Authority
from miniworld.rules.book import Rule
from miniworld.rules.errors import RuleError
from miniworld.rules.grammar import Sentence
from miniworld.rules.scope import Scope, as_typed, ref
from miniworld.world.components.actor import Actor
from miniworld.world.keeping import is_resident
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Transaction


class Declined(Refusal):
    """A `Require` was not met. With no text, the rule simply does not apply."""


class Firing:
    def __init__(self, tx: Transaction, registry: Registry, rule: Rule, deed: Deed) -> None:
        self.tx, self.registry, self.rule, self.deed = tx, registry, rule, deed
        self.world, self.it, self.actor = tx.world, rule.holder, deed.actor
        self.line = rule.trigger.line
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
        trigger = self.rule.trigger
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
                case "help":
                    pass
                case _:
                    yield step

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
