"""Finds the fact that answers a question, among all that a character knows, or finds that there is none.

Words and embeddings draw up a short list, the ranker orders it, and the reader looks for the answer in the
first few. Without those two, a fact must share most of the question's words.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from miniworld.language.asked_for import needs_of, terms
from miniworld.language.grammar import tagged
from miniworld.language.words import gist, sentences, words
from miniworld.minds.aids import aid_on
from miniworld.minds.knowing import facts
from miniworld.minds.knowing.asking import Asked, is_of_fact
from miniworld.minds.knowing.facts import Known, Source
from miniworld.minds.knowing.fitting import Fit, answers_as_a_whole, fit_of, worth_of
from miniworld.minds.knowing.topics import asks_for_a_thing, nearest_topic
from miniworld.minds.recall.lore import known_lore
from miniworld.minds.understanding.service import Understanding
from miniworld.minds.words.meaning import Meanings
from miniworld.models.reader.client import Reader
from miniworld.storage.index.records import Hit
from miniworld.world.beliefs.recollection import beliefs_of
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import Thinker
from miniworld.world.components.vector_store import VectorStore
from miniworld.world.events import Memory
from miniworld.world.objects import WorldObject

#: How many facts each step passes on to the next.
_LATEST, _EMBEDDED, _RANKED, _READ = 60, 160, 8, 3
#: How far behind the best, by words and embeddings, a fact is still ranked.
_SHORT_LISTED = 0.5
#: In the ranker's log-odds: the least for a fact to be read, and how far behind the best it may be.
_BEARS, _WITHIN_REACH = -5.0, 6.0
#: On the scale of `worth_of`: an answer that needs no second opinion, and how much worse a newer one may be.
_BEYOND_DOUBT, _AS_GOOD = 24.0, 10.0
#: How like one of a topic's examples a question must be to be answered from it at once, or as a last resort.
_SAME_QUESTION, _LIKE_QUESTION = 0.88, 0.72


Search = Callable[[WorldObject, str], Awaitable[list[Hit]]]


class Finding(NamedTuple):
    #: None if the character does not know.
    fact: Known | None = None
    #: The words of the fact that answer, where the reader picked some.
    answer: str = ""
    #: The facts that bear most on the question, the best first.
    near: tuple[Known, ...] = ()
    #: False if only words were compared, which often miss a fact that is there.
    is_sure: bool = True
    #: False for an opinion or small talk, which needs no fact.
    is_of_fact: bool = True

    @property
    def is_unknown(self) -> bool:
        """Whether the only true answer is that the character does not know."""
        return self.fact is None and self.is_sure and self.is_of_fact


class _Ranked(NamedTuple):
    rank: float
    fact: Known


class _Answer(NamedTuple):
    worth: float
    fact: Known
    words: str


class Finder:
    def __init__(
        self, reader: Reader, meanings: Meanings, understanding: Understanding, search: Search, *, waits: bool
    ) -> None:
        self._reader, self._meanings, self._search = reader, meanings, search
        self._understanding = understanding
        # Where time stands still between inputs, an answer must not depend on how long a download took.
        self._waits = waits

    async def expect_questions(self) -> None:
        """Begin to load the reader, in a live world."""
        if not self._waits:
            await self._reader.prepare(wait=False)

    async def find(self, asked: Asked) -> Finding:
        if _is_english(asked):
            await self._reader.prepare(wait=self._waits)
        if asked.question.source_of is not None:
            return await self._find_source(asked, asked.question.source_of)
        topic = await nearest_topic(asked, self._meanings)
        if topic.fact and topic.likeness >= _SAME_QUESTION and not topic.is_last_resort:
            return Finding(topic.fact, near=(topic.fact,))
        reading = await self._understanding.read(asked.question.line)
        of_pockets = await asks_for_a_thing(asked, self._meanings)
        wants_a_fact = of_pockets or is_of_fact(asked, reading)
        found = (await self._find_fact(asked, wants_a_fact))._replace(is_of_fact=wants_a_fact)
        if of_pockets and not found.fact:
            return found._replace(fact=facts.carried(asked.agent))
        if found.fact or topic.likeness < _LIKE_QUESTION:
            return found
        return found._replace(fact=topic.fact, is_of_fact=topic.fact is not None, is_sure=True)

    def _can_read(self, asked: Asked) -> bool:
        return self._reader.is_ready and _is_english(asked)

    async def _find_fact(self, asked: Asked, wants_a_fact: bool) -> Finding:
        """Small talk is answered by a fact only if that is the character's own, and plainly to the point."""
        question, context = asked.question, ""
        wanted = question.topic or question.resolved
        if question.refers_back:
            wanted, context = question.following(asked.before), " ".join(asked.before)
        needs = needs_of(wanted)
        if not (wants_a_fact or needs.things or needs.sense):
            return Finding()
        ranked = await self._ranked(asked, wanted, context)
        if not self._can_read(asked):
            return _by_words(
                asked, wanted, [it for it in ranked if wants_a_fact or _is_her_own(it.fact, asked)]
            )
        near = tuple(fact for rank, fact in ranked[:_READ] if rank > _BEARS)
        fits: dict[_Ranked, Fit] = {}
        for each in ranked:
            least = max([_BEARS, *(rank - _WITHIN_REACH for rank, _ in fits)])
            if each.rank > least and len(fits) < _READ:
                fit = await fit_of(wanted, _passage(each.fact, wanted), self._meanings)
                is_her_own = _is_her_own(each.fact, asked) and fit.suffices(each.rank)
                fits |= {each: fit} if fit.is_possible and (wants_a_fact or is_her_own) else {}
        if question.topic or question.is_polar:
            found = _take_whole(
                asked, wanted, [fact for (rank, fact), fit in fits.items() if fit.suffices(rank)]
            )
        else:
            found = await self._read(wanted, fits)
        return found._replace(near=near)

    async def _ranked(self, asked: Asked, wanted: str, context: str = "") -> list[_Ranked]:
        """Give the facts that bear most on it, the best first. With `context`, each must bear on that too."""
        query = f"{_subject_of(asked, context)} {wanted}".strip()
        known = await self._all_known(asked, query)
        if topic := terms(context) - asked.people:
            known = [fact for fact in known if terms(fact.text) & topic]
        shares = _shares_of_words(query, known)
        known = sorted(known, key=lambda fact: -shares[fact])[:_EMBEDDED]
        likeness = await self._meanings.likeness(query, [fact.text for fact in known])
        ranked = [_Ranked(like + shares[fact] / 2, fact) for like, fact in zip(likeness, known, strict=True)]
        ranked = sorted(ranked, key=lambda each: -each.rank)
        ranked = [each for each in ranked[:_RANKED] if each.rank >= ranked[0].rank - _SHORT_LISTED]
        passages = [_passage(fact, query) for _, fact in ranked] if self._can_read(asked) else []
        if ranks := await self._reader.rank(query, passages):
            ranked = [_Ranked(rank, fact) for rank, (_, fact) in zip(ranks, ranked, strict=True)]
        return sorted(ranked, key=lambda each: -each.rank)

    async def _all_known(self, asked: Asked, query: str) -> list[Known]:
        agent, discretion = asked.agent, asked.discretion
        recent = Memories(agent).recent
        memories = list(islice(reversed(recent), _LATEST))
        if len(recent) > _LATEST and (asked.is_candid or aid_on(agent.world, "recall")):
            memories += [
                hit.entry for hit in await self._search(agent, query) if isinstance(hit.entry, Memory)
            ]
        learnt = [
            *facts.believed(agent, asked.question.asker),
            *facts.noted(agent, VectorStore(agent).passages),
        ]
        for memory in memories:
            learnt += () if asked.would_betray(memory) else facts.remembered(agent, memory)
        known = [*_sayable(asked), *facts.about_self(agent), *facts.in_sight(agent)]
        known = [it for it in known if it.source is not Source.FEELING or not discretion.would_tell(it.text)]
        known += [fact for fact in learnt if not discretion.would_tell(fact.text)]
        for lore in known_lore(agent, query):
            known += [Known(line, Source.LORE) for line in facts.statements(lore.text, lore.name)]
        return list({fact.text: fact for fact in reversed(known)}.values())[::-1]

    async def _read(self, question: str, fits: dict[_Ranked, Fit]) -> Finding:
        """Take the fact with the best answer in it, or a newer one that says otherwise."""
        answers: list[_Answer] = []
        for (rank, fact), fit in fits.items():
            passage = _passage(fact, question)
            if (
                answers
                and answers[0].worth > _BEYOND_DOUBT
                and not _replaces(fact, answers[0].fact, question)
            ):
                continue
            for span in await self._reader.read(question, [passage]):
                if (worth := worth_of(span, question, passage, fit, rank)) is not None:
                    answers = sorted(
                        [*answers, _Answer(worth, _around(fact, span.text), span.text)],
                        key=lambda each: -each.worth,
                    )
        if not answers:
            whole = (
                it.fact
                for it, fit in fits.items()
                if answers_as_a_whole(question, it.fact.text, fit, it.rank)
            )
            return Finding(next(whole, None))
        best = answers[0]
        for other in answers[1:]:
            if other.worth > answers[0].worth - _AS_GOOD and _replaces(other.fact, best.fact, question):
                best = other
        return Finding(best.fact, best.words)

    async def _find_source(self, asked: Asked, about: str) -> Finding:
        """Answer `Who told you that?`"""
        about = about if gist(about) else " ".join(asked.before)
        ranked = await self._ranked(asked, about) if gist(about) else []
        if not ranked or ranked[0].rank < _BEARS or not gist(ranked[0].fact.text) & gist(about):
            return Finding(is_sure=self._can_read(asked))
        fact = ranked[0].fact
        how = {Source.SEEN: "saw", Source.BELIEF: "saw", Source.NOTE: "noted"}.get(fact.source, "always")
        what = sentences(fact.text)[-1]
        is_a_name = "name" in (tagged(what)[0].part, tagged(what)[0].after.part) or what.startswith(
            fact.teller or "\0"
        )
        what = what if is_a_name else what[0].lower() + what[1:]
        text = facts.worded(asked.agent, "told" if fact.teller else how, teller=fact.teller, fact=what)
        told = replace(fact, text=text)
        return Finding(told, fact.teller, (told,))


