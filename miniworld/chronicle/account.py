"""Makes an account: keeps what the reader may know, finds the stories in that, and tells the best."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from miniworld.chronicle.log.annals import Annals
from miniworld.chronicle.log.records import NOBODY, Reader, Record, Ref
from miniworld.chronicle.ranking import ranked
from miniworld.chronicle.shapes import Account, Regard, Story
from miniworld.chronicle.stories.bonds import bond_stories
from miniworld.chronicle.stories.goals import goal_stories
from miniworld.chronicle.stories.journeys import journey_stories
from miniworld.chronicle.stories.lead import Lead
from miniworld.chronicle.stories.promises import promise_stories
from miniworld.chronicle.stories.rumours import rumour_stories
from miniworld.chronicle.stories.scenes import scene_stories
from miniworld.chronicle.teller import Teller, brief
from miniworld.errors import UserError
from miniworld.world.clock import timestamp, to_datetime
from miniworld.world.components.location import Location
from miniworld.world.components.society import Society
from miniworld.world.fields import CHARACTER
from miniworld.world.regard import regard
from miniworld.world.world import World

AWAY, ALL, TODAY, YESTERDAY = "away", "all", "today", "yesterday"
USUAL_STORIES, STORIES_WHILE_AWAY = 8, 3
_DAY = 86_400
_MOST_RUMOURS, _MOST_DRAWN = 3, 30


@dataclass(frozen=True)
class Desk:
    """What an account needs of the world, copied so that it can be written in a thread."""

    reader: Reader
    text: Callable[[str], str]
    cast: Mapping[int, Ref]
    clock: float
    #: A spectator of a world with `spoilers: off` is told nothing of the past.
    is_barred: bool = False

    @classmethod
    def of(cls, world: World, character: int | None, *, wizard: bool = False, prying: bool = False) -> Desk:
        hidden = frozenset(room.id for room in world.all_with(Location) if Location(room).private)
        own = {key: text for key, text in world.root.fields.items() if key.startswith("text:")}
        defaults = world.default_texts
        return cls(
            Reader(character, wizard, wizard and prying, hidden),
            lambda key: own.get(key, defaults.get(key, "")),
            {obj.id: Ref(obj.id, obj.name, CHARACTER, obj.id) for obj in world.all_with(Society)},
            world.clock,
            character is None and not wizard and not world.setting("spoilers", True),
        )


def _day_of(at: float) -> str:
    return to_datetime(at).date().isoformat()


def read_span(words: str) -> str:
    """Give a span as `write_account` takes it. Empty is the latest day on which something happened."""
    span = words.strip().casefold()
    try:
        return span if span in ("", AWAY, ALL, TODAY, YESTERDAY) else date.fromisoformat(span).isoformat()
    except ValueError:
        raise UserError(
            f"`{brief(words, 40)}` is no day. Give one such as 2026-06-05, or today, yesterday, away or all."
        ) from None


def subject_named(world: World, name: str) -> int | None:
    found = world.named(name) or world.named(f"The {name}") or world.named(re.sub(r"(?i)^the ", "", name))
    return found[0].id if found else None


def _leads(records: Sequence[Record], desk: Desk) -> Iterator[Lead]:
    yield from goal_stories(records, desk.text("text:want.lost-interest"))
    yield from promise_stories(records)
    yield from bond_stories(records)
    yield from journey_stories(records)
    yield from rumour_stories(records, desk.cast)
    yield from scene_stories(records, desk.reader.character)


def write_account(
    annals: Annals, desk: Desk, span: str = "", about: int | None = None, most: int = 0
) -> Account:
    """Tell the stories of a span, or those of them that concern one object. `regards_of` adds the rest."""
    you = desk.reader.character
    if span == AWAY and you is None:
        raise UserError("Only a character can have been away.")
    records = annals.since_last_line_of(you) if span == AWAY and you is not None else annals.records()
    return account_of([] if desk.is_barred else records, desk, span, about, most)


def account_of(
    records: Sequence[Record], desk: Desk, span: str = "", about: int | None = None, most: int = 0
) -> Account:
    you, teller = desk.reader.character, Teller(desk.text, desk.reader.character, desk.cast)
    known = desk.reader.known(records)
    days = {_day_of(number * _DAY): number for number in sorted({record.at // _DAY for record in known})}
    relative = {"": _day_of(known[-1].at if known else desk.clock), TODAY: _day_of(desk.clock)}
    span = (relative | {YESTERDAY: _day_of(desk.clock - _DAY)}).get(span, span)
    if span in (AWAY, ALL):
        title = teller.words(f"heading.{span}")
    else:
        day = date.fromisoformat(span)
        title = f"{day:%A} {day.day} {day:%B} {day.year}"
        known = [record for record in known if record.at // _DAY == days.get(span)]
    leads = [lead for lead in _leads(known, desk) if about is None or _concerns(lead, about)]
    best = list(ranked(leads, you))
    told = best[: most or (STORIES_WHILE_AWAY if span == AWAY else USUAL_STORIES)]
    remark = "barred" if desk.is_barred else "quiet" if known else "unknown"
    return {
        "title": title,
        "span": span,
        "days": list(days),
        "stories": [_story(lead, teller) for lead in told],
        "untold": len(best) - len(told),
        "regards": [],
        "rumours": [
            lead.draw() for lead in [lead for lead in best if lead.draw][:_MOST_RUMOURS] if lead.draw
        ],
        "remark": "" if told else teller.words(f"remark.{remark}"),
    }


def _concerns(lead: Lead, id: int) -> bool:
    refs = (
        ref for each in lead.records for ref in (each.actor, each.target, each.thing, each.other, each.room)
    )
    return any(id in (ref.id, ref.original) for ref in refs if ref is not NOBODY)


def _story(lead: Lead, teller: Teller) -> Story:
    title, *sentences = lead.tell(teller)
    times = [record.at for record in lead.records]
    return {
        "kind": lead.kind,
        "title": title,
        "sentences": sentences,
        "start": timestamp(min(times)),
        "end": timestamp(max(times)),
    }


def regards_of(world: World, reader: Reader, account: Account) -> list[Regard]:
    """List who likes whom now. Feelings are private, so all but a wizard get only their own."""
    sentences = (each for story in account["stories"] for each in (story["title"], *story["sentences"]))
    named = Counter(part.get("id") for sentence in sentences for part in sentence["parts"])
    everyone = sorted(world.all_with(Society), key=lambda obj: (obj.id != reader.character, -named[obj.id]))
    drawn = sorted(everyone[:_MOST_DRAWN], key=lambda obj: obj.name.casefold())
    return [
        {
            "who": {"id": who.id, "name": brief(who.name)},
            "whom": {"id": whom.id, "name": brief(whom.name)},
            "regard": felt,
        }
        for who in drawn
        if reader.wizard or who.id == reader.character
        for whom in drawn
        if who is not whom and (felt := regard(who, whom))
    ]
