"""Fires rules and follows their consequences, within limits, inside one transaction."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from miniworld.commands.engine.deeds import DEEDS, Deed
from miniworld.commands.engine.registry import Registry
from miniworld.errors import Refusal
from miniworld.rules.book import Rule, book_of
from miniworld.rules.errors import RuleError, Runaway
from miniworld.rules.running.debugging import describe_changes, title
from miniworld.rules.running.effects import EFFECTS
from miniworld.rules.running.firing import MAX_STEPS, Declined, Firing
from miniworld.rules.running.triggers import (
    altered_properties,
    cues_of_deed,
    deeds_of_change,
    deeds_of_event,
    watchers_of,
)
from miniworld.world.components.actor import Actor
from miniworld.world.objects import WorldObject
from miniworld.world.rights import may_change
from miniworld.world.text import listing
from miniworld.world.transaction import Transaction

MAX_CHAIN = 12
# For all the chains of one input together, such as every timer that is due.
MAX_STEPS_IN_ALL = 10_000


class Broken(Refusal):
    """A rule failed, and was taken back."""


class Mark(NamedTuple):
    """A point in a transaction: what follows it can be answered, or taken back."""

    savepoint: tuple[int, ...]
    changes: int
    events: int
    deeds: int
    data: dict[str, Any]


class Runner:
    def __init__(self, tx: Transaction, registry: Registry) -> None:
        self.tx, self.registry, self.world = tx, registry, tx.world
        self.deeds: list[Deed] = tx.scratch.setdefault(DEEDS, [])
        self._chain: list[Rule] = []
        self._steps = self._steps_in_all = 0
        # The changes, events and deeds that rules have already answered, by identity.
        self._answered: dict[int, object] = {}
        #: The numbers of the speeches that have had a written answer.
        self.replied_to: set[int] = set()
        self._trace: list[tuple[WorldObject, str]] = []

    @classmethod
    def of(cls, tx: Transaction, registry: Registry) -> Runner:
        if "rules" not in tx.scratch:
            tx.scratch["rules"] = cls(tx, registry)
        runner: Runner = tx.scratch["rules"]
        return runner

    @property
    def exhausted(self) -> bool:
        return self._steps_in_all > MAX_STEPS_IN_ALL

    @property
    def is_busy(self) -> bool:
        return bool(self._chain)

    @property
    def is_nearly_spent(self) -> bool:
        """Whether one more chain of rules might not be seen through."""
        return self._steps_in_all > MAX_STEPS_IN_ALL - MAX_STEPS

    def mark(self) -> Mark:
        tx = self.tx
        return Mark(tx.savepoint(), len(tx.changes), len(tx.events), len(self.deeds), dict(tx.data))

    def take_back(self, mark: Mark) -> None:
        self.tx.rollback(mark.savepoint)
        del self.deeds[mark.deeds :]
        self.tx.data.clear()
        self.tx.data.update(mark.data)

    def fire(self, rule: Rule, deed: Deed) -> None:
        """Runs a rule and all that follows from it. If it raises `Refusal`, nothing has changed."""
        outermost, start = not self._chain, self.mark()
        if outermost:
            self._steps = 0
        self._chain.append(rule)
        firing = Firing(self.tx, self.registry, rule, deed)
        try:
            self._perform(firing, start)
            self.answer(start)
        except Refusal as refusal:
            self.take_back(start)
            self._note(
                rule, f"stopped at `{self._source(firing)}`" + (f": {refusal}" if str(refusal) else "")
            )
            raise
        except RuleError as error:
            self.take_back(start)
            firing.line = firing.line if error.line is None else error.line
            where = f"{title(firing.source)} failed at `{self._source(firing)}`"
            message = f"A rule of {where}, so it did nothing. {error}"
            self._note(rule, message)
            raise Broken(message) from None
        except Runaway as error:
            if not outermost:
                raise
            self.take_back(start)
            message = f"{error} Nothing that they did was kept."
            self._note(rule, message)
            raise Broken(message) from None
        finally:
            self._chain.pop()

    def _perform(self, firing: Firing, start: Mark) -> None:
        rule = firing.rule
        if len(self._chain) > MAX_CHAIN:
            names = dict.fromkeys(
                f"`{link.trigger.source}` of {title(link.source)}" for link in self._chain[-6:]
            )
            raise Runaway(f"Rules set each other off more than {MAX_CHAIN} times over: {listing(names)}.")
        self._spend(1)
        try:
            for step in firing.effects():
                EFFECTS[step.kind](firing, step)
                self._spend(firing.steps_taken)
                firing.steps_taken = 0
        finally:
            self._steps += firing.steps_taken
            self._steps_in_all += firing.steps_taken
        if self.world.having("debug"):
            roll = [f"roll: {firing.scope.names['roll']}"] if "roll" in firing.scope.names else []
            self._note(rule, *roll, *describe_changes(self.world, self.tx.changes[start.changes :]))

    def _spend(self, steps: int) -> None:
        self._steps += steps
        self._steps_in_all += steps
        if self._steps > MAX_STEPS or self.exhausted:
            limit = MAX_STEPS_IN_ALL if self.exhausted else MAX_STEPS
            raise Runaway(f"Rules took more than {limit:,} steps at once, in {title(self._chain[0].source)}.")

    @staticmethod
    def _source(firing: Firing) -> str:
        lines = firing.source.fields.get("rules", "").split("\n")
        return "".join(lines[firing.line : firing.line + 1]).strip().lstrip("-*+ ")[:80]

    def offer(self, rule: Rule, deed: Deed) -> None:
        """Fires a rule that comes after the fact, and so can stop nothing but itself."""
        if not rule.holder.exists or (self.exhausted and not self._chain):
            return
        try:
            self.fire(rule, deed)
        except Declined as refusal:
            if str(refusal) and deed.actor and deed.actor.exists:
                self.tx.emit("rule", deed.actor, actor_text=str(refusal))
        except Broken as failure:
            self.complain(rule, deed, failure)
        except Refusal:
            pass  # A command that it ran was refused, as when a patrol meets a locked door.

    def complain(self, rule: Rule, deed: Deed, failure: Broken) -> None:
        """It goes in the sender's reply and not in an event, so that nobody remembers it."""
        sender = self.world.get(self.tx.input.actor)
        if (
            sender
            and (sender is deed.actor or may_change(sender, rule.source))
            and str(failure) not in self.tx.output
        ):
            self.tx.output.append(str(failure))

    def _fresh(self, things: list[Any], start: int) -> list[Any]:
        fresh = [thing for thing in things[start:] if id(thing) not in self._answered]
        self._answered.update((id(thing), thing) for thing in fresh)
        return fresh

    def answer(self, since: Mark | None = None) -> None:
        """Fires the rules that wait for what has happened since the mark, or since the input began."""
        tx, world, book = self.tx, self.world, book_of(self.world)
        changes = self._fresh(tx.changes, since.changes if since else 0)
        events = self._fresh(tx.events, since.events if since else 0)
        deeds = [
            *self._fresh(self.deeds, since.deeds if since else 0),
            *(deed for change in changes for deed in deeds_of_change(world, change)),
            *(
                deed
                for event in events
                for deed in deeds_of_event(world, event)
                if deed.kind != "talk" or event.number not in self.replied_to
            ),
        ]
        for deed in deeds:
            for cue in cues_of_deed(book, deed, edition=tx.input.edition):
                self.offer(*cue)
        for change in changes:
            for obj, name, before, after in altered_properties(world, change):
                for rule in list(watchers_of(book, obj, name)):
                    self._offer_threshold(rule, obj, before, after)

    def _offer_threshold(self, rule: Rule, obj: WorldObject, before: Any, after: Any) -> None:
        actor = obj if obj.has(Actor) else self.world.get(self.tx.input.actor)
        deed, trigger = Deed("change", actor, obj), rule.trigger
        firing = Firing(self.tx, self.registry, rule, deed)
        try:
            if not rule.holder.exists or firing.object(trigger, "owner") is not obj:
                return
            crossed = trigger.kind == "changes" or _crosses(firing, before, after)
        except RuleError as error:
            failure = Broken(f"A rule of {title(rule.source)} failed at `{trigger.source}`. {error}")
            self.complain(rule, deed, failure)
            return
        if crossed:
            self.offer(rule, deed)

    def _note(self, rule: Rule, *details: str) -> None:
        if self.world.having("debug"):
            heading = f"[debug] {'  ' * (len(self._chain) - 1)}{title(rule.holder)}: {rule.trigger.source}"
            self._trace.append((rule.source, "\n    ".join((heading, *details))))

    def traces(self) -> Iterator[tuple[WorldObject, str]]:
        """What each character with @debug on should be shown, once."""
        trace, self._trace = self._trace, []
        for id in sorted(self.world.having("debug")) if trace else ():
            viewer = self.world.objects[id]
            entries = [
                text for source, text in trace if viewer.fields["debug"] and may_change(viewer, source)
            ]
            if entries:
                yield viewer, "\n".join(entries[:100])

    def with_trace(self, refusal: str) -> Refusal:
        """A refused input keeps no events, so its sender's trace travels with the refusal."""
        own = (
            []
            if self._chain
            else [text for viewer, text in self.traces() if viewer.id == self.tx.input.actor]
        )
        return Refusal("\n".join([refusal, *own]))


def _crosses(firing: Firing, before: Any, after: Any) -> bool:
    trigger, scope = firing.rule.trigger, firing.scope
    limit = firing.value(trigger)
    if trigger.kind == "becomes":
        return scope.same(scope.linked(after), limit)
    before, after, limit = map(scope.number, (before, after, limit))
    return bool(before < limit <= after if trigger.kind == "reaches" else before > limit >= after)
