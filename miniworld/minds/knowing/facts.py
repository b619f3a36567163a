"""All that a character knows, as short statements in the third person that each make sense alone."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache, partial
from itertools import islice

from miniworld.commands.engine.appearance import description_of
from miniworld.commands.looking.scenes import label, scene
from miniworld.language import lexicon
from miniworld.language.asked_for import asks_for_a_view
from miniworld.language.meaning import understand
from miniworld.language.questions import Question, leans_on_the_last, stated_of
from miniworld.language.retelling import i_as, we_as, you_as
from miniworld.language.words import gist, has_ended, sentences
from miniworld.minds.mood import mood_facts
from miniworld.minds.words.wording import count_tokens, shorten
from miniworld.world.beliefs.recollection import beliefs_of
from miniworld.world.clock import FIRST_MOMENT, to_datetime
from miniworld.world.components.item import LIDLESS, Carrier, Item
from miniworld.world.components.location import Location
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import Thinker
from miniworld.world.components.vector_store import DERIVED, Passage
from miniworld.world.events import Memory
from miniworld.world.goals import Goal
from miniworld.world.goods import named, opening
from miniworld.world.graph import breadth_first
from miniworld.world.objects import WorldObject
from miniworld.world.regard import feeling_facts
from miniworld.world.text import fill, listing, one_line

_LONGEST = 70  # tokens
_MOST_CARRIED, _MOST_ROOMS, _MOST_WAYS = 12, 200, 2
# A line break inside a sentence, and not before an item of a list or a `Name: value` line.
_WRAPPED = re.compile(r"(?<![\n:])[ \t]*\n(?![ \t]*(?:\n|[-*+#] |\d+[.)] |[\w ]{1,24}:))[ \t]*")
_CALLED = re.compile(r"^(?:Hey|Hi|Hello|Thanks|Wow|Oh|Yeah|Yes),? ([A-Z][a-z]+)[,.!]|, ([A-Z][a-z]+)[.!?]")
_SAID_BY = re.compile(r'([^"“]{1,60}?) (?:says|said|asks|whispers)\b[^"“]*["“]')
# Beliefs say where these have left things and people, and do not go stale as the deeds do.
_MOVES = ("arrive", "leave")


class Source(Enum):
    SELF = auto()
    GOAL = auto()
    FEELING = auto()
    SEEN = auto()
    BELIEF = auto()
    HEARD = auto()
    NOTE = auto()
    LORE = auto()
    SECRET = auto()


@dataclass(frozen=True)
class Known:
    text: str
    source: Source
    #: The time and the event number at which it was learnt. None for what holds always.
    when: tuple[float, int] | None = None
    teller: str = ""
    #: Whose note it is.
    writer: str = ""

    def passage_for(self, question: str) -> str:
        """Say whose words they are, if the question names that person and the words do not.

        That would make all that someone has said a fact about them, so it must ask for their words or views.
        """
        teller = self.teller if self.source is not Source.HEARD or asks_for_a_view(question) else ""
        for name, link in ((teller, " says"), (self.writer, "'s note")):
            if name and name in question and name not in self.text:
                return f"{name}{link}: {self.text}"
        return self.text


def worded(agent: WorldObject, key: str, **values: object) -> str:
    return opening(fill(agent.world.text(f"text:known.{key}"), {"name": agent.name, **values}))


@lru_cache(maxsize=4096)
def statements(prose: str, title: str = "") -> tuple[str, ...]:
    """Split prose into sentences, each with the title and any sentence that it needs to make sense."""
    found: list[str] = []
    anchor = ""
    for sentence in sentences(_WRAPPED.sub(" ", prose)):
        sentence = shorten(one_line(sentence).lstrip("-*+#> "), _LONGEST)
        sentence += "" if has_ended(sentence) else "."
        if not gist(sentence):
            continue
        if anchor and leans_on_the_last(sentence):
            sentence = f"{anchor} {sentence}"
        else:
            anchor = sentence
        found.append(sentence if not title or gist(title) & gist(sentence) else f"{title}: {sentence}")
    return tuple(found)


def in_third_person(agent: WorldObject, profile: str) -> tuple[str, ...]:
    """Give the statements of a profile, whether it says `you`, `I` or `she` of the character."""
    name, prose = agent.name, _WRAPPED.sub(" ", profile)
    if re.search(r"\bYou\b", prose):
        return statements(
            re.sub(rf"\b({re.escape(name)} is) {re.escape(name)}, ", r"\1 ", you_as(name, prose))
        )
    longer = re.match(r"(?:[A-Z][\w.'’-]* )*[A-Z][\w-]*(?= [a-z])", prose)
    also = longer[0] if longer and longer[0] != name and gist(longer[0]) & gist(name) else ""
    lines = (i_as(name, line.replace(also, name) if also else line) for line in sentences(prose))
    named = (
        _as_named(name, line) if re.match(rf"(?:S?he|He|H(?:is|er)|{re.escape(name)})\b", line) else line
        for line in lines
    )
    return (*statements("\n\n".join(named)), *([worded(agent, "also-called", other=also)] if also else ()))


def _as_named(name: str, sentence: str) -> str:
    """Put the name for the pronouns of a sentence that is about its bearer."""
    sentence = re.sub(
        r"\b(?:[Hh]is|[Hh]er)\b(?= (?!(?:an?|the|to|and|for|in|at|with)\b)\w)",
        lambda _: f"{name}'s",
        sentence,
    )
    return re.sub(r"\b(?:[Ss]he|[Hh]e)\b(?!['’])", lambda _: name, sentence)


def described(obj: WorldObject, agent: WorldObject) -> Iterator[str]:
    # What has become of a thing elsewhere is not for them to know.
    looks = description_of(obj, agent) if obj.room is agent.room else obj.description
    for sentence in sentences(_WRAPPED.sub(" ", looks))[:6]:
        yield opening(stated_of(named(obj, 1), shorten(sentence, _LONGEST)))


def wanted(agent: WorldObject, goals: Iterable[Goal]) -> Iterator[Known]:
    for goal in goals:
        if aim := you_as(agent.name, i_as(agent.name, goal.text)):
            is_an_order = lexicon.is_base(goal.text.split()[0].lower())
            line = worded(agent, "goal", goal=aim[0].lower() + aim[1:]) if is_an_order else aim
            yield Known(shorten(line, _LONGEST), Source.GOAL)


def about_self(agent: WorldObject, goals: Iterable[Goal]) -> Iterator[Known]:
    thinker = Thinker(agent)
    lines = [worded(agent, "name"), *in_third_person(agent, thinker.profile)]
    lines += looks(agent) if thinker.stated_profile else ()
    yield from (Known(line, Source.SELF) for line in lines)
    yield from wanted(agent, goals)
    feelings = [line for other in agent.world.all_with(Thinker) for line in felt_for(agent, other)]
    yield from (Known(line, Source.FEELING) for line in (*mood_facts(agent), *feelings))


def looks(agent: WorldObject) -> list[str]:
    """A description speaks to an onlooker, so a sentence of it with `you` is left out."""
    lines = (line for line in described(agent, agent) if not re.search(r"(?i)\byour?\b", line))
    return [_as_named(agent.name, line) for line in lines]


def felt_for(agent: WorldObject, other: WorldObject) -> list[str]:
    """Under a person's name, `You distrust him` needs no name, but on its own it does."""
    return [
        line
        if other.name in line
        else re.sub(r"\b(?:him|her|them|[Hh]e|[Ss]he)\b", lambda _: other.name, line, count=1)
        for line in feeling_facts(agent, other)
    ]


