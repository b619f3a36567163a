"""The standard verbs and socials: what happens when no command or rule has anything better.

Each is a few lines in text/verbs.md or text/socials.md. None is listed in a menu or a prompt.
"""

import re

from miniworld.commands.engine.call import Call
from miniworld.commands.engine.item_matching import halves, pick, unseen
from miniworld.commands.engine.loose_matching import PREPOSITIONS
from miniworld.commands.engine.matching import exit_called, plain, unpunctuated
from miniworld.commands.engine.parser import parse
from miniworld.commands.engine.registry import Command, Registry, fallback
from miniworld.commands.engine.rights import Right
from miniworld.commands.engine.scenery import scenery
from miniworld.commands.everyday.vocabulary import META, SOCIAL, VERB, names_in
from miniworld.commands.looking.scenes import own_verbs_hint
from miniworld.errors import Refusal
from miniworld.language.lexicon import third_person
from miniworld.world.components.actor import Actor
from miniworld.world.components.item import Item
from miniworld.world.components.location import OPPOSITES, spell_out
from miniworld.world.goods import named, opening
from miniworld.world.objects import WorldObject
from miniworld.world.perception import in_reach
from miniworld.world.text import fill
from miniworld.world.world import World

_ALONE, _THING, _SOMEONE, _SELF = _FORMS = ("alone", "thing", "someone", "self")
_ENDINGS = ("actor", "refusal", "reply")
_RIGHTS = {VERB: Right.HANDLING, SOCIAL: Right.BY_RULES, META: Right.BODILESS}
_PREPOSITION = "|".join(PREPOSITIONS)
_LEADING = re.compile(rf"(?i)^(?:(?:{_PREPOSITION}|next)(?: of)?(?: |$))+")
_NOBODY = re.compile(r"(?i)|here|there|back|about|a (?:bit|little|while)|(?:the )?room|every(?:one|body)|all")
_FIRST_SENTENCE = re.compile(r"You (\w+)([^.!]*[.!])")


def has_form(world: World, name: str, *forms: str) -> bool:
    key = f"text:{names_in(world).get(name)}.{name}"
    return any(world.text(f"{key}.{form}.{end}") for form in forms or _FORMS for end in _ENDINGS)


def _subject(actor: WorldObject, words: str) -> WorldObject | str | None:
    """A thing or a person, or else what a way out or a piece of scenery is called."""
    if words.casefold() in ("me", "myself", "self"):
        return actor
    if found := pick(words, in_reach(actor)):
        return found
    if prose := scenery(actor, words):
        return prose.name
    if way := exit_called(actor, words):
        return (
            f"the way {way}" if spell_out(words) in OPPOSITES else f"the {words.lower().removeprefix('the ')}"
        )
    return None


def read_subject(actor: WorldObject, args: str) -> WorldObject | str | None:
    """Of `hit the door with the axe`, the door. Both must be here."""
    words = _LEADING.sub("", unpunctuated(args))
    if _NOBODY.fullmatch(words) or (actor.room and plain(words) == plain(actor.room.name)):
        return None
    # `dance with me` is said to someone else.
    if (found := _subject(actor, words)) and (found is not actor or not _LEADING.match(args)):
        return found
    for first, second in halves(words, _PREPOSITION):
        if found := _subject(actor, first):
            if not _subject(actor, second):
                raise unseen(actor, second)
            return found
    raise unseen(actor, words)


def _for_others(template: str) -> str:
    """`You push {thing}. It is stuck.` as `{actor} pushes {thing}.`"""
    found = _FIRST_SENTENCE.match(template)
    return f"{{actor}} {third_person(found[1])}{found[2]}" if found else ""


def _perform(call: Call) -> None:
    actor, name, text = call.actor, call.command.name, call.world.text
    subject, family = read_subject(actor, call.args), names_in(call.world)[name]
    obj = subject if isinstance(subject, WorldObject) else None
    person = obj if obj and obj is not actor and obj.has(Actor) and not obj.has(Item) else None
    form = _ALONE if subject is None else _SELF if obj is actor else _SOMEONE if person else _THING
    if form == _ALONE and not has_form(call.world, name, form):
        call.refuse_usage()
    key, called = f"text:{family}.{name}.{form}", named(obj) if obj else str(subject or "")
    values = {"actor": actor.name, "verb": name, "thing": called, "target": called}
    hint = own_verbs_hint(call.registry, actor, obj) if obj else ""
    if reply := text(f"{key}.reply"):
        root = call.world.root
        call.reply(fill(reply, {"world": f"{root.name}\n{root.description}".strip() or "This is Miniworld."}))
        return
    own = text(f"{key}.actor")
    if not own:
        refusal = text(f"{key}.refusal") or text(f"text:unsuited.{form}")
        raise Refusal(f"{opening(fill(refusal, values))} {hint}".strip())
    others = text(f"{key}.others") or _for_others(own)
    call.tx.emit(
        family,
        actor,
        target=person,
        actor_text=fill(own, values),
        target_text=fill(text(f"{key}.target") or others, values | {"target": "you"}) if person else "",
        others_text=fill(others, values),
    )
    if hint and family != SOCIAL:
        call.reply(hint)


@fallback(order=50)
def standard_verb(registry: Registry, actor: WorldObject, line: str) -> tuple[Command, str] | None:
    verb, args, _ = parse(line)
    family = names_in(actor.world).get(verb)
    if family is None or not has_form(actor.world, verb) or (family == META and args):
        return None
    if not args and registry.verbs_near(actor, verb):
        return None  # It is the world's verb, short of its noun.
    usage = "<thing>" if has_form(actor.world, verb, _THING) else "<someone>"
    return Command(verb, _perform, "", family, usage, rights=_RIGHTS[family]), args