def who_might_know(asked: Asked, found: Finding) -> str:
    """Name whoever the question is about, if the character knows them, or else who spoke of the matter."""
    agent, question = asked.agent, asked.question
    met = beliefs_of(agent).perceived
    people = [other.name for other in agent.world.all_with(Thinker) if other.id in met]
    tellers = [fact.teller for fact in found.near[:1] if fact.teller in people]
    named = [name for name in people if terms(name) and terms(name) <= terms(question.resolved)]
    return next((name for name in (*named, *tellers) if name not in (agent.name, question.asker)), "")


def _sayable(asked: Asked) -> Iterator[Known]:
    """A cover story is told as the truth would be."""
    for secret, text in asked.discretion.sayable(asked.agent):
        title = secret.lore.name if secret.lore and secret in asked.discretion.open else ""
        yield from (Known(line, Source.SECRET) for line in facts.statements(text, title))


def _subject_of(asked: Asked, context: str) -> str:
    """The nouns and names of the last exchange, which a pronoun may stand for."""
    tokens = (token for token in tagged(context) if token.part in ("name", "open"))
    return " ".join(
        dict.fromkeys(token.word for token in tokens if gist(token.word) and terms(token.word) - asked.people)
    )


def _shares_of_words(query: str, known: Sequence[Known]) -> dict[Known, float]:
    """How much of the query each fact has, from 0 to 1. A word counts for less the more facts have it."""
    wanted = terms(query)
    shared = {fact: terms(_passage(fact, query)) & wanted for fact in known}
    counts = Counter(stem for stems in shared.values() for stem in stems)
    worth = {stem: math.log(1 + (len(known) + 1) / (counts[stem] + 1)) for stem in wanted}
    whole = sum(worth.values()) or 1
    return {fact: sum(worth[stem] for stem in sorted(stems)) / whole for fact, stems in shared.items()}


