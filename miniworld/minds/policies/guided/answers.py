"""Answering a question from what a character knows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from miniworld.language.meaning import understand
from miniworld.language.retelling import i_as, i_as_you, you_as
from miniworld.language.words import gist
from miniworld.minds.moment import Moment
from miniworld.minds.recall.relevance import would_betray
from miniworld.minds.words.wording import shorten
from miniworld.world.components.memory import Memories
from miniworld.world.components.vector_store import DERIVED
from miniworld.world.events import Memory
from miniworld.world.objects import WorldObject
from miniworld.world.text import fill, one_line

_LOOKS_BACK = 30
_MOST_EVIDENCE = 2
# A shared word is worth 1/n if n facts have it. A guess is worth less than a word which narrows the facts to
# as many as can be shown, and more than one which does not. A second guess stands one place further down.
_FIRST_GUESS, _SECOND_GUESS = 1 / (_MOST_EVIDENCE + 0.5), 1 / (_MOST_EVIDENCE + 1.5)


def _as_fact(agent: WorldObject, asker: WorldObject | None, memory: Memory) -> str:
    """A memory as a plain statement, since a small model would repeat someone else's "I" as its own."""
    if memory.kind not in ("said", "heard", "confided", "thought"):
        return you_as(agent.name, memory.text)
    words, speaker = understand(memory.words, agent.name).unaddressed, agent.world.get(memory.source)
    if speaker is None or speaker is agent:
        return words
    return i_as_you(words) if speaker is asker else i_as(speaker.name, words)


def evidence_for(moment: Moment) -> list[str]:
    """The few things that the agent knows which bear on a person's question, the likeliest last."""
    agent, asker, question = moment.agent, moment.asker, moment.question
    asked = understand(question)
    # The words that matter are told from those that do not by English rules.
    if not (moment.person_waits and question and (moment.in_english or asked.asks_for_a_fact)):
        return []
    memories = [
        memory
        for memory in islice(reversed(Memories(agent).recent), _LOOKS_BACK)
        if memory != moment.addressed
        and not memory.words.endswith("?")
        and memory.kind not in ("thought", "reason")
        and not would_betray(memory, moment)
    ]
    facts = [_as_fact(agent, asker, memory) for memory in memories]
    known = [item for item in moment.knowledge if item.name in ("recalled", "lore")]
    passing = [item.text for item in known]
    wanted = gist(question) - gist(agent.name)
    firsthand = [item.text for item in known if not (item.origin and item.origin.kind in DERIVED)]
    if any(gist(text) & wanted for text in (*facts, *firsthand)):
        passing = firsthand
    facts += [you_as(agent.name, text) for text in passing]
    commonness = Counter(stem for fact in facts for stem in gist(fact) & wanted)
    scores = [sum(1 / commonness[stem] for stem in gist(fact) & wanted) for fact in facts]
    if asked.is_about_the_hearer:
        # Asked about themselves, characters do better to improvise than to recite.
        if not asked.is_about_the_speaker:
            return []
    elif asked.asks_for_a_fact:
        # A question may share no word with its answer. What the asker last told it is the best guess then.
        told = [at for at, memory in enumerate(memories[:8]) if asker and memory.source == asker.id]
        for at in [at for at in told if memories[at].kind != "saw" and len(gist(facts[at])) > 1][:1]:
            scores[at] += _FIRST_GUESS
        if passing:
            scores[len(memories)] += _SECOND_GUESS
    best = sorted(range(len(facts)), key=lambda at: -scores[at])[:_MOST_EVIDENCE]
    kept = [at for at in best if scores[at] > 0 and scores[at] >= 0.6 * scores[best[0]]]
    return [shorten(one_line(facts[at]), moment.budget.line) for at in reversed(kept)]


def question_put(agent: WorldObject, asker: str, question: str, evidence: Sequence[str]) -> str:
    question = shorten(understand(question, agent.name).unaddressed, 120)
    values = {"asker": asker, "question": question[:1].upper() + question[1:], "facts": "\n".join(evidence)}
    return fill(agent.world.text("prompt:answer"), {"name": agent.name, **values})
