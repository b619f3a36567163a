"""Where rules join the engine: before a deed, after an input, and in an agent's menu."""

from random import Random

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.deeds import USES, Deed, Verb, objection
from miniworld.commands.engine.inputs import LINE, TICK, try_line
from miniworld.commands.engine.parser import compose
from miniworld.commands.engine.refusals import Forbidden
from miniworld.commands.engine.registry import Command, Moves, Registry, reaction, sieve
from miniworld.commands.engine.rights import Right
from miniworld.commands.following import bring_followers
from miniworld.errors import Refusal
from miniworld.rules.book import book_of
from miniworld.rules.running.runner import Broken, Runner
from miniworld.rules.running.timers import fire_due_timers, fire_firsts
from miniworld.rules.running.triggers import cues_of_deed, takings_from
from miniworld.rules.wiring.rulings import RULING
from miniworld.rules.wiring.verbs import FREE
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Transaction

# Looking about and thinking take no turn.
_IDLE_EVENTS = ("reason", "examine", "read", "think", "note", "recall", "dream")
# A trial run costs more the more there is in reach, so the number of trials times the number of moves is
# bounded. Where that leaves some untried, they stay out of this turn's menu and others get the next.
_TRIAL_BUDGET, _FEWEST_TRIED = 10_000, 24


@objection(order=10)
def before_rules(call: Call, deed: Deed) -> None:
    if not call.world.having("rules"):
        return
    deeds = (*takings_from(deed), deed)
    for rule, deed in [cue for each in deeds for cue in cues_of_deed(book_of(call.world), each, before=True)]:
        runner = Runner.of(call.tx, call.registry)
        try:
            if rule.holder.exists:
                runner.fire(rule, deed)
        except Broken as failure:
            # A faulty rule must not shut anybody in.
            runner.complain(rule, deed, failure)
        except Refusal as refusal:
            raise Forbidden(str(runner.with_trace(str(refusal) or "Something stops you."))) from None


def _took_a_turn(tx: Transaction) -> bool:
    acted = tx.scratch.get(USES) or any(event.kind not in _IDLE_EVENTS for event in tx.events)
    return tx.input.kind in (LINE, RULING) and bool(acted) and FREE not in tx.scratch


@reaction(order=50)
def after_rules(tx: Transaction, registry: Registry) -> None:
    """Edits, undo and restore set off nothing: they are no part of the world's story."""
    if not tx.world.having("rules") or tx.input.kind not in (LINE, TICK, RULING):
        return
    runner, book, actor = Runner.of(tx, registry), book_of(tx.world), tx.world.get(tx.input.actor)
    building = tx.input.line.lstrip().startswith("@")
    took_a_turn = not building and "turn" in book.by_kind and _took_a_turn(tx)
    runner.answer()
    if actor and took_a_turn:
        for cue in cues_of_deed(book, Deed("turn", actor, actor)):
            if "ending" not in actor.fields:
                runner.offer(*cue)
    if not building:  # Or @undo would take back a patrol along with the edit.
        fire_firsts(runner)
        fire_due_timers(runner)
    for viewer, text in runner.traces():
        tx.emit("debug", viewer, actor_text=text, remembered=False)


@reaction(order=52)
def follow_those_whom_rules_moved(tx: Transaction, registry: Registry) -> None:
    if "rules" in tx.scratch and bring_followers(tx, registry):
        Runner.of(tx, registry).answer()


def would_succeed(registry: Registry, actor: WorldObject, line: str) -> bool:
    return try_line(registry, actor, line)[0]


@sieve(order=10)
def possible_moves(registry: Registry, actor: WorldObject, moves: Moves) -> Moves:
    kinds = book_of(actor.world).by_kind
    over = "ending" in actor.fields
    if not kinds and not over:
        return moves

    def in_doubt(entry: Command) -> bool:
        deeds = ("go", "leave", "enter") if entry.name == "go" else (entry.name, f"{entry.name} from")
        guarded = any(f"before {deed}" in kinds for deed in deeds) or entry.name in taken_over
        return isinstance(entry, Verb) or (Right.DEED in entry.rights and (over or guarded))

    taken_over = {verb.name for verb in registry.verbs_near(actor)}
    doubtful = [move for entry, move in moves if in_doubt(entry)]
    # Walking is always tried, or an agent among many verbs could seldom leave.
    ways = [move for entry, move in moves if entry.name == "go" and in_doubt(entry)]
    most = max(_FEWEST_TRIED, _TRIAL_BUDGET // max(len(doubtful), 1))
    chosen = Random(actor.world.next_event).sample(doubtful, min(most, len(doubtful)))
    tried = [(move, move.line + "something" * bool(move.writes)) for move in {*chosen, *ways}]
    failing = set(doubtful) - {move for move, line in tried if would_succeed(registry, actor, compose(line))}
    return [(entry, move) for entry, move in moves if move not in failing]
