"""Chooses the stories to tell: the weightiest, but not two of the same events, nor many of a kind."""

from collections import Counter
from collections.abc import Iterable, Iterator

from miniworld.chronicle.log.records import Record
from miniworld.chronicle.stories.lead import Lead

_LEAST_WORTH = 2.0
#: What is left of a story's worth for each better one of its kind, and for each about its chief character.
_SAME_KIND, _SAME_PERSON = 0.72, 0.92
#: What the reader had a part in matters more to them.
_YOURS = 1.4
_MOST_LEADS = 300
_AKIN = {"feud": "friendship", "thwarted": "goal", "promise": "promise_kept", "tug": "journey"}


def ranked(leads: Iterable[Lead], you: int | None) -> Iterator[Lead]:
    """Yield the best first. Each choice lowers what resembles it."""

    def is_yours(lead: Lead) -> bool:
        return you is not None and any(you in (each.actor.id, each.target.id) for each in lead.records)

    weighed = [
        (lead.worth * (_YOURS if is_yours(lead) else 1), lead) for lead in leads if lead.worth >= _LEAST_WORTH
    ]
    waiting = sorted(weighed, key=lambda pair: -pair[0])[:_MOST_LEADS]
    kinds: Counter[str] = Counter()
    people: Counter[int] = Counter()
    told: set[Record] = set()

    def present_worth(pair: tuple[float, Lead]) -> float:
        worth, lead = pair
        return (
            worth
            * _SAME_KIND ** kinds[_AKIN.get(lead.kind, lead.kind)]
            * _SAME_PERSON ** people[lead.records[0].actor.id]
        )

    while waiting:
        _, lead = waiting.pop(max(range(len(waiting)), key=lambda index: present_worth(waiting[index])))
        events = [record for record in lead.records if record.text] or lead.records
        if 2 * sum(record in told for record in events) <= len(events) - (len(events) < 3):
            told.update(lead.records)
            kinds[_AKIN.get(lead.kind, lead.kind)] += 1
            people[lead.records[0].actor.id] += 1
            yield lead
