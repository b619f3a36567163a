"""Every action open to a character: those that commands declare, as rules amend them, and objects' verbs."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from miniworld.commands.engine.cast import Cast
from miniworld.commands.engine.deeds import Deed
from miniworld.commands.engine.inputs import TICK
from miniworld.commands.engine.loose_matching import noun_phrase
from miniworld.commands.engine.parser import parse
from miniworld.commands.engine.refusals import Ambiguous
from miniworld.commands.engine.registry import Action, Move, Registry
from miniworld.commands.engine.rights import Right
from miniworld.commands.engine.scenery import namesakes
from miniworld.rules.book import Rule, book_of
from miniworld.rules.foresight.conditions import crossing
from miniworld.rules.foresight.course import REFUSED, Course
from miniworld.rules.foresight.estimates import Believer
from miniworld.rules.foresight.narration import only_narrates
from miniworld.rules.foresight.steps import MOST_COURSES, Foresight
from miniworld.rules.reading.phrases import IT
from miniworld.rules.reading.spelling import folded
from miniworld.rules.running.authority import Authority
from miniworld.rules.running.firing import Firing
from miniworld.rules.running.triggers import cues_of_deed, takings_from, watchers_of
from miniworld.rules.wiring.verbs import deed_of, is_free, phrases_of, wordings
from miniworld.world.components.actor import Actor
from miniworld.world.components.location import Location
from miniworld.world.facts import Aspect, Fact, Truth, is_at, is_in, reaches, state, unknown
from miniworld.world.fields import CHARACTER, ITEM, ROOM
from miniworld.world.keeping import is_kept_from
from miniworld.world.objects import WorldObject
from miniworld.world.perception import exit_named
from miniworld.world.transaction import Input, Transaction

_WALKING = ("go", "leave", "enter")


def actions_of(registry: Registry, actor: WorldObject, objects: Iterable[WorldObject]) -> list[Action]:
    """Lists what the actor could do with these rooms, people and things, once its needs hold.

    Only their rules, the actor's and the world's are read. A line whose rules branch gives one action to
    a branch. Effects leave out what the world does by itself afterwards, on a timer or every turn, and
    an unknown effect may undo the others.
    """
    return list(dict.fromkeys(each_action(registry, Cast(actor, objects))))


def each_action(registry: Registry, cast: Cast, believed: Believer | None = None) -> Iterator[Action]:
    """Yields the same one by one, some of them twice. No object may be destroyed meanwhile.

    A sum, such as a price, is worked out from what is `believed`, or else from the world.
    """
    return _Survey(registry, cast, believed or Truth(cast.actor.world).value).actions()


class _Survey:
    def __init__(self, registry: Registry, cast: Cast, believed: Believer) -> None:
        self._believed = believed
        self._registry, self._cast, self._actor = registry, cast, cast.actor
        self._world = world = cast.actor.world
        self._book = book_of(world)
        # Nothing is written through it. It gives the dice to expressions that are tried.
        self._tx = Transaction(world, Input(TICK, world.clock))
        # In the order in which their verbs are tried.
        self._holders = dict.fromkeys([*cast.tangible, cast.actor, *cast.rooms, world.root])
        self._verbs = [rule for holder in self._holders for rule in self._book.rules_of(holder, "verb")]
        self._phrases = [(rule, phrase) for rule in self._verbs for phrase in phrases_of(rule)]

    def actions(self) -> Iterator[Action]:
        playing = state(self._actor, "ending", "")
        for command in self._registry.commands.values():
            usable = Actor(self._actor).has_role(command.role)
            for action in command.actions(self._cast) if command.actions and usable else ():
                needs = (*action.needs, playing) if Right.DEED in command.rights else action.needs
                yield from self._ways(action, self._amended(action, Course(self._world, needs)))
        for rule in self._verbs:
            phrase = phrases_of(rule)[0]
            built_in = self._registry.reserved(phrase.verb)
            if (built_in and not built_in.overridable) or is_free(rule):
                continue
            for move, thing in wordings(rule, phrase, self._actor, self._cast.tangible):
                at_hand = self._near(thing) if thing and "value" not in rule.trigger.slots else ()
                needs = (playing, *self._near(rule.holder), *at_hand)
                if thing and not at_hand and is_kept_from(self._actor, thing):
                    continue
                course = Course(self._world, needs, (Fact(Aspect.USED, rule.holder.id, phrase.verb),))
                if move.writes or (built_in and IT not in phrase.parts and Authority(rule).owners):
                    course = course.doubting(unknown(rule.holder, rule.trigger.source))
                deed = Deed("verb", self._actor, rule.holder, thing)
                unrivalled = self._unrivalled(move.line, course, rule)
                courses = [new for old in unrivalled for new in self._through(rule, deed, old)]
                yield from self._ways(Action(move, (), ()), [new for new in courses if new.end != REFUSED])
        yield from self._details()

    def _details(self) -> Iterator[Action]:
        """Looking at each detail whose rule does more than describe it."""
        rules = [rule for holder in self._holders for rule in self._book.rules_of(holder, "detail")]
        for rule in filter(self._matters, rules):
            holder, name = rule.holder, rule.trigger.slots["quotes"][0]
            if holder is self._world.root or not noun_phrase(name):
                continue
            course = Course(self._world, (Fact(Aspect.LIT, self._actor.id), *self._near(holder)))
            rivals = [
                other.holder
                for other in rules
                for each in other.trigger.slots["quotes"]
                if noun_phrase(each) == noun_phrase(name) and (other.holder, each) != (holder, name)
            ]
            rivals += namesakes(name, [*self._cast.tangible, self._actor])
            # Another room's desk is never in sight together with this one's.
            is_unsure = any(other is holder or {other.type, holder.type} != {ROOM} for other in rivals)
            if is_unsure or any(exit_named(room, name) for room in self._cast.rooms):
                course = course.doubting(self._unknown(rule))
            move = Move(f"examine {name}", f"look closely at {name}", target=holder.id)
            action = Action(move, (), (), (Deed("detail", self._actor, holder, words=name),))
            yield from self._ways(action, self._amended(action, course))

    def _ways(self, action: Action, courses: list[Course]) -> Iterator[Action]:
        for course in [*courses, *(new for old in courses for new in self._crossings(old))]:
            further = (rule for effect in course.effects for rule in self._set_off(effect, action))
            unfollowed = [self._unknown(rule) for rule in further if self._matters(rule)]
            yield action._replace(needs=course.needs, effects=(*course.effects, *dict.fromkeys(unfollowed)))

    def _crossings(self, course: Course) -> Iterator[Course]:
        """The course as it goes on when it carries a property over the limit that a rule waits for."""
        if any(need.aspect == Aspect.UNKNOWN for need in course.needs):
            return  # What follows from one fall of the dice is nothing to build on.
        for effect in (effect for effect in course.effects if effect.aspect == Aspect.PROPERTY):
            subject = self._world.objects[effect.subject]
            for rule in filter(self._matters, watchers_of(self._book, subject, folded(str(effect.detail)))):
                deed = Deed("change", subject if subject.has(Actor) else self._actor, subject)
                needs = crossing(Firing(self._tx, self._registry, rule, deed), effect)
                if needs is not None:
                    start = replace(course, needs=(*course.needs, *needs), end="")
                    yield from (new for new in self._through(rule, deed, start) if new.end != REFUSED)

    def _amended(self, action: Action, course: Course) -> list[Course]:
        source = unknown(self._actor, action.move.line)
        courses = self._unrivalled(action.move.line, course)
        for deed in action.deeds:
            for taking in takings_from(deed):
                inside = Fact(Aspect.WITHIN, deed.subject.id, taking.subject.id)
                for rule, _ in cues_of_deed(self._book, taking, before=True):
                    # Whoever has put it down elsewhere may pick it up again, which is left unsaid.
                    within = [new for old in courses for new in old.needing(inside, source)]
                    courses = self._cued(rule, taking, within, before=True)
            for rule, _ in cues_of_deed(self._book, deed, before=True):
                courses = self._cued(rule, deed, courses, before=True)
        # A rule that moves something first may leave the command nothing to do.
        moves = (Aspect.PLACE, Aspect.HAS, Aspect.ROOM, Aspect.UNKNOWN)
        courses = [c.doubting(source) if any(e.aspect in moves for e in c.effects) else c for c in courses]
        own = {effect.variable: effect for effect in action.effects}
        courses = [
            replace(course, effects=(*(e for e in course.effects if e.variable not in own), *own.values()))
            for course in courses
        ]
        for deed in action.deeds:
            for rule, _ in cues_of_deed(self._book, deed):
                courses = self._cued(rule, deed, courses, before=False)
        return courses

    def _cued(self, rule: Rule, deed: Deed, courses: list[Course], *, before: bool) -> list[Course]:
        """The courses once this rule has had its say. One that refuses too late is merely taken back."""
        if not self._matters(rule):
            return courses
        holder, source = rule.holder, self._unknown(rule)
        if holder.type in (ITEM, CHARACTER) and holder is not deed.subject:
            present = (is_at if holder.type == ITEM else is_in)(holder, deed.subject)
            courses = [new for old in courses for new in old.needing(present, source)]
        unlit = deed.kind == "look" and deed.subject.type == ROOM and Location(deed.subject).dark
        after = [
            replace(new, end="", effects=old.effects if new.end == REFUSED else new.effects)
            for old in courses
            for new in self._through(rule, deed, old)
            if not (before and new.end == REFUSED)
        ]
        if unlit or len(after) > MOST_COURSES:
            return [(old.doubting(source) if before else old).causing(source, source) for old in courses]
        return after

    def _through(self, rule: Rule, deed: Deed, course: Course) -> list[Course]:
        room = deed.subject if deed.kind in _WALKING and rule.holder is not self._world.root else None
        return Foresight(Firing(self._tx, self._registry, rule, deed), room, course, self._believed).courses()

    def _unrivalled(self, line: str, course: Course, own: Rule | None = None) -> list[Course]:
        """Adds that no other rule takes the line: it is out of reach, or it refuses and so lets `own` try."""
        verb, args, _ = parse(line)
        courses, place = [course], self._verbs.index(own) if own else len(self._verbs)
        built_in = self._registry.reserved(verb)
        for rule, phrase in self._phrases if not built_in or built_in.overridable else ():
            if phrase.verb != verb or rule == own:
                continue
            # Those in reach go in the order in which they happen to lie, so any of them may be first.
            both_lie_about = own and own.holder is not rule.holder and rule.holder.type in (ITEM, CHARACTER)
            if self._verbs.index(rule) > place and not both_lie_about:
                continue
            source = self._unknown(rule)
            try:
                deed = deed_of(rule, phrase, self._actor, args, self._cast.tangible)
            except Ambiguous:
                return [course.doubting(source)]
            if deed:
                away = [fact.negated() for fact in self._near(rule.holder)]
                tried = [(old, new) for old in courses for new in self._through(rule, deed, old) if own]
                passed = [replace(old, needs=new.needs) for old, new in tried if new.end == REFUSED]
                courses = [new for old in courses for fact in away for new in old.needing(fact, source)]
                courses = list(dict.fromkeys(courses + passed))[:MOST_COURSES]
        return courses

    def _near(self, holder: WorldObject) -> tuple[Fact, ...]:
        if holder is self._actor or holder is self._world.root:
            return ()
        return (is_in(self._actor, holder) if holder.type == ROOM else reaches(self._actor, holder),)

    def _set_off(self, effect: Fact, action: Action) -> Iterator[Rule]:
        """The rules that an effect may set off in its turn, which are not followed for certain."""
        subject = self._world.objects[effect.subject]
        if effect.aspect == Aspect.PROPERTY:
            yield from watchers_of(self._book, subject, folded(str(effect.detail)))
        elif effect.aspect == Aspect.HAS and isinstance(effect.detail, int) and effect not in action.effects:
            yield from self._book.rules_of(self._world.objects[effect.detail], "create")
        elif effect.aspect == Aspect.ROOM and effect not in action.effects:
            for kind in ("leave", "enter", "look"):
                rooms = self._cast.rooms if kind == "leave" else [self._world.objects[int(effect.value or 0)]]
                cues = (cues_of_deed(self._book, Deed(kind, subject, room)) for room in rooms)
                yield from (rule for found in cues for rule, _ in found)

    def _matters(self, rule: Rule) -> bool:
        return rule.holder in self._holders and not only_narrates(rule.trigger, rule.source)

    @staticmethod
    def _unknown(rule: Rule) -> Fact:
        return unknown(rule.holder, rule.trigger.source)
