"""Answers that an author has written for a subject: `When someone asks it about "the key"`."""

from collections.abc import Mapping
from typing import Any

from miniworld.commands.engine.deeds import CATCH_ALL, Deed
from miniworld.commands.engine.inputs import LINE
from miniworld.commands.engine.parser import parse
from miniworld.commands.engine.registry import Registry, job, reaction
from miniworld.commands.resolves import Resolve
from miniworld.errors import Refusal
from miniworld.language.questions import Question
from miniworld.rules.book import Rule, book_of
from miniworld.rules.running.firing import Declined
from miniworld.rules.running.runner import Broken, Runner
from miniworld.rules.running.triggers import cues_of_deed
from miniworld.world.components.thinker import Thinker
from miniworld.world.events import ANSWERED, Act, Remembered
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Input, Transaction

_ANSWER = "topic.answer"


def _rules_for(question: Deed) -> list[Rule]:
    """A rule for `anything` goes last, wherever it stands in the file."""
    rules = (rule for rule, _ in cues_of_deed(book_of(question.subject.world), question))
    return sorted(rules, key=lambda rule: CATCH_ALL in rule.trigger.slots.get("quotes", (CATCH_ALL,)))


def _answer(runner: Runner, question: Deed) -> bool:
    """Fire the first rule that fits and does not refuse, and tell whether there was one."""
    for rule in _rules_for(question):
        try:
            runner.fire(rule, question)
        except Broken as failure:
            runner.complain(rule, question, failure)
        except Refusal as refusal:
            if isinstance(refusal, Declined) and str(refusal):
                runner.tx.emit("rule", question.actor, actor_text=str(refusal))
                return True
        else:
            return True
    return False


def written_answer(
    registry: Registry, asker: WorldObject, listener: WorldObject, words: str
) -> Resolve | None:
    """Give the input by which a rule answers this line, if a trial run shows that one would."""
    world, question = listener.world, Deed("ask", asker, listener, words=words)
    if not _rules_for(question):
        return None
    tx = Transaction(world, Input(_ANSWER, world.clock, world.next_event, listener.id))
    start = tx.savepoint()
    try:
        would_answer = _answer(Runner.of(tx, registry), question)
    finally:
        tx.rollback(start)
    return Resolve(_ANSWER, {"asker": asker.id, "words": words}) if would_answer else None


@job(_ANSWER)
def take_up_a_question(tx: Transaction, data: Mapping[str, Any]) -> None:
    """Leave it for `answer_by_rule`, which has the registry."""
    asker, listener = tx.world.get(data["asker"]), tx.world.get(tx.input.actor)
    if not (asker and listener and asker.room is listener.room):
        raise Refusal("Whoever asked has gone.")
    tx.scratch[_ANSWER] = Deed("ask", asker, listener, words=data["words"])


def _is_for_the_rules(tx: Transaction, asker: WorldObject, listener: WorldObject, words: str) -> bool:
    """Any other line waits for the listener's turn, in which a model may do better."""
    if not Thinker(listener).uses_model or parse(tx.input.line).verb == "ask":
        return True
    return bool(Question(words, listener.name, asker.name).topic)


@reaction(order=47)
def answer_by_rule(tx: Transaction, registry: Registry) -> None:
    """Mark an answered question, so that neither the model nor `talks to it` answers it again."""
    if _ANSWER in tx.scratch:
        _answer(Runner.of(tx, registry), tx.scratch[_ANSWER])
    if tx.input.kind != LINE or not tx.world.having("rules") or "ask" not in book_of(tx.world).by_kind:
        return
    for event in [event for event in tx.events if event.kind == "say" and event.actor == tx.input.actor]:
        asker, listener = tx.world.get(event.actor), tx.world.get(event.target)
        if not (asker and listener and _is_for_the_rules(tx, asker, listener, event.words)):
            continue
        if _answer(Runner.of(tx, registry), Deed("ask", asker, listener, words=event.words)):
            Runner.of(tx, registry).replied_to.add(event.number)
            for index, (memory, owners) in enumerate(tx.memories):
                if memory.id == event.number and listener.id in owners:
                    tx.memories[index] = Remembered(memory._replace(act=Act(ANSWERED)), owners)
