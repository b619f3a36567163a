"""Rules that wait for the clock. When each is due is kept in the world, so it saves and replays."""

import math

from miniworld.commands.engine.deeds import Deed
from miniworld.rules.book import Rule, at_work, book_of
from miniworld.rules.runner import Runner
from miniworld.world.components.item import Carrier
from miniworld.world.components.rules import EVERY, Rules
from miniworld.world.values import read_number

# How many missed beats are made up when the clock jumps.
_CATCH_UP = 10


def _ring(runner: Runner, rule: Rule) -> None:
    holder = rule.holder
    carrier = next((obj for obj in holder.surroundings() if obj.has(Carrier)), None)
    runner.offer(rule, Deed("timer", carrier, holder))


def _beat(runner: Runner) -> None:
    """All `Every` rules of one period share a timer, which is the world's."""
    world, periodic = runner.world, book_of(runner.world).periodic
    for period, declared in periodic.items():
        name = f"{EVERY}{period}"
        due = read_number(Rules(world.root).timers.get(name))
        beats = 0 if due is None or due > world.clock else int((world.clock - due) // period) + 1
        if due is None or beats:
            upcoming = math.floor(world.clock) + period if due is None else due + beats * period
            runner.tx.set_entry(world.root, Rules.timers, name, upcoming)
        for _ in range(min(beats, _CATCH_UP)):
            for rule in list(at_work(world, declared)):
                _ring(runner, rule)


def _run_out(runner: Runner) -> None:
    world, book = runner.world, book_of(runner.world)
    running = [
        (read_number(due) or 0, id, name)
        for id in world.having("timers")
        for name, due in Rules(world.objects[id]).timers.items()
    ]
    beating = [f"{EVERY}{period}" for period in book.periodic]
    for due, id, name in sorted(timer for timer in running if timer[0] <= world.clock):
        obj = world.get(id)
        # An earlier rule may have cancelled or restarted it.
        if obj and name not in beating and (read_number(Rules(obj).timers.get(name, due + 1)) or 0) == due:
            runner.tx.set_entry(obj, Rules.timers, name, None)
            for rule in book.rules_of(obj, "timer"):
                if rule.trigger.slots["timer"] == name:
                    _ring(runner, rule)


def fire_due_timers(runner: Runner) -> None:
    world = runner.world
    revision = world.revisions["timers"], world.revisions["rules"]
    seen, earliest = world.caches.get("timers", (None, 0))
    if seen == revision and world.clock < earliest:
        return
    _beat(runner)
    _run_out(runner)
    dues = [
        read_number(due) or 0
        for id in world.having("timers")
        for due in Rules(world.objects[id]).timers.values()
    ]
    world.caches["timers"] = (
        (world.revisions["timers"], world.revisions["rules"]),
        min(dues, default=math.inf),
    )
