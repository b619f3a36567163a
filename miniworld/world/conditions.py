"""A wish as one readable line, such as `bring Lamp from Cellar to Moss`, and back again."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from miniworld.errors import UserError
from miniworld.typography import name_key, unquoted
from miniworld.world.components.actor import Actor
from miniworld.world.components.item import Item
from miniworld.world.components.location import Location
from miniworld.world.goods import is_copy, named, with_article
from miniworld.world.link_forms import WIKILINK, label_of
from miniworld.world.objects import Capability, WorldObject
from miniworld.world.text import fill, one_line
from miniworld.world.wishes import Named, Wish, WishKind
from miniworld.world.world import World

#: Stands for words that no condition fits.
NOTHING = "nothing"
LONGEST = 500
_MOST_KEPT = 4096

# A wish is written in the first form that has just its parts. `a|b` is read either way, and written `a`.
_FORMS: dict[WishKind, tuple[str, ...]] = {
    WishKind.HAVE: ("have|has|get {thing}", "have|has|get {thing} from {source}"),
    WishKind.BRING: ("bring|give {thing} to {person}", "bring|give {thing} from {source} to {person}"),
    WishKind.PUT: ("put {thing} in|on|into {place}", "put {thing} from {source} in|on|into {place}"),
    WishKind.BE: ("be in|at {place}",),
    WishKind.WAIT: ("wait in|at {place}",),
    WishKind.FOLLOW: ("follow {person}",),
    WishKind.USE: ("use {verb} on {thing}", "use {verb}"),
    WishKind.TELL: ("tell {person} that {words}",),
    WishKind.FIND_OUT: (
        "find out where {thing} is",
        "find out from {person} where {thing} is",
        "find out from {person} about {words}",
        "find out {words}",
    ),
    WishKind.WIN: ("win", "win the game"),
    WishKind.CONDITION: ("if {words}",),
}
_MUST_BE: dict[str, tuple[Capability, ...]] = {"person": (Actor,), "place": (Location, Item)}
THEN = "; then "
# Outside quotes, that is.
_THEN = re.compile(r"""(?i)\s?; ?then (?=[^"]*+(?:"[^"]*+"[^"]*+)*+$)""")
_ASKS = re.compile(r"(?i)(?:wh(?:o|om|ose|at|en|ere|y|ich|ether)|how|if|about)\b")
_BY_ID = re.compile(r"(?:.*\()?#([0-9]{1,18})\)?")
_COUNTED = re.compile(r"([1-9][0-9]{0,8}) (.+)")
_ARTICLE = re.compile(r"^(?:the|an?) ", re.IGNORECASE)


class BadCondition(UserError):
    """A line that is no condition, or that names what the world lacks."""


def written(wish: Wish, world: World) -> str:
    """Word a wish so that `read` gives it back."""
    parts = {key: _spelt(name, world) for key, name in vars(wish).items() if isinstance(name, Named)}
    if "thing" in parts and wish.amount > 1:
        parts["thing"] = f"{wish.amount} {parts['thing']}"
    if wish.verb:
        parts["verb"] = wish.verb
    if wish.words:
        parts["words"] = wish.words if wish.kind == WishKind.CONDITION else f'"{one_line(wish.words)}"'
    fitting = [form for form in _FORMS[wish.kind] if _slots(form) <= parts.keys()]
    if not fitting:
        raise BadCondition(f"A wish to {wish.kind.replace('_', ' ')} lacks a part.")
    form = max(fitting, key=lambda form: len(_slots(form)))
    return " ".join(parts[word[1:-1]] if word[0] == "{" else word.partition("|")[0] for word in form.split())


def read(line: str, world: World) -> Wish:
    """Give the wish that a line states, or raise `BadCondition` with the cause."""
    # Every turn reads each goal several times, and only a change of names can change the reading.
    revision = tuple(world.revisions[key] for key in ("type", "name", "aliases", "plural", "components"))
    known = world.caches.get("conditions")
    if known is None or known[0] != revision or len(known[1]) > _MOST_KEPT:
        known = world.caches["conditions"] = revision, {}
    readings: dict[str, Wish | str] = known[1]
    if line not in readings:
        try:
            readings[line] = _read(line, world)
        except BadCondition as error:
            readings[line] = str(error)
    if isinstance(reading := readings[line], str):
        raise BadCondition(reading)
    return reading


def _read(line: str, world: World) -> Wish:
    if len(line) > LONGEST:
        raise BadCondition(f"A condition may have {LONGEST} characters.")
    words = WIKILINK.sub(lambda link: label_of(link[0]), line.strip("` ")).split()
    fault = None
    for spelling in (words, " ".join(words).rstrip(".").split()):
        for kind, forms in _FORMS.items():
            for parts in (parts for form in forms for parts in _splits(form.split(), spelling)):
                try:
                    return _wish(kind, parts, world)
                except BadCondition as error:
                    fault = error
    openings = ", ".join(forms[0].split()[0].partition("|")[0] for forms in _FORMS.values())
    raise fault or BadCondition(f"It is in no known form. A condition begins with one of: {openings}.")


def stages_of(line: str) -> list[str]:
    """Split `have Lamp; then be in Cellar` into conditions that are met one after another."""
    return _THEN.split(line)


def as_task(wish: Wish, world: World, reader: WorldObject | None = None) -> str:
    """Word a wish as what follows "to" in a sentence. Whoever reads it is "you"."""

    def called(name: Named | None, amount: int = 1) -> str:
        obj = world.get(name.id) if name else None
        if obj is None:
            return with_article(name.name) if name else ""
        return "you" if obj is reader else named(obj, amount)

    values = {"thing": called(wish.thing, wish.amount), "place": called(wish.place), "words": wish.words}
    values |= {"person": called(wish.person), "verb": wish.verb}
    form = _form_of_question(wish) if wish.kind == WishKind.FIND_OUT else ""
    return fill(world.text(f"text:wish.{wish.kind}{form}"), values).strip()


def _form_of_question(wish: Wish) -> str:
    if wish.thing:
        return ".thing"
    return "" if wish.words.endswith("?") else ".clause" if _ASKS.match(wish.words) else ".topic"


def person_called(name: str, world: World) -> WorldObject | None:
    found = [obj for obj in _called(name, world) if obj.has(Actor)]
    return found[0] if len(found) == 1 else None


def spelt(obj: WorldObject) -> str:
    """Give its name, with its id if that is needed to tell it from another."""
    return obj.name if _called(obj.name, obj.world) == [obj] else obj.label


def _slots(form: str) -> set[str]:
    return {word[1:-1] for word in form.split() if word[0] == "{"}


def _splits(form: list[str], words: list[str]) -> Iterator[dict[str, str]]:
    """Give each way to share the words among a form's slots, since a name may itself hold `to` or `in`."""
    if not form or not words:
        yield from [] if form or words else [{}]
    elif form[0][0] != "{":
        if words[0].casefold() in form[0].split("|"):
            yield from _splits(form[1:], words[1:])
    else:
        for end in range(1, len(words) + 1):
            for rest in _splits(form[1:], words[end:]):
                yield {form[0][1:-1]: " ".join(words[:end]), **rest}


def _wish(kind: WishKind, parts: dict[str, str], world: World) -> Wish:
    found: dict[str, Any] = {}
    for slot, text in parts.items():
        if slot == "verb" and " " in text:
            raise BadCondition("A verb is one word, as in `use ring on Bell`.")
        if slot in ("verb", "words"):
            found[slot] = text if kind == WishKind.CONDITION else unquoted(text)
            continue
        if slot == "thing" and (counted := _COUNTED.fullmatch(text)) and not _called(text, world):
            found["amount"], text = int(counted[1]), counted[2]
        found[slot] = _named(text, world, _MUST_BE.get(slot, ()))
    return Wish(kind, **found)


def _called(text: str, world: World) -> list[WorldObject]:
    if by_id := _BY_ID.fullmatch(text):
        return [obj] if (obj := world.get(int(by_id[1]))) else []
    bare = _ARTICLE.sub("", text)
    found = world.named(text) or world.named(bare) or world.named(f"The {bare}")
    found = found or [
        obj
        for obj in world.objects.values()
        if name_key(bare) in map(name_key, (*obj.aliases, *([Item(obj).plural] if obj.has(Item) else [])))
    ]
    return [obj for obj in found if not is_copy(obj)] or found


def _named(text: str, world: World, must_be: tuple[Capability, ...]) -> Named:
    found = [obj for obj in _called(text, world) if not must_be or any(map(obj.has, must_be))]
    if len(found) > 1:
        raise BadCondition(f'"{text}" could be {" or ".join(obj.label for obj in found[:4])}. Write it so.')
    if found:
        return Named(found[0].name, found[0].id)
    if unquoted(text) != text:
        return Named(unquoted(text))
    raise BadCondition(f'Nothing that would fit there is called "{text}".')


def _spelt(name: Named, world: World) -> str:
    obj = world.get(name.id)
    return spelt(obj) if obj else f'"{one_line(name.name)}"'
