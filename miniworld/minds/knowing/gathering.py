"""Gathers all that a character may draw on for one question, and measures each fact by its words."""

import math
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from itertools import islice

from miniworld.language.asked_for import terms
from miniworld.minds.aids import aid_on
from miniworld.minds.knowing import facts
from miniworld.minds.knowing.asking import Asked
from miniworld.minds.knowing.facts import Known, Source
from miniworld.minds.recall.lore import known_lore
from miniworld.storage.index.records import Hit
from miniworld.world.components.memory import Memories
from miniworld.world.components.vector_store import VectorStore
from miniworld.world.events import Memory
from miniworld.world.objects import WorldObject

#: So many of the latest memories are all looked through. Older ones must be found by a search.
_LATEST = 60

Search = Callable[[WorldObject, str], Awaitable[list[Hit]]]


async def all_known(asked: Asked, query: str, search: Search) -> list[Known]:
    agent, tells = asked.agent, asked.discretion.would_tell
    recent = Memories(agent).recent
    memories = list(islice(reversed(recent), _LATEST))
    if len(recent) > _LATEST and (asked.is_candid or aid_on(agent.world, "recall")):
        memories += [hit.entry for hit in await search(agent, query) if isinstance(hit.entry, Memory)]
    learnt = [*facts.believed(agent, asked.question.asker), *facts.noted(agent, VectorStore(agent).passages)]
    speakers = facts.typed_speakers(memories)
    for memory in memories:
        learnt += () if asked.would_betray(memory) else facts.remembered(agent, memory, speakers)
    known = [
        *_sayable(asked),
        *facts.about_self(agent, asked.goals),
        *facts.in_sight(agent),
        *facts.rooms_known(agent, query),
    ]
    known = [fact for fact in known if fact.source is not Source.FEELING or not tells(fact.text)]
    known += [fact for fact in learnt if not tells(fact.text)]
    for lore in known_lore(agent, query):
        known += [Known(line, Source.LORE) for line in facts.statements(lore.text, lore.name)]
    # Of two that read the same, the first is kept.
    return list({fact.text: fact for fact in reversed(known)}.values())[::-1]


def _sayable(asked: Asked) -> Iterator[Known]:
    """A cover story is told as the truth would be."""
    for secret, text in asked.discretion.sayable(asked.agent):
        title = secret.lore.name if secret.lore and secret in asked.discretion.open else ""
        yield from (Known(line, Source.SECRET) for line in facts.statements(text, title))


def shares_of_words(query: str, known: Sequence[Known]) -> dict[Known, float]:
    """Give how much of the query each fact has, from 0 to 1. A word that many have counts for less."""
    wanted = terms(query)
    shared = {fact: terms(fact.passage_for(query)) & wanted for fact in known}
    counts = Counter(stem for stems in shared.values() for stem in stems)
    worth = {stem: math.log(1 + (len(known) + 1) / (counts[stem] + 1)) for stem in wanted}
    whole = sum(worth.values()) or 1
    return {fact: sum(worth[stem] for stem in sorted(stems)) / whole for fact, stems in shared.items()}
