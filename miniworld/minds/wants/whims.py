"""The wants that nobody wrote down: what a character's profile, feelings and recent past suggest."""

from collections.abc import Iterator
from itertools import islice

from miniworld.language.words import gist, sentences
from miniworld.minds.wants.duties import looking_for
from miniworld.minds.wants.want import Prospect, Want
from miniworld.minds.words.meaning import Meanings
from miniworld.rules.wiring.needs import first_wording, verbs_of
from miniworld.world.components.item import CLOSED, Item
from miniworld.world.components.location import Location
from miniworld.world.components.memory import Memories
from miniworld.world.components.thinker import Thinker
from miniworld.world.facts import Aspect
from miniworld.world.goods import is_kind_of, named, opening, original_of
from miniworld.world.objects import WorldObject
from miniworld.world.regard import LIKED, merits, regard
from miniworld.world.routines import routines_of
from miniworld.world.wishes import Named, Wish, WishKind

#: How tempting each kind of whim is at its best. A duty begins at 1.
_RECLAIM, _TALKED_OF, _VERB, _GIFT, _VISIT, _EXPLORE, _HAUNT, _PEEK = 0.95, 0.5, 0.8, 0.3, 0.5, 0.4, 0.3, 0.15
#: A verb that has nothing to do with someone's profile keeps this share of its appeal.
_IDLE_CURIOSITY = 0.15
#: Cosines between a profile and a deed at which there is no connection, and a plain one.
_UNLIKE, _ALIKE = 0.15, 0.45
_RECENT, _JUST_NOW = 80, 12


async def whims(prospect: Prospect, meanings: Meanings) -> list[Want]:
    found = [*_reclaiming(prospect), *_talked_of(prospect), *_people(prospect), *_places(prospect)]
    # Whoever has been given work of their own does not try their hand at everybody else's.
    pastimes = [] if routines_of(prospect.agent) else list(_pastimes(prospect))
    profile = Thinker(prospect.agent).profile[:1000]
    likeness = await meanings.likeness(profile, [want.words for want in pastimes])
    for want, cosine in zip(pastimes, likeness, strict=True):
        shared = len(gist(want.words) & gist(profile)) / max(len(gist(want.words)), 1)
        affinity = min(max((cosine - _UNLIKE) / (_ALIKE - _UNLIKE), shared, _IDLE_CURIOSITY), 1.0)
        found.append(want._replace(weight=want.weight * affinity))
    return [want for want in found if want.weight > 0]


def _readiness(prospect: Prospect, obj: WorldObject) -> float:
    """How willing it is to go to where this is. At a restlessness of 0 no whim takes it out of the room."""
    return 1.0 if prospect.is_here(obj) else min(max(2.5 * Thinker(prospect.agent).restlessness, 0.0), 1.0)


def _want(prospect: Prospect, kind: str, words: str, wish: Wish, weight: float, **values: object) -> Want:
    return Want(words, wish, prospect.text(f"{kind}.motive", **values), prospect.text(kind, **values), weight)


def _pastimes(prospect: Prospect) -> Iterator[Want]:
    """Use a verb that it has not seen used lately. A thing is made only in order to be enjoyed."""
    acts = [memory.act for memory in islice(reversed(Memories(prospect.agent).recent), _RECENT) if memory.act]
    unfit = {(act.thing, act.phrase.partition(" ")[0]) for act in acts}
    for holder, verb, action in prospect.verbs:
        if any(effect.detail == "ending" for effect in action.effects) or any(prospect.made_by(action)):
            unfit.add((holder.id, verb))
    verbs = [(original_of(holder), verb) for holder, verb, _ in prospect.verbs]
    verbs += [(kind, verb) for kind in prospect.products for verb in verbs_of(kind)[:1]]
    for holder, verb in dict.fromkeys(verbs):
        if (holder.id, verb) not in unfit:
            words = opening(first_wording(holder, verb, prospect.called(holder)))
            wish = Wish(WishKind.USE, thing=Named.of(holder), verb=verb)
            yield _want(prospect, "pastime", words, wish, _VERB * _readiness(prospect, holder))


