"""Turns a reading into wishes, by matching each of its roles to the world."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from miniworld.language.retelling import i_as
from miniworld.language.words import plain_words, stems
from miniworld.minds.understanding.phrases import noun_phrase
from miniworld.minds.understanding.referents import Referents, Suits, is_whole_name
from miniworld.minds.understanding.shapes import Doubt, Errand, Kind, Reading, Role, Understood
from miniworld.minds.understanding.verbs import own_verb, verb_meant
from miniworld.world.components.actor import Actor
from miniworld.world.components.item import Item
from miniworld.world.components.location import Location, spell_out
from miniworld.world.goods import held, total
from miniworld.world.objects import WorldObject
from miniworld.world.perception import visible_exits
from miniworld.world.text import fill
from miniworld.world.wishes import Named, Wish, WishKind

_SPEAKER = {"me", "us", "myself"}
_HERE = {"here", "ground", "floor"}
_WAYS = {"upstairs": "up", "downstairs": "down", "outside": "out", "inside": "in"}
_PARTICLES = {"up", "down", "on", "off", "out"}
_SEARCH = re.compile(r"(?i)where|who(?: has|.s got)\b")
_MOST_THINGS, _MOST_CANDIDATES = 6, 5


class _Unclear(Exception):
    def __init__(self, words: str, candidates: Sequence[WorldObject]) -> None:
        self.words, self.candidates = words, candidates


class _Missing(Exception):
    def __init__(self, words: str) -> None:
        self.words = words


class _Puzzling(_Missing):
    """What fits nothing is the deed, or the whole line, and not the name of a thing."""


async def ground(referents: Referents, reading: Reading, settled: Mapping[str, int]) -> Understood:
    """Give what a reading comes to. `settled` has the answers to earlier questions of "which one?"."""
    grounder, plain = _Grounder(referents, reading, settled), Understood(reading.kind, reading.tone)
    try:
        if reading.kind == Kind.WHEREABOUTS:
            return replace(plain, sighting=await grounder.whereabouts())
        if reading.kind not in (Kind.REQUEST, Kind.PROHIBITION):
            return plain
        if reading.errand == Errand.GO and not reading.first(Role.TO):
            return replace(plain, kind=Kind.REMARK)  # To go nowhere is a figure of speech.
        if reading.errand == Errand.UNFOLLOW:
            following = Wish(WishKind.FOLLOW, person=await grounder.leader())
            return replace(plain, kind=Kind.PROHIBITION, wishes=(following,))
        wishes = tuple(dict.fromkeys(await grounder.wishes()))
    except _Unclear as unclear:
        if reading.kind != Kind.REQUEST:
            return plain
        ids = tuple(obj.id for obj in unclear.candidates[:_MOST_CANDIDATES])
        return replace(plain, candidates=ids, doubt=Doubt(reading, unclear.words, tuple(settled.items())))
    except _Missing as missing:
        words = missing.words if reading.kind == Kind.REQUEST else ""
        return replace(plain, missing=words, is_puzzling=isinstance(missing, _Puzzling))
    return replace(plain, wishes=wishes, missing=", ".join(grounder.missing), sighting=grounder.sighting)


class _Grounder:
    def __init__(self, referents: Referents, reading: Reading, settled: Mapping[str, int]) -> None:
        self._near, self._reading, self._settled = referents, reading, settled
        self._hearer, self._speaker = referents.hearer, referents.speaker
        self._is_goal = self._hearer is self._speaker
        # In "the ball on the floor onto the bed", the floor is where the ball is.
        self._to = min(reading.all(Role.TO), key=lambda words: _is(words, _HERE), default="")
        #: Of several things that were asked for, the words for those that do not exist.
        self.missing: list[str] = []
        self.sighting: tuple[int, int] | None = None

    async def wishes(self) -> list[Wish]:
        match self._reading.errand:
            case Errand.FOLLOW:
                return [Wish(WishKind.FOLLOW, person=await self.leader())]
            case Errand.GO | Errand.WAIT:
                return [self._going(await self._destination(self._to or "here", lambda o: o.has(Location)))]
            case Errand.TELL:
                return [Wish(WishKind.TELL, person=await self._person(self._to), words=self._message())]
            case Errand.FIND_OUT:
                return [await self._finding_out()]
            case Errand.USE:
                return [await self._using(words) for words in self._reading.all(Role.THING) or [""]]
        return await self._moving()

    async def leader(self) -> Named:
        people = await self._near.find(self._to, self._near.people) if self._to else []
        if not people and self._is_goal:
            raise _Missing(self._to or self._near.line)
        return Named.of(people[0] if people else self._speaker)

    async def whereabouts(self) -> tuple[int, int] | None:
        near, place = self._near, await self._source()
        if place is None or not (words := self._reading.first(Role.THING)):
            return None
        thing = await self._one(words, [*near.things, *near.people], lambda obj: obj.has(Item))
        return (thing.id, place.id) if thing is not place else None

    # Roles

    async def _one(
        self,
        words: str,
        among: Sequence[WorldObject],
        suits: Suits = lambda obj: True,
        source: WorldObject | None = None,
    ) -> WorldObject:
        if settled := self._near.world.get(self._settled.get(words)):
            return settled
        found = await self._near.find(words, among, suits, source)
        if len(found) > 1 and not self._is_goal:
            raise _Unclear(words, found)
        if not found:
            raise _Missing(words)
        return found[0]

    async def _person(self, words: str) -> Named:
        if not words:
            raise _Puzzling(self._near.line)
        return Named.of(self._speaker if _is(words, _SPEAKER) else await self._one(words, self._near.people))

    async def _destination(self, words: str, suits: Suits) -> WorldObject:
        near, here = self._near, self._hearer.room
        if _is(words, _SPEAKER):
            return self._speaker
        if here and _is(words, _HERE):
            return here
        said = noun_phrase(words).name
        for name, way in visible_exits(self._hearer).items():
            if spell_out(name) == spell_out(_WAYS.get(said, said)):
                return near.world.objects[way["to"]]
        among = [*near.rooms, *near.things, *near.people]
        suited = list(filter(suits, among))
        try:
            return await self._one(words, among if said else suited, suits)
        except _Missing:
            # "The stove top" and "the lid of the chest" are parts of something that is named whole.
            onward = stems(words + re.split(r"[,.;!?]| from ", near.line.partition(words)[2])[0])
            wholes = [obj for obj in suited if stems(obj.name) and stems(obj.name) <= onward]
            if len(wholes) != 1:
                raise
            return wholes[0]

    async def _source(self) -> WorldObject | None:
        """Give where the thing is said to be, if that is clear. A request stands without it."""
        near, words = self._near, self._reading.first(Role.FROM)
        if not noun_phrase(words).name:
            return None
        if _is(words, _HERE):
            return self._hearer.room
        found = await near.find(words, [*near.rooms, *filter(_holds_things, near.things), *near.people])
        return found[0] if len(found) == 1 else None

    def _before(self, words: str) -> tuple[str, ...]:
        line = self._near.line
        return plain_words(line.partition(words)[0]) if words and words in line else ()

    def _message(self) -> str:
        words = " ".join(self._reading.all(Role.WORDS))
        if not words:
            raise _Puzzling(self._near.line)
        return i_as(self._speaker.name, words)

    # Errands

    def _going(self, place: WorldObject) -> Wish:
        if not place.has(Location):
            room = self._near.world.get(self._near.beliefs.room_of(place.id))
            if room is None or not room.has(Location):
                return Wish(WishKind.FIND_OUT, Named.of(place))
            place = room
        return Wish(WishKind.BE if self._is_goal else WishKind.WAIT, place=Named.of(place))

    async def _finding_out(self) -> Wish:
        near, words = self._near, self._reading.first(Role.THING)
        # Seeing the bell tells where it is, and not who rang it.
        is_a_search = words and _SEARCH.match(self._message())
        found = await near.find(words, [*near.things, *near.people]) if is_a_search else []
        asks_someone = self._to and not _is(self._to, _SPEAKER)
        person = await self._person(self._to) if asks_someone else None
        thing = Named.of(found[0]) if found else None
        return Wish(WishKind.FIND_OUT, thing, person=person, words=self._message())

    async def _using(self, words: str) -> Wish:
        near, said = self._near, " ".join(self._reading.all(Role.VERB))
        if words and said.lower() in _PARTICLES:
            # Of "pull the blind up", the tagger may mark only the "up".
            said = " ".join([*self._before(words)[-1:], said])
        about = words or self._reading.first(Role.TOOL) or self._to
        among = [*near.things, *near.rooms, *near.people] if noun_phrase(about).name else near.things
        settled = near.world.get(self._settled.get(about))
        objects = [settled] if settled else await near.find(about, among) if about else []
        if not about and (place := await self._source()):
            objects = [place]
        verbs = [await verb_meant(near, said, about, [obj]) for obj in objects[:_MOST_CANDIDATES]]
        able = [obj for obj, verb in zip(objects, verbs, strict=False) if verb and verb.holder is obj]
        if len(able) > 1 and not self._is_goal:
            raise _Unclear(about, able)
        verb = next(filter(None, verbs), None) if objects else await verb_meant(near, said, about, [])
        if verb is None:
            raise _Puzzling(f"{said} {about}".strip() or near.line)
        return Wish(WishKind.USE, Named.of(verb.holder) if verb.holder else None, verb=verb.word)

    async def _moving(self) -> list[Wish]:
        wanted = self._reading.all(Role.THING)[:_MOST_THINGS]
        if not wanted and self._reading.errand == Errand.BRING and len(self._before(self._to)) == 1:
            wanted, self._to = [self._to], ""  # In "fetch Tom", it is Tom who is to come.
        if not (wanted or self._near.named_in_line(list(filter(_is_portable, self._near.things)))):
            raise _Puzzling(self._near.line)
        source, wishes = await self._source(), []
        for words in wanted or ["it"]:
            try:
                wishes.append(await self._moving_one(words, source))
            except _Missing as missing:
                self.missing.append(missing.words)
        self.missing = list(dict.fromkeys(self.missing))
        return wishes

    async def _moving_one(self, words: str, source: WorldObject | None) -> Wish:
        near, errand, phrase = self._near, self._reading.errand, noun_phrase(words)
        among = (
            [*near.things, *near.people, *near.rooms] if phrase.name and errand != Errand.PUT else near.things
        )
        try:
            thing = await self._one(words, among, _is_portable, source)
        except _Missing:
            if not self._reading.first(Role.VERB):
                raise
            return await self._using(words)
        if not thing.has(Item):
            return self._seeking(thing, words)
        before = self._before(words)[-2:]
        if before and errand == Errand.BRING and not self._to and (verb := own_verb(thing, before[-1])):
            return Wish(WishKind.USE, Named.of(thing), verb=verb)  # As in "sign the book for me".
        target = await self._target()
        if source and source is not thing:
            self.sighting = thing.id, source.id
        amount = max(1, total(held(self._hearer, thing))) if phrase.is_all else phrase.amount
        # The tagger may leave out the "three of" in "three of those coins".
        if before[-1:] == ("of",):
            amount = max(amount, noun_phrase(" ".join([*before, words])).amount)
        amount = 1 if is_whole_name(words, thing) else amount
        wish = Wish(WishKind.HAVE, Named.of(thing), amount, source=Named.of(source) if source else None)
        if target is self._hearer:
            return wish
        if target.has(Actor) and not _holds_things(target):
            return replace(wish, kind=WishKind.BRING, person=Named.of(target))
        return replace(wish, kind=WishKind.PUT, place=Named.of(target))

    async def _target(self) -> WorldObject:
        errand = self._reading.errand
        if errand == Errand.BRING and {*self._before(self._reading.first(Role.THING))[-1:]} & _SPEAKER:
            return self._speaker  # "Give me the key to the cellar" sends nothing to the cellar.
        if self._to:
            is_for_someone = errand == Errand.BRING
            return await self._destination(self._to, _is_someone if is_for_someone else _holds_things)
        if errand == Errand.PUT:
            return self._hearer.room or self._hearer
        return self._speaker if errand == Errand.BRING else self._hearer

    def _seeking(self, sought: WorldObject, words: str) -> Wish:
        """Give what it is to find or fetch a person or a room, which cannot be carried."""
        if sought.has(Location):
            if self._reading.errand != Errand.TAKE:
                raise _Missing(words)
            return self._going(sought)
        if self._is_goal or self._reading.errand == Errand.TAKE:
            return Wish(WishKind.FIND_OUT, Named.of(sought))
        message = fill(self._near.world.text("text:cue.sent_for"), {"asker": self._speaker.name})
        return Wish(WishKind.TELL, person=Named.of(sought), words=message)


def _is(words: str, pronouns: set[str]) -> bool:
    return bool({*plain_words(words)[-1:]} & pronouns)


def _is_someone(obj: WorldObject) -> bool:
    return obj.has(Actor)


def _is_portable(obj: WorldObject) -> bool:
    return obj.has(Item) and not Item(obj).fixed


def _holds_things(obj: WorldObject) -> bool:
    return obj.has(Location) or bool(Item(obj).container)
