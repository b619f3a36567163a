"""Holds each transaction's changes against the `Create` and `Remove` steps that ran in it."""

from collections import Counter
from contextlib import contextmanager
from unittest.mock import patch

from miniworld.rules.running.effects import EFFECTS
from miniworld.world.components.item import Item
from miniworld.world.goods import original_of

_KEYS = ("type", "name", "location", "count")


class Audit:
    """Keeps books of its own from the changes alone, and knows nothing of stacks but their `count`."""

    def __init__(self, world):
        self.world, self.transactions, self.faults = world, 0, []
        self.made, self.used = Counter(), Counter()
        self._books = {id: {key: obj.fields.get(key) for key in _KEYS} for id, obj in world.objects.items()}
        self._steps = []

    def in_the_books(self):
        found = Counter()
        for entry in self._books.values():
            if entry.get("type") == "item" and entry.get("location") is not None:
                found[entry["name"]] += entry.get("count") or 1
        return found

    def in_the_world(self):
        found = Counter()
        for obj in self.world.of_type("item"):
            found[obj.name] += Item(obj).count if obj.room else 0
        return found

    def _noting(self, effect, sign):
        def noted(firing, step):
            amount = max(0, int(firing.value(step, "amount"))) if "amount" in step.slots else 1
            name = original_of(firing.object(step, "thing")).name
            effect(firing, step)
            if amount:
                self._steps.append((firing.tx.changes[-1], name, sign * amount))

        return noted

    def _check(self, outcome):
        before, stated = self.in_the_books(), Counter()
        for change in (change for change in outcome.tx.changes if change.key in _KEYS):
            self._books.setdefault(change.id, {})[change.key] = change.after
        # A step that was taken back has left no change behind.
        kept = {id(change) for change in outcome.tx.changes}
        for _, name, amount in (step for step in self._steps if id(step[0]) in kept):
            stated[name] += amount
            (self.made if amount > 0 else self.used)[name] += abs(amount)
        self._steps.clear()
        self.transactions += 1
        after, counted = self.in_the_books(), self.in_the_world()
        for name in {*before, *after, *stated, *counted}:
            if not before[name] + stated[name] == after[name] == counted[name]:
                self.faults.append((outcome.tx.input.line, name, before[name], stated[name], counted[name]))

    @contextmanager
    def watching(self, hub):
        noting = {"create": self._noting(EFFECTS["create"], 1), "remove": self._noting(EFFECTS["remove"], -1)}
        hub.listeners.append(self._check)
        with patch.dict(EFFECTS, noting):
            yield self
        hub.listeners.remove(self._check)