def _reclaiming(prospect: Prospect) -> Iterator[Want]:
    """Get back what is its own from whoever it last saw with it."""
    for thing in prospect.known:
        holder = prospect.world.get(prospect.beliefs.value((Aspect.PLACE, thing.id, None)))
        is_own = thing.has(Item) and Item(thing).belongs_to == prospect.agent.id
        if is_own and holder and holder.has(Thinker) and holder is not prospect.agent:
            names = {"thing": named(thing, 1), "person": holder.name}
            wish = Wish(WishKind.HAVE, thing=Named.of(thing))
            yield _want(prospect, "taken", prospect.text("reclaim", **names), wish, _RECLAIM, **names)


def _talked_of(prospect: Prospect) -> Iterator[Want]:
    """Go and see a thing that somebody has just mentioned."""
    recent = list(islice(reversed(Memories(prospect.agent).recent), _RECENT))
    looked_at = {memory.act.thing for memory in recent if memory.act and memory.kind == "did"}
    heard = [(memory.source, gist(memory.words)) for memory in recent[:_JUST_NOW] if memory.kind == "heard"]
    for thing in prospect.known:
        if thing.has(Item) and thing.id not in looked_at and prospect.is_placed(thing) and gist(thing.name):
            speaker = prospect.world.get(next((who for who, said in heard if gist(thing.name) <= said), None))
            if speaker:
                names = {"thing": named(thing, 1), "person": speaker.name}
                wish = Wish(WishKind.USE, thing=Named.of(thing), verb="examine")
                weight = _TALKED_OF * _readiness(prospect, thing)
                yield _want(prospect, "talked-of", prospect.text("see", **names), wish, weight, **names)


def _people(prospect: Prospect) -> Iterator[Want]:
    """Seek company, and bring something to a friend."""
    agent = prospect.agent
    people = [obj for obj in prospect.known if obj.has(Thinker) and prospect.is_placed(obj)]
    alone = not any(prospect.is_here(person) and Thinker(person).uses_model for person in people)
    # What has a verb of its own can be enjoyed: a pear or a cup of tea, and not a cog.
    treats = [kind for kind in prospect.products if verbs_of(kind) and not routines_of(agent)]
    for person in people:
        felt = regard(agent, person)
        if alone and felt >= 0 and (way := looking_for(prospect, person)):
            keenness = Thinker(agent).talkativeness * (1 + (felt >= LIKED)) * _readiness(prospect, person)
            yield _want(prospect, "lonely", *way, min(_VISIT * keenness, _RECLAIM))
        for kind in treats if felt >= LIKED else ():
            held = map(prospect.world.get, prospect.beliefs.contents(person.id))
            if not any(thing and is_kind_of(thing, kind) for thing in held):
                names = {"thing": prospect.called(kind), "person": person.name}
                wish = Wish(WishKind.BRING, thing=Named.of(kind), person=Named.of(person))
                weight = (
                    _GIFT * (2 if merits(agent, person) else 1) / len(treats) * _readiness(prospect, kind)
                )
                yield _want(prospect, "fond", prospect.text("bring", **names), wish, weight, **names)


def _places(prospect: Prospect) -> Iterator[Want]:
    """See a room that it has never been in or that its profile speaks of, or look into a box."""
    beliefs, lines = prospect.beliefs, [gist(line) for line in sentences(Thinker(prospect.agent).profile)]
    beyond = {
        room
        for origin, ways in beliefs.ways.items()
        for name, room in ways.items()
        if not beliefs.value((Aspect.EXIT_LOCKED, origin, name))
    }
    unseen = beyond - beliefs.visited.keys()
    for obj in prospect.known:
        readiness = _readiness(prospect, obj)
        if obj.has(Location) and not prospect.is_here(obj):
            wish = Wish(WishKind.BE, place=Named.of(obj))
            if obj.id in unseen and not Location(obj).private:
                words = prospect.text("explore", room=obj.name)
                yield _want(prospect, "unseen", words, wish, _EXPLORE * readiness, room=obj.name)
            elif gist(obj.name) and any(gist(obj.name) <= line for line in lines):
                words = prospect.text("be", room=obj.name)
                yield _want(prospect, "haunt", words, wish, _HAUNT * readiness, room=obj.name)
        elif beliefs.value((Aspect.STATE, obj.id, "container")) == CLOSED and prospect.is_here(obj):
            untried = obj.id not in beliefs.searched
            if untried and Item(obj).belongs_to in (None, prospect.agent.id):
                wish, thing = Wish(WishKind.USE, thing=Named.of(obj), verb="open"), named(obj, 1)
                yield _want(prospect, "shut", prospect.text("peek", thing=thing), wish, _PEEK, thing=thing)
