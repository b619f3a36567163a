"""Answering a question from what a character knows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from miniworld.minds.moment import Moment
from miniworld.minds.recall.excerpts import is_retold
from miniworld.minds.words.novelty import gist
from miniworld.minds.words.wording import i_as, i_as_you, quoted_words, shorten, you_as
from miniworld.world.components.memory import Memories
from miniworld.world.events import Memory
from miniworld.world.objects import WorldObject
from miniworld.world.text import fill, one_line

_LOOKS_BACK = 30
_MOST_EVIDENCE = 2
_ASKS_FOR_FACT = re.compile(
    r"\b(?:who|whose|whom|what|when|where|why|which|how|remember|remind|recall)\b", re.IGNORECASE
)
# Asked about themselves, characters do better to improvise than to recite.
_ASKS_ABOUT_THEM = re.compile(
    r"\b(?:how are you|who are you|your(?:self)?|(?:do|would) you (?:think|like|want|feel|do)|are you)\b",
    re.I,
)
_REFERS_BACK = re.compile(r"\b(?:that|this|it|those|these|they|them|he|him|she|her|there|so|mean)\b", re.I)


def refers_back(question: str) -> bool:
    """Whether it makes sense only beside what was just said, as "Why is that?" does."""
    return bool(_REFERS_BACK.search(question)) or len(question.split()) < 4


def _as_fact(agent: WorldObject, asker: WorldObject | None, memory: Memory) -> str:
    """A memory as a plain statement, since a small model would repeat someone else's "I" as its own."""
    if memory.kind not in ("said", "heard", "confided", "thought"):
        return you_as(agent.name, memory.text)
    words, speaker = quoted_words(memory.text), agent.world.get(memory.source)
    words = re.sub(rf"^{re.escape(agent.name)}, ", "", words)
    if speaker is None or speaker is agent:
        return words
    return i_as_you(words) if speaker is asker else i_as(speaker.name, words)


def evidence_for(moment: Moment) -> list[str]:
    """The few things that the agent knows which bear on a person's question, the likeliest last."""
    agent, asker, question = moment.agent, moment.asker, moment.question
    # The words that matter are told from those that do not by English rules.
    if not (moment.person_waits and question and (moment.in_english or _ASKS_FOR_FACT.search(question))):
        return []
    # What it whispered, thought or was told in confidence is not for the room to hear.
    private = moment.addressed is not None and moment.addressed.kind == "confided"
    memories = [
        memory
        for memory in islice(reversed(Memories(agent).recent), _LOOKS_BACK)
        if memory != moment.addressed
        and not quoted_words(memory.text).endswith("?")
        and (
            memory.kind in ("heard", "said", "did", "saw", "")
            or (memory.kind == "confided" and asker and memory.source == asker.id and private)
        )
    ]
    facts = [_as_fact(agent, asker, memory) for memory in memories]
    passing = [item.text for item in moment.knowledge if item.name in ("recalled", "lore")]
    wanted = gist(question) - gist(agent.name)
    firsthand = [text for text in passing if not is_retold(text)]
    if any(gist(text) & wanted for text in (*facts, *firsthand)):
        passing = firsthand
    facts += [you_as(agent.name, text) for text in passing]
    commonness = Counter(stem for fact in facts for stem in gist(fact) & wanted)
    scores = [sum(1 / commonness[stem] for stem in gist(fact) & wanted) for fact in facts]
    if _ASKS_ABOUT_THEM.search(question):
        if not re.search(r"\b(?:I|my|me)\b", question):
            return []
    elif _ASKS_FOR_FACT.search(question):
        # A question may share no word with its answer. What the asker last told it is the best guess then.
        told = [at for at, memory in enumerate(memories[:8]) if asker and memory.source == asker.id]
        for at in [at for at in told if memories[at].kind != "saw" and len(gist(facts[at])) > 1][:1]:
            scores[at] += 0.45
        if passing:
            scores[len(memories)] += 0.3
    best = sorted(range(len(facts)), key=lambda at: -scores[at])[:_MOST_EVIDENCE]
    kept = [at for at in best if scores[at] > 0 and scores[at] >= 0.6 * scores[best[0]]]
    return [shorten(one_line(facts[at]), moment.budget.line) for at in reversed(kept)]


def question_put(agent: WorldObject, asker: str, question: str, evidence: Sequence[str]) -> str:
    question = re.sub(rf"^{re.escape(agent.name)}[,:] *|, {re.escape(agent.name)}(?=\?)", "", question)
    question = shorten(question, 120)
    values = {"asker": asker, "question": question[:1].upper() + question[1:], "facts": "\n".join(evidence)}
    return fill(agent.world.text("prompt:answer"), {"name": agent.name, **values})