def _now(agent: WorldObject) -> tuple[float, int]:
    return agent.world.clock, agent.world.next_event


def carried(agent: WorldObject) -> Known:
    held = listing(map(label, scene(agent)["inventory"][:_MOST_CARRIED]))
    return Known(
        worded(agent, "carries" if held else "carries-nothing", things=held), Source.SEEN, _now(agent)
    )


def whereabouts(agent: WorldObject) -> Known:
    return Known(worded(agent, "room", room=_in_a_sentence(scene(agent)["name"])), Source.SEEN, _now(agent))


def ways_on(agent: WorldObject) -> Known | None:
    ways = [way for way in scene(agent)["exits"] if way["to"] and not way.get("locked")][:_MOST_WAYS]
    lines = (worded(agent, "way-lies", place=way["to"], way=way["name"]) for way in ways)
    return Known(" ".join(lines), Source.SEEN, _now(agent)) if ways else None


def the_time(agent: WorldObject) -> Known:
    moment = to_datetime(agent.world.clock)
    return Known(worded(agent, "time", time=f"{moment:%H:%M}", day=f"{moment:%A}"), Source.SEEN, _now(agent))


def company(agent: WorldObject) -> Known:
    people = listing(other["name"] for other in scene(agent)["here"][:_MOST_CARRIED])
    return Known(worded(agent, "company", people=people or "nobody"), Source.SEEN, _now(agent))


