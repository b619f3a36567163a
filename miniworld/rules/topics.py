"""Answers that an author has written for a subject: `When someone asks it about "the key"`."""

from miniworld.commands.engine.deeds import CATCH_ALL, Deed
from miniworld.commands.engine.inputs import LINE
from miniworld.commands.engine.parser import parse
from miniworld.commands.engine.registry import Registry, reaction
from miniworld.errors import Refusal
from miniworld.language.questions import Question
from miniworld.rules.book import book_of
from miniworld.rules.firing import Declined
from miniworld.rules.runner import Broken, Runner
from miniworld.rules.triggers import cues_of_deed
from miniworld.world.components.thinker import Thinker
from miniworld.world.events import ANSWERED, Act, Event, Remembered
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Transaction


def _names_a_subject(tx: Transaction, words: str, asker: WorldObject, listener: WorldObject) -> bool:
    return parse(tx.input.line).verb == "ask" or bool(Question(words, listener.name, asker.name).topic)


def _answer(runner: Runner, event: Event, asker: WorldObject, listener: WorldObject) -> bool:
    """Fire the first rule that fits and does not refuse, and tell whether there was one."""
    deed = Deed("ask", asker, listener, words=event.words)
    # A rule for `anything` goes last, wherever it stands in the file.
    rules = sorted(
        (rule for rule, _ in cues_of_deed(book_of(runner.world), deed)),
        key=lambda rule: CATCH_ALL in rule.trigger.slots.get("quotes", (CATCH_ALL,)),
    )
    if (
        rules
        and Thinker(listener).uses_model
        and not _names_a_subject(runner.tx, deed.words, asker, listener)
    ):
        return False
    for rule in rules:
        try:
            runner.fire(rule, deed)
        except Broken as failure:
            runner.complain(rule, deed, failure)
        except Refusal as refusal:
            if isinstance(refusal, Declined) and str(refusal):
                runner.tx.emit("rule", asker, actor_text=str(refusal))
                return True
        else:
            return True
    return False


@reaction(order=47)
def answer_by_rule(tx: Transaction, registry: Registry) -> None:
    """Mark the memory of an answered question, so that the model does not answer it again."""
    if tx.input.kind != LINE or not tx.world.having("rules") or "ask" not in book_of(tx.world).by_kind:
        return
    for event in [event for event in tx.events if event.kind == "say" and event.actor == tx.input.actor]:
        asker, listener = tx.world.get(event.actor), tx.world.get(event.target)
        if asker and listener and _answer(Runner.of(tx, registry), event, asker, listener):
            for index, (memory, owners) in enumerate(tx.memories):
                if memory.id == event.number and listener.id in owners:
                    tx.memories[index] = Remembered(memory._replace(act=Act(ANSWERED)), owners)
