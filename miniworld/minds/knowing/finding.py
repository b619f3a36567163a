"""Finds the fact that answers a question, among all that a character knows, or finds that there is none.

Words and embeddings draw up a short list, the ranker orders it, and the reader looks for the answer in the
first few. Without those two, a fact must share most of the question's words.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, takewhile
from typing import NamedTuple

from miniworld.language.asked_for import needs_of, terms
from miniworld.language.grammar import tagged
from miniworld.language.words import gist, sentences, words
from miniworld.minds.knowing import facts
from miniworld.minds.knowing.asking import Asked, is_of_fact
from miniworld.minds.knowing.checking import admits
from miniworld.minds.knowing.facts import Known, Source
from miniworld.minds.knowing.fitting import Fit, answers_as_a_whole, fit_of, worth_of
from miniworld.minds.knowing.gathering import Search, all_known, shares_of_words
from miniworld.minds.knowing.topics import asks_for_a_thing, nearest_topic
from miniworld.minds.understanding.service import Understanding
from miniworld.minds.words.meaning import Meanings
from miniworld.models.reader.client import Reader
from miniworld.world.beliefs.recollection import beliefs_of
from miniworld.world.components.thinker import Thinker

#: How many facts each step passes on to the next.
_EMBEDDED, _RANKED, _READ = 160, 8, 3
#: How far behind the best, by words and embeddings, a fact is still ranked.
_SHORT_LISTED = 0.5
#: In the ranker's log-odds: the least for a fact to be read, and how far behind the best it may be.
_BEARS, _WITHIN_REACH = -5.0, 6.0
#: The least for one to answer small talk, whatever its words.
_TO_THE_POINT = 6.0
#: On the scale of `worth_of`: an answer that needs no second opinion, and how much worse a newer one may be.
_BEYOND_DOUBT, _AS_GOOD = 24.0, 10.0
#: How like one of a topic's examples a question must be to be answered from it at once, or as a last resort.
_SAME_QUESTION, _LIKE_QUESTION = 0.88, 0.72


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
        needs = needs_of(asked.question.resolved)
        least = (
            _SAME_QUESTION
            if needs.things or needs.sense or asked.question.core.startswith("Where")
            else _LIKE_QUESTION
        )
        if topic.fact and topic.likeness >= least and not topic.is_last_resort:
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
        question = asked.question
        if not question.refers_back:
            return await self._look_for(asked, question.topic or question.resolved, "", wants_a_fact)
        if named := question.with_the_person(asked.before):
            return await self._look_for(asked, named, "", wants_a_fact)
        wanted = question.following(asked.before)
        found = await self._look_for(asked, wanted, " ".join(asked.before), wants_a_fact)
        needs = needs_of(wanted)
        # The `it` of `What does it smell of in here?` stands for nothing.
        may_stand_alone = (needs.things or needs.sense) and not {*words(wanted)} & {
            "he",
            "she",
            "him",
            "her",
            "his",
        }
        return (
            found
            if found.fact or not may_stand_alone
            else await self._look_for(asked, wanted, "", wants_a_fact)
        )

    async def _look_for(self, asked: Asked, wanted: str, context: str, wants_a_fact: bool) -> Finding:
        question = asked.question
        needs = needs_of(wanted)
        if not (wants_a_fact or terms(" ".join(filter(gist, chain(*needs)))) - asked.people):
            return Finding()
        ranked = await self._ranked(asked, wanted, context)
        if not self._can_read(asked):
            return _by_words(
                asked, wanted, [it for it in ranked if wants_a_fact or _is_her_own(it.fact, asked)]
            )
        near = tuple(fact for rank, fact in ranked[:_READ] if rank > _BEARS)
        fits: dict[_Ranked, Fit] = {}
        is_of_her = asked.agent.name in wanted
        for each in ranked:
            rank, fact = each
            has_the_things = bool(needs.things) and terms(" ".join(needs.things)) <= terms(fact.text)
            least = max([_BEARS * (1 + has_the_things), *(other - _WITHIN_REACH for other, _ in fits)])
            if rank > least and len(fits) < _READ:
                fit = await fit_of(wanted, fact.passage_for(wanted), self._meanings)
                if question.asks_what_the_hearer_has and needs.things and fit.is_possible(0):
                    fit = fit._replace(things=1)  # Her sons answer for her children.
                is_to_the_point = fit.suffices(rank) or (rank > _TO_THE_POINT and not question.is_polar)
                will_do = wants_a_fact or (is_to_the_point and (_is_her_own(fact, asked) or not is_of_her))
                fits |= {each: fit} if will_do and fit.is_possible(rank) else {}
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
        known = await all_known(asked, query, self._search)
        if topic := terms(context) - asked.people:
            known = [fact for fact in known if terms(fact.text) & topic]
        shares = shares_of_words(query, known)
        known = sorted(known, key=lambda fact: -shares[fact])[:_EMBEDDED]
        likeness = await self._meanings.likeness(query, [fact.text for fact in known])
        ranked = [_Ranked(like + shares[fact] / 2, fact) for like, fact in zip(likeness, known, strict=True)]
        ranked = sorted(ranked, key=lambda each: -each.rank)
        ranked = [each for each in ranked[:_RANKED] if each.rank >= ranked[0].rank - _SHORT_LISTED]
        passages = [fact.passage_for(query) for _, fact in ranked] if self._can_read(asked) else []
        if ranks := await self._reader.rank(query, passages):
            ranked = [_Ranked(rank, fact) for rank, (_, fact) in zip(ranks, ranked, strict=True)]
        return sorted(ranked, key=lambda each: -each.rank)

    async def _read(self, question: str, fits: dict[_Ranked, Fit]) -> Finding:
        """Take the fact with the best answer in it, or a newer one that says otherwise."""
        answers: list[_Answer] = []
        for (rank, fact), fit in fits.items():
            passage = fact.passage_for(question)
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
        wanted = terms(about) - asked.people
        # Of what she has just said that she does not know, there is no source to give.
        ranked = await self._ranked(asked, about) if wanted and not admits(about) else []
        if not ranked or ranked[0].rank < _BEARS or not terms(ranked[0].fact.text) & wanted:
            return Finding(is_sure=self._can_read(asked), is_of_fact=not admits(about))
        fact = ranked[0].fact
        how = {Source.SEEN: "saw", Source.BELIEF: "saw", Source.NOTE: "noted"}.get(fact.source, "always")
        what = max(sentences(fact.text), key=lambda part: len(terms(part) & wanted))
        first = tagged(what)[0]
        if first.part in ("determiner", "subject", "preposition") and first.word == first.host:
            what = what[0].lower() + what[1:]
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
    if question.core.startswith("Where") and not needs_of(question.resolved).sense:
        named = []  # Whoever is sought cannot be asked.
    return next((name for name in (*named, *tellers) if name not in (agent.name, question.asker)), "")


def _subject_of(asked: Asked, context: str) -> str:
    """The nouns and names of the last exchange, which a pronoun may stand for."""
    tokens = (token for token in tagged(context) if token.part in ("name", "open"))
    return " ".join(
        dict.fromkeys(token.word for token in tokens if gist(token.word) and terms(token.word) - asked.people)
    )


def _replaces(other: Known, best: Known, question: str) -> bool:
    """Tell whether it says something newer of the same matter, or something that has more authority."""
    names = terms(" ".join(needs_of(question).names))
    matter = terms(best.text) & terms(question)
    # `Where is Tom?` is about Tom, but two facts do not both say what his job is by having his name.
    is_the_same = terms(other.text) >= matter and (matter - names or terms(question) <= names)
    if not is_the_same or best.source is Source.SECRET:
        return False
    if (other.source, best.source) == (Source.SELF, Source.HEARD):
        return True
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
    # Only a fact with all of the question's words is surely the one, if a word or two follow to answer.
    backwards = takewhile(lambda word: not terms(word) & stems, reversed(words(best.text)))
    rest = " ".join(reversed(list(backwards)))
    is_sure = most == len(stems) > 1 and not asked.question.is_polar and 0 < len(gist(rest)) <= 2
    return Finding(best, rest if is_sure else "", near[:_READ], is_sure)