def in_sight(agent: WorldObject) -> Iterator[Known]:
    world, seen, words = agent.world, scene(agent), partial(worded, agent)
    now, room = _now(agent), _in_a_sentence(seen["name"])
    yield carried(agent)
    lines, lasting = [], list(statements(seen["description"]))
    if seen["things"]:
        lines.append(words("things", room=room, things=listing(map(label, seen["things"][:_MOST_CARRIED]))))
    for entry in (*seen["inventory"], *seen["things"]):
        if "contents" in entry:
            inside = listing(map(label, entry["contents"][:_MOST_CARRIED])) or "nothing"
            lines.append(words("holds", thing=named(world.objects[entry["id"]], 1), things=inside))
    for way in seen["exits"]:
        keys = ("way", "way-lies", "way-to", *["way-locked"] * way.get("locked", False))
        lines += [words(key, place=_in_a_sentence(way["to"] or ""), way=way["name"]) for key in keys]
    for near in (*seen["inventory"], *(() if seen["dark"] else (*seen["things"], *seen["here"]))):
        thing = world.objects[near["id"]]
        lasting += described(thing, agent)
        if (lid := Item(thing).container) not in ("", LIDLESS):
            lines.append(words("lid", thing=named(thing, 1), state=lid))
    yield from (Known(line, Source.SEEN) for line in lasting)
    yield from (Known(line, Source.SEEN, now) for line in lines)


def believed(agent: WorldObject, asker: str) -> Iterator[Known]:
    """Give where things and people were last seen or said to be."""
    world, beliefs, words = agent.world, beliefs_of(agent), partial(worded, agent)
    for id, belief in beliefs.last_place.items():
        thing, place, teller = world.get(id), world.get(belief.value), world.get(belief.teller)
        if thing is None or place is None or thing is agent:
            continue
        # How many there are of a thing that is out of sight is not known.
        name, latest = named(thing, None if belief.in_sight else 1), beliefs.where(id)
        where = _in_a_sentence(named(place, 1)) if not place.has(Carrier) else place.name
        if latest and latest.value is None:
            line = words("gone", thing=name, place=where)
        elif thing.has(Thinker) and place is agent.room:
            if thing.name == asker:
                continue  # Nobody needs telling where they stand.
            line = words("here", thing=name)
        elif place.has(Carrier):
            line = words("has", thing=name, holder=place.name)
        else:
            line = words("in", thing=name, place=where)
        when = _now(agent) if belief.in_sight else (belief.at or FIRST_MOMENT, belief.number)
        yield Known(line, Source.BELIEF, when, teller.name if teller else "")


