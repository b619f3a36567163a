"""Reads secrets: the items under a character's `## Secrets`, and lore notes with `told_when`."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from miniworld.typography import BULLETS
from miniworld.world.components.society import Society
from miniworld.world.link_forms import WIKILINK, label_of
from miniworld.world.lore import Lore, lore_of
from miniworld.world.objects import WorldObject
from miniworld.world.transaction import Transaction

_BULLET = re.compile(rf"(\s*)((?:[-*+]|[0-9]{{1,3}}[.)]|#{{3,6}})\s+|[{BULLETS}]\s*|-(?=[^\W\d]))?")
_NOTE = re.compile(
    r"(?i)[*_]*(?:(?P<guard>(?:told[\s_]+)?(?:when|if))|cover(?:[\s_]+story)?)[*_]*\s*[:：]+(?:[*_]+(?=\s))?\s*(.*)"
)
_COMMENT = re.compile(r"%%.*?(?:%%|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_MOST = 200


@dataclass(frozen=True)
class Secret:
    text: str
    #: What must hold of every listener, as a rule's condition. With none, it is never told.
    guard: str = ""
    #: What is said instead.
    cover: str = ""
    #: The line of its section, from 0, that has its guard or else its text.
    line: int = 0
    #: Indented lines that are neither a guard nor a cover story, with their numbers.
    strays: tuple[tuple[int, str], ...] = ()
    lore: Lore | None = None


def _plain(words: str) -> str:
    return WIKILINK.sub(lambda link: label_of(link[0]), words).replace("**", "").strip()


@lru_cache(maxsize=512)
def read_secrets(section: str) -> tuple[Secret, ...]:
    found: list[Secret] = []
    depth, part = 0, ""
    for number, line in enumerate(_COMMENT.sub(lambda c: "\n" * c[0].count("\n"), section).split("\n")):
        bullet = _BULLET.match(line)
        assert bullet
        indent, words = len(bullet[1].expandtabs(4)), line[bullet.end() :].strip()
        if not words:
            part = ""
        elif found and (note := _NOTE.fullmatch(words)):
            last, part = found[-1], "guard" if note["guard"] else "cover"
            if part == "cover":
                found[-1] = replace(last, cover=_plain(f"{last.cover} {note[2]}"))
            else:
                # An empty guard is kept as a faulty one, so that `check` reports it.
                guard = note[2].strip("` ") or "()"
                both = f"({last.guard}) and ({guard})" if last.guard else guard
                found[-1] = replace(last, guard=both, line=number)
        elif found and bullet[2] and indent > depth:
            found[-1] = replace(found[-1], strays=(*found[-1].strays, (number, words)))
        elif part and not bullet[2]:
            more = f"{getattr(found[-1], part)} {words if part == 'guard' else _plain(words)}"
            found[-1] = replace(found[-1], **{part: more})  # type: ignore[arg-type]
        else:
            found.append(Secret(_plain(words), line=number))
            depth, part = indent, "text"
    return tuple(found[:_MOST])


def secret_of(lore: Lore) -> Secret:
    return Secret(lore.text, lore.told_when, lore.cover_story, lore=lore)


def secrets_of(character: WorldObject) -> list[Secret]:
    """Its own, and those of its lore. An item with no guard or cover is only an author's note."""
    own = [secret for secret in read_secrets(character.get(Society.secrets)) if secret.guard or secret.cover]
    lore = (each for each in lore_of(character.world) if each.is_secret and each.enabled)
    return [*own, *(secret_of(each) for each in lore if each.is_for(character))]


def has_shown(who: WorldObject, whom: WorldObject, kind: WorldObject) -> bool:
    seen = whom.get(Society.been_shown).get(str(who.id))
    return isinstance(seen, list) and kind.id in seen


def note_shown(tx: Transaction, who: WorldObject, whom: WorldObject, thing: WorldObject) -> None:
    """Keep it in the file, since the memory will not always be at hand. A copy counts as its original."""
    if whom.has(Society):
        shown = whom.get(Society.been_shown)
        earlier = shown.get(str(who.id))
        kinds = {kind.id for kind in thing.lineage()}.union(earlier if isinstance(earlier, list) else ())
        tx.set(whom, Society.been_shown, shown | {str(who.id): sorted(kinds, key=str)})