def _passage(fact: Known, question: str) -> str:
    """Say whose words they are, if the question names that person and the words do not."""
    is_unnamed = fact.teller and fact.teller in question and fact.teller not in fact.text
    return f"{fact.teller} says: {fact.text}" if is_unnamed else fact.text


def _replaces(other: Known, best: Known, question: str) -> bool:
    """Tell whether it says something newer of the same matter. What the author guarded counts as newest."""
    if not terms(other.text) >= terms(best.text) & terms(question) or best.source is Source.SECRET:
        return False
    return other.source is Source.SECRET or bool(other.when and best.when and other.when > best.when)


def _is_her_own(fact: Known, asked: Asked) -> bool:
    is_her_deed = fact.source in (Source.SEEN, Source.NOTE) and fact.text.startswith(asked.agent.name)
    return is_her_deed or fact.source in (Source.SELF, Source.GOAL, Source.FEELING, Source.SECRET)


def _is_english(asked: Asked) -> bool:
    return bool(asked.agent.world.setting("language", "English").casefold() == "english")


def _around(fact: Known, answer: str) -> Known:
    """Keep only the sentence that has the answer. Given two, a small model says the first."""
    return replace(fact, text=next((part for part in sentences(fact.text) if answer in part), fact.text))


def _take_whole(asked: Asked, wanted: str, fitting: Sequence[Known]) -> Finding:
    """Choose among facts that have all that is asked about, where the answer is no few words of one."""
    if not fitting:
        return Finding()
    if asked.question.topic:
        # Where something is says the least about it.
        return Finding(min(fitting, key=lambda fact: fact.source is Source.BELIEF))
    best = fitting[0]
    for other in fitting[1:]:
        best = other if _replaces(other, best, wanted) else best
    return Finding(best)


def _by_words(asked: Asked, wanted: str, ranked: Sequence[_Ranked]) -> Finding:
    """Manage without the reader: take the newest of the facts that have the most of the question's words."""
    stems = terms(wanted) - asked.people
    shared = {fact: len(terms(fact.text) & stems) for _, fact in ranked}
    most = max(shared.values(), default=0)
    near = tuple(fact for fact, count in shared.items() if count and count == most)
    if not near or 2 * most < len(stems):
        return Finding(near=near[:_READ], is_sure=False)
    dated = [fact for fact in near if fact.when and near[0].when]
    best = max(dated, key=lambda fact: fact.when or (0, 0), default=near[0])
    # Only a fact with all of the question's words is surely the one, and its other words are then the answer.
    is_sure = most == len(stems) > 1 and not asked.question.is_polar
    rest = " ".join(word for word in words(best.text) if terms(word) - stems - asked.people)
    return Finding(best, rest if is_sure and len(sentences(best.text)) == 1 else "", near[:_READ], is_sure)