def rooms_known(agent: WorldObject, query: str) -> Iterator[Known]:
    """Give the way to each room that the query names, by the exits that were seen, and how it looked."""
    world, beliefs = agent.world, beliefs_of(agent)
    routes: dict[int, list[str]] = {agent.room.id: []} if agent.room else {}
    walk = breadth_first(list(routes), lambda id: beliefs.ways.get(id, {}).items())
    for id, _, _ in islice(walk, _MOST_ROOMS):
        for way, beyond in beliefs.ways.get(id, {}).items():
            routes.setdefault(beyond, [*routes[id], way])
        room = world.get(id)
        if room and routes[id] and gist(room.name) & gist(query):
            place = _in_a_sentence(room.name)
            if routes[id][1:]:
                yield Known(
                    worded(agent, "way-to", place=place, way=", then ".join(routes[id])), Source.BELIEF
                )
            if id in beliefs.visited and not Location(room).dark:
                yield from (Known(line, Source.SEEN) for line in statements(room.description, room.name))


def _in_a_sentence(name: str) -> str:
    return re.sub(r"^The ", "the ", name)


def noted(agent: WorldObject, passages: Iterable[Passage]) -> Iterator[Known]:
    """Dreams are left out, since they are no evidence of anything."""
    for passage in passages:
        if not passage.titled and passage.kind not in DERIVED:
            lines = statements(i_as(agent.name, passage.text), passage.title)
            yield from (Known(line, Source.NOTE, writer=agent.name) for line in lines)


def typed_speakers(memories: Iterable[Memory]) -> set[str]:
    """Name those who speak in memories that were typed or imported, and so say nothing of who listened."""
    return {
        found[1] for memory in memories if memory.source is None and (found := _SAID_BY.match(memory.text))
    }


def remembered(agent: WorldObject, memory: Memory, speakers: set[str]) -> Iterator[Known]:
    """What the character said or thought is left out: if it was true, its source is here too."""
    world, when = agent.world, (memory.at or FIRST_MOMENT, memory.id or 0)
    if memory.kind in ("said", "thought", "reason") or (memory.act and memory.act.verb in _MOVES):
        return
    if memory.kind == "did" and any(f'"{title}"' in memory.text for title in Memories(agent).notes):
        return  # The note itself says more than the writing of it.
    speaker, typed = world.get(memory.source), _SAID_BY.match(memory.text)
    if memory.kind not in ("heard", "confided", "") or not (typed or (memory.kind and speaker)):
        source = Source.SEEN if memory.kind else Source.NOTE
        yield from (Known(line, source, when) for line in statements(you_as(agent.name, memory.text)))
        return
    teller = speaker.name if speaker else typed[1] if typed else ""
    if speaker is not agent and teller != "You":
        # A line typed by hand does not show who else was there to be `you`.
        is_overheard = typed and not speaker and " you" not in typed[0]
        hearer = (world.get(memory.to) or agent).name
        if is_overheard:
            others = speakers - {teller}
            hearer = "" if len(others) != 1 else agent.name if "You" in others else others.pop()
        words = memory.words if hearer == agent.name else we_as(teller, memory.words)
        yield from (Known(line, Source.HEARD, when, teller) for line in _told(words, teller, hearer))


@lru_cache(maxsize=4096)
def _told(words: str, teller: str, hearer: str) -> tuple[str, ...]:
    """Give a speech's statements in runs that are short enough to read, with names for `I` and `you`."""
    called = _CALLED.search(words)
    hearer = hearer or (called[1] or called[2] if called else "someone")
    runs = [""]
    for point in understand(words, hearer).points:
        point = opening(re.sub(rf", {re.escape(hearer)}(?=[,.!]| -)", "", point))
        is_a_cry = point.endswith("!") and len(gist(point) - gist(hearer)) < 2 and len(point.split()) < 5
        if not (is_a_cry or Question(point, hearer, teller).is_asked):
            line = shorten(i_as(teller, you_as(hearer, point)), _LONGEST)
            runs += [""] * (count_tokens(runs[-1] + line) > _LONGEST)
            runs[-1] = f"{runs[-1]} {line}".strip()
    return tuple(filter(None, runs))
