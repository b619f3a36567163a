"""Finds the items that some words mean, and words that mean an item."""

import re
from collections.abc import Sequence

from miniworld.commands.engine.loose_matching import loose_matches, ordinal, singular
from miniworld.commands.engine.matching import best_matches, plain, the_one, unpunctuated
from miniworld.commands.engine.refusals import NotFound
from miniworld.commands.engine.scenery import scenery
from miniworld.errors import Refusal
from miniworld.language.lexicon import plural
from miniworld.world.components.item import Item
from miniworld.world.goods import named, original_of
from miniworld.world.objects import WorldObject
from miniworld.world.perception import in_reach, is_dark

_COUNTING = (
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
)
NUMBERS = {"a": 1, "an": 1, "twenty": 20, "thirty": 30} | {word: n for n, word in enumerate(_COUNTING, 1)}
_AMOUNT = re.compile(rf"(?ai)(\d{{1,3}}(?:,\d{{3}}){{1,4}}|\d{{1,15}}|{'|'.join(NUMBERS)}) +(?:of +)?(.+)")
_ALL = re.compile(
    r"(?i)(?:all|everything|every|both)(?: of)?(?P<kind> .+?)??"
    r"(?: (?:except(?: for)?|but(?: not)?|apart from|other than|besides) (?P<but>.+))?"
)
_ARTICLE = re.compile(r"(?i)^(?:the|an?|some|my) (?=.)")
_ANY_KIND = re.compile(r"(?i)(?:the |my )?(?:things?|items?|stuff|else|here|it|this|that)")
_MISREADABLE = re.compile(
    r"^(?:all|everything|me|myself|self|here)$|^(?:\d|#|an? |one |up |at )|\|", re.IGNORECASE
)
_JOINT = re.compile(r" (?:to|in|into|inside|on|onto|from|out of|with) ", re.IGNORECASE)


def matches(words: str, pool: Sequence[WorldObject], *, exact: bool = False) -> list[WorldObject]:
    """Those that the words name, and failing that those that they mean loosely or by an ordinal."""
    found = name_matches(words, pool, exact=exact)
    if found or exact:
        return found
    if counted := ordinal(unpunctuated(words)):
        index, name = counted
        return (name_matches(name, pool) or loose_matches(name, pool))[index:][:1]
    return loose_matches(words, pool)


def name_matches(words: str, pool: Sequence[WorldObject], *, exact: bool = False) -> list[WorldObject]:
    """Like `best_matches`, but plurals fit too."""
    if found := best_matches(words, pool, exact=exact):
        return found
    stacks = [obj for obj in pool if Item(obj).is_stack]
    wanted = plain(words if exact else unpunctuated(words))
    found = [obj for obj in stacks if f" {wanted} " in f" {plain(Item(obj).plural)} "]
    found = found or [obj for obj in stacks if wanted in (plain(plural(alias)) for alias in obj.aliases)]
    return found or best_matches(wanted.removesuffix("s"), stacks, exact=True)


def pick(words: str, pool: Sequence[WorldObject]) -> WorldObject | None:
    """Between copies of one thing there is nothing to ask, so the first is taken."""
    firsts: dict[WorldObject, WorldObject] = {}
    for obj in matches(words, pool):
        firsts.setdefault(original_of(obj), obj)
    return the_one(list(firsts.values()))


def pick_several(
    actor: WorldObject, words: str, pool: Sequence[WorldObject], everything: Sequence[WorldObject]
) -> list[WorldObject] | None:
    """Reads `all`, `all except the lamp`, `both keys` or `keys`. None if the words mean one thing at most."""
    words = unpunctuated(words)
    wanted = _ALL.fullmatch(words)
    if not wanted:
        last = words.rpartition(" ")[2].casefold()
        is_plural = not name_matches(words, pool) and singular(last) != last
        found = loose_matches(words, pool) if is_plural else []
        return found if len(found) > 1 else None
    kind = (wanted["kind"] or "").strip()
    if (kind or wanted["but"]) and name_matches(words, pool, exact=True):
        return None
    found = matches(kind, pool) if kind else []
    if kind and not found and not _ANY_KIND.fullmatch(kind):
        return None
    spared, reach, but = [], in_reach(actor), wanted["but"] or ""
    for name in [but] if matches(but, reach) else filter(None, re.split(r",? (?:and|or) |, ", but)):
        if not (meant := matches(name, reach)):
            raise unseen(actor, name)
        spared += meant
    return [thing for thing in found or everything if thing not in spared]


def pick_amount(words: str, pool: Sequence[WorldObject]) -> tuple[WorldObject, int] | None:
    """Reads `lamp`, `coins` or `3 coins`."""
    counted = _AMOUNT.fullmatch(words)
    is_an_article = counted and NUMBERS.get(counted[1].lower()) == 1
    if not counted or (not is_an_article and name_matches(words, pool, exact=counted[1][0].isdigit())):
        obj = pick(words, pool)
        return (obj, Item(obj).count) if obj else None
    obj = pick(counted[2], pool) or pick(counted[2].removesuffix("s"), pool)
    if obj is None:
        return None
    amount = int(counted[1].replace(",", "")) if counted[1][0].isdigit() else NUMBERS[counted[1].lower()]
    if not 0 < amount <= Item(obj).count:
        if Item(obj).is_stack or not amount:
            raise Refusal(f"Name a number from 1 to {Item(obj).count:,}.")
        raise Refusal(f"You can only handle {named(obj)} one at a time.")
    return obj, amount


def halves(words: str, joints: str) -> list[tuple[str, str]]:
    """Each way to read `<this> in <that>`, since a name may hold an "in" of its own."""
    cuts = re.finditer(rf"(?i)\s(?:{joints})(?=\s)|->|→", words)
    return [
        (words[: cut.start()].strip(), words[cut.end() :].strip())
        for cut, _ in zip(cuts, range(8), strict=False)
    ]


def unseen(actor: WorldObject, words: str) -> Refusal:
    room = actor.room
    if room and is_dark(room):
        return NotFound("It is too dark to see.", words)
    if scenery(actor, words):
        return NotFound("That is only part of the scenery.", words)
    return NotFound(f'You see no "{_ARTICLE.sub("", words)[:80]}" here.', words)


def not_held(words: str) -> Refusal:
    return NotFound(f'You are not carrying "{words[:80]}".', words)


def handle(obj: WorldObject, pool: Sequence[WorldObject]) -> str:
    """Words that are sure to mean this object among these."""
    name = obj.name
    rivals = (other for other in obj.world.named(name) if other is not obj and other in pool)
    misreadable = _MISREADABLE.search(unpunctuated(name)) or _JOINT.search(name)
    return f"#{obj.id}" if misreadable or any(rivals) else name
