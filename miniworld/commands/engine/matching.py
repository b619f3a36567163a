"""Finds the object or exit that some words mean."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from miniworld.commands.engine.refusals import Ambiguous, NotFound
from miniworld.errors import Refusal
from miniworld.typography import name_key
from miniworld.world.components.actor import Actor
from miniworld.world.components.item import Item
from miniworld.world.components.location import Location, spell_out
from miniworld.world.fields import CHARACTER, ITEM, ROOM
from miniworld.world.objects import Capability, WorldObject
from miniworld.world.perception import in_reach, visible_exits
from miniworld.world.text import listing
from miniworld.world.world import World

_ARTICLE = re.compile(r"^(?:the|an?|my) (?=\S)")
_ID = re.compile(r"#(\d{1,18})", re.ASCII)
_MOST_LISTED = 6
# A talking mirror will do where a command asks for a character, and a boat where it asks for a room.
_SERVES_AS: dict[str, Capability] = {ROOM: Location, CHARACTER: Actor, ITEM: Item}


@lru_cache(maxsize=16_384)
def plain(name: str) -> str:
    """A name without its article, letter case, accents or typography."""
    letters = unicodedata.normalize("NFKD", name_key(name))
    return _ARTICLE.sub("", re.sub("[\u0300-\u036f]", "", letters))


def unpunctuated(words: str) -> str:
    """Phones and models end a command as they would a sentence."""
    return words.rstrip(".!?。")


def best_matches(words: str, candidates: Sequence[WorldObject], *, exact: bool = False) -> list[WorldObject]:
    """Those that fit best: by id, whole name, alias, whole word of a name, then the start of one."""
    if by_id := _ID.fullmatch(words.strip()):
        return [obj for obj in candidates if obj.id == int(by_id[1])]
    wanted = plain(words)
    if not wanted:
        return []

    def names(obj: WorldObject) -> Iterable[str]:
        return map(plain, (obj.name, *obj.aliases))

    tests: list[Callable[[WorldObject], bool]] = [
        lambda obj: obj.name.casefold() == words.casefold(),
        lambda obj: plain(obj.name) == wanted,
        lambda obj: wanted in names(obj),
        lambda obj: any(f" {wanted} " in f" {name} " for name in names(obj)),
        lambda obj: any(name.startswith(wanted) for name in names(obj)),
        lambda obj: any(f" {wanted}" in name for name in names(obj)),
    ]
    for fits in tests[: 4 if exact else None]:
        if found := [obj for obj in candidates if fits(obj)]:
            return found
    bare = unpunctuated(words)
    return [] if exact or bare == words else best_matches(bare, candidates)


def the_one(found: Sequence[WorldObject]) -> WorldObject | None:
    if len(found) > 1:
        labels = [obj.label for obj in found[:_MOST_LISTED]]
        if len(found) > _MOST_LISTED:
            labels.append(f"one of {len(found) - _MOST_LISTED} more")
        raise Ambiguous(f"Which one do you mean: {listing(labels, 'or')}?", found)
    return found[0] if found else None


def _pronoun(actor: WorldObject, words: str) -> WorldObject | None:
    word = unpunctuated(words).casefold()
    return {"me": actor, "myself": actor, "self": actor, "here": actor.room}.get(word)


def match_near(actor: WorldObject, words: str) -> WorldObject | None:
    """Something that the actor can see or holds, the actor, or the room itself."""
    room = actor.room
    return (
        _pronoun(actor, words)
        or the_one(best_matches(words, [*in_reach(actor), actor]))
        or the_one(best_matches(words, [room] if room else []))
    )


def company(actor: WorldObject) -> list[WorldObject]:
    """The other characters whom the actor can address."""
    room = actor.room
    return [other for other in room.occupants if other is not actor] if room else []


def serving_as(world: World, types: Sequence[str]) -> list[WorldObject]:
    return list(dict.fromkeys(obj for type in types for obj in world.all_with(_SERVES_AS[type])))


def match_anywhere(
    actor: WorldObject, words: str, types: Sequence[str] = (ROOM, CHARACTER, ITEM)
) -> WorldObject | None:
    """What can serve as one of these types, in the whole world. Of several that fit, one at hand wins."""
    world, wanted = actor.world, {_SERVES_AS[type] for type in types}
    by_id = _ID.fullmatch(words)
    if direct := world.get(int(by_id[1])) if by_id else _pronoun(actor, words):
        return direct if wanted & direct.components else None
    found = [obj for obj in world.named(words) if wanted & obj.components]
    found = found or best_matches(words, serving_as(world, types))
    at_hand = [obj for obj in found if obj.room is actor.room]
    return the_one(at_hand or found)


def find_anywhere(
    actor: WorldObject, words: str, types: Sequence[str] = (ROOM, CHARACTER, ITEM)
) -> WorldObject:
    found = match_anywhere(actor, words, types)
    if found is None:
        raise NotFound(f'There is no {listing(types, "or")} called "{words}".', words)
    return found


def find_character(world: World, name: str | None) -> WorldObject:
    """The character with this name, alias or `#id`; by default the world's player."""
    everyone = world.all_with(Actor)
    found = world.player if name is None else the_one(best_matches(name, everyone))
    if found is None:
        known = ", ".join(other.name for other in everyone[:_MOST_LISTED])
        more = " and others" if everyone[_MOST_LISTED:] else ""
        raise Refusal(f'There is no character called "{name}". This world has: {known}{more}')
    return found


def exit_called(actor: WorldObject, words: str) -> str | None:
    """The exit with exactly this name or alias."""
    exits = visible_exits(actor)
    if words in exits:
        return words
    wanted = plain(spell_out(words))
    named = (name for name in exits if plain(spell_out(name)) == wanted)
    aliased = (
        name
        for name, way in exits.items()
        if any(plain(spell_out(alias)) == wanted for alias in way.get("aliases", ()))
    )
    return next(named, None) or next(aliased, None)


def match_exit(actor: WorldObject, words: str) -> str | None:
    """An exit by its name, by the room that it leads to, or by the start of its name."""
    bare = unpunctuated(words)
    if name := exit_called(actor, words) or (bare != words and exit_called(actor, bare)):
        return name
    if spell_out(bare) != name_key(bare):
        return None  # `e` means east, and never the start of "Eliza's Study".
    exits = visible_exits(actor)
    ways = {way["to"]: name for name, way in reversed(exits.items())}
    if room := the_one(best_matches(words, [actor.world.objects[id] for id in sorted(ways)])):
        return ways[room.id]
    begun = [name for name in exits if plain(bare) and f" {plain(bare)}" in f" {plain(name)}"]
    if len(begun) > 1:
        raise Ambiguous(f"Which way do you mean: {listing(begun, 'or')}?", begun)
    return begun[0] if begun else None
