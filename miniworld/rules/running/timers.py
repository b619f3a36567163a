"""Rules that wait for the clock. When each is due is kept in the world, so it saves and replays."""

import math
from itertools import groupby

from miniworld.commands.engine.deeds import Deed
from miniworld.commands.engine.inputs import TICK
from miniworld.language.times import DAY, MINUTE
from miniworld.rules.book import Rule, at_work, book_of, holders_of, in_play
from miniworld.rules.running.runner import Runner
from miniworld.world.components.item import Carrier
from miniworld.world.components.rules import AT, EVERY, Rules
from miniworld.world.values import read_number
from miniworld.world.world import World

# How many missed beats are made up when the clock jumps.
_CATCH_UP = 10
# What the timer of an `At` rule holds once its date has gone by.
_PAST = "past"
_FIRST = f"{AT}first"


def _due(kept: object) -> float:
    """One that cannot be read is overdue."""
    due = read_number(kept)
    return -math.inf if due is None else due


def _ring(runner: Runner, rule: Rule) -> None:
    holder = rule.holder
    carrier = next((obj for obj in holder.surroundings() if obj.has(Carrier)), None)
    runner.offer(rule, Deed("timer", carrier, holder))


def _first_mark(rule: Rule) -> str:
    """Name the timer that shows that a holder has had its `At first` from this file."""
    return _FIRST if not rule.trigger.group else f"{_FIRST} ({rule.source.name})"


def fire_firsts(runner: Runner) -> None:
    """Fire `At first` on each holder that has come into play without having had it."""
    world, book = runner.world, book_of(runner.world)
    if not book.firsts:
        return
    revision = [world.revisions[key] for key in ("rules", "type", "props", "prototype", "timers")]
    seen, waiting = world.caches.get("firsts", (None, []))
    if seen != revision:
        sources = ((world.objects[id], trigger) for id, trigger in book.firsts)
        rules = (Rule(obj, source, each) for source, each in sources for obj in holders_of(source, each))
        waiting = [rule for rule in rules if _first_mark(rule) not in Rules(rule.holder).timers]
        world.caches["firsts"] = revision, waiting
    for (holder, mark), due in groupby(
        sorted(waiting, key=lambda rule: (rule.holder.id, rule.source.id)),
        lambda rule: (rule.holder, _first_mark(rule)),
    ):
        # What is left when the steps run out has its turn at the next input.
        if in_play(holder) and not runner.is_nearly_spent:
            runner.tx.set_entry(holder, Rules.timers, mark, _PAST)
            for rule in due:
                _ring(runner, rule)


def _rewind(runner: Runner) -> None:
    """A timer further off than its whole span shows that the clock was set back. It starts afresh."""
    world, book = runner.world, book_of(runner.world)
    spans = book.longest_spans | {f"{EVERY}{period}": period for period in book.periodic}
    for id in sorted(world.having("timers")):
        for name, due in Rules(obj := world.objects[id]).timers.items():
            # A world's file gives the clock in whole seconds, so it may have lost up to one.
            if name in spans and _due(due) > math.ceil(world.clock + spans[name]) + 1:
                runner.tx.set_entry(obj, Rules.timers, name, math.ceil(world.clock + spans[name]))


def _strike(runner: Runner) -> None:
    """All `At` rules of one moment share a timer, which is the world's. They fire in the order of time."""
    world, dated = runner.world, book_of(runner.world).dated
    struck = []
    for moment, declared in dated.items():
        kept = Rules(world.root).timers.get(name := f"{AT}{moment}")
        # A world that opens at the very minute of a rule has not missed it.
        due = moment.after(world.clock - MINUTE) if kept is None else read_number(kept)
        missed = []
        while due is not None and due <= world.clock:
            missed.append(due)
            due = moment.after(max(due, world.clock - _CATCH_UP * 7 * DAY))
        struck += [(at, declared) for at in missed[-_CATCH_UP:]]
        upcoming = moment.after(world.clock)
        runner.tx.set_entry(world.root, Rules.timers, name, _PAST if upcoming is None else int(upcoming))
    for _, declared in sorted(struck, key=lambda pair: pair[0]):
        for rule in list(at_work(world, declared)):
            _ring(runner, rule)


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
        (_due(due), id, name)
        for id in world.having("timers")
        for name, due in Rules(world.objects[id]).timers.items()
        if not str(name).startswith(_FIRST)
    ]
    beating = {*(f"{EVERY}{period}" for period in book.periodic), *(f"{AT}{each}" for each in book.dated)}
    for due, id, name in sorted(timer for timer in running if timer[0] <= world.clock):
        obj = world.get(id)
        # An earlier rule may have cancelled or restarted it.
        if (
            obj
            and name not in beating
            and name in (timers := Rules(obj).timers)
            and _due(timers[name]) == due
        ):
            runner.tx.set_entry(obj, Rules.timers, name, None)
            for rule in book.rules_of(obj, "timer"):
                if rule.trigger.slots["timer"] == name:
                    _ring(runner, rule)


def next_alarm(world: World) -> float:
    """Give when a `Start` timer or an `At` rule is next due."""
    timers = (pair for id in world.having("timers") for pair in Rules(world.objects[id]).timers.items())
    dues = (_due(due) for name, due in timers if not str(name).startswith(EVERY))
    return min((due for due in dues if due > world.clock), default=math.inf)


def fire_due_timers(runner: Runner) -> None:
    world = runner.world
    revision = world.revisions["timers"], world.revisions["rules"]
    seen, earliest = world.caches.get("timers", (None, 0))
    if seen == revision and world.clock < earliest:
        return
    if runner.tx.input.edition:
        if runner.tx.input.kind == TICK:
            # Ticks between two events share a seed, and a silent rule would throw the same dice at each.
            runner.tx.random.seed(f"{runner.tx.input.seed} {int(world.clock)}")
        _rewind(runner)
        _strike(runner)
    _beat(runner)
    _run_out(runner)
    dues = [
        _due(due)
        for id in world.having("timers")
        for due in Rules(world.objects[id]).timers.values()
        if due != _PAST
    ]
    world.caches["timers"] = (
        (world.revisions["timers"], world.revisions["rules"]),
        min(dues, default=math.inf),
    )
