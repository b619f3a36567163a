"""Which of a character's secrets may be told to these listeners, and which lines would give the rest away."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from miniworld.language.retelling import you_as
from miniworld.language.words import gist, sentences, words
from miniworld.rules.wiring.confiding import may_tell
from miniworld.world.components.thinker import Thinker
from miniworld.world.objects import WorldObject
from miniworld.world.secrets import Secret, secrets_of
from miniworld.world.text import one_line


@dataclass(frozen=True)
class Discretion:
    open: tuple[Secret, ...] = ()
    shut: tuple[Secret, ...] = ()
    #: For each sentence of a shut secret: its stems that are not common knowledge, and those that are.
    _marks: tuple[tuple[frozenset[str], frozenset[str]], ...] = ()
    #: The stems of the names and figures that are found only in shut secrets.
    _telltales: frozenset[str] = frozenset()

    @classmethod
    def of(cls, keeper: WorldObject, listeners: Sequence[WorldObject]) -> Discretion:
        secrets = secrets_of(keeper)
        open = tuple(secret for secret in secrets if may_tell(secret, keeper, listeners))
        shut = tuple(secret for secret in secrets if secret not in open)
        if not shut:
            return cls(open)
        names = gist(" ".join(obj.name for obj in keeper.world.objects.values() if obj.type != "item"))
        public = gist(Thinker(keeper).profile).union(names, *(gist(secret.cover) for secret in shut))
        lines = [line for secret in shut for line in sentences(secret.text)]
        marks = tuple((gist(line) - public, gist(line) & public) for line in lines)
        singular = (word for line in lines for word in words(line)[1:] if not word.islower())
        return cls(open, shut, marks, gist(" ".join(singular)) - public)

    def would_tell(self, text: str) -> bool:
        """Tell whether a memory, a note or a piece of news has enough of a shut secret to give it away.

        A secret that was once told lives on in what the keeper said, thought and dreamt. This errs on the
        side of silence.
        """
        if not self._marks:
            return False
        stems = gist(text)
        return bool(stems & self._telltales) or any(
            len(stems & own) >= min(2, len(own)) > 0 or (stems & own and len(stems & common) > 1)
            if own
            else len(common) > 1 and common <= stems
            for own, common in self._marks
        )

    @property
    def summary(self) -> str:
        """Each secret with its guard and its cover story, for a wizard."""
        lines = []
        for secret in (*self.open, *self.shut):
            state = "would be told to" if secret in self.open else "kept from"
            lines.append(f"- {one_line(secret.text)} ({state} those here)")
            lines.append(f"  Told when: {secret.guard}" if secret.guard else "  Never told")
            lines += [f"  Cover story: {secret.cover}"] if secret.cover else []
        return "\n".join(lines)

    def without_secrets(self, text: str) -> str:
        return "\n".join(line for line in text.split("\n") if not self.would_tell(line))

    def sayable(self, keeper: WorldObject) -> Iterator[tuple[Secret, str]]:
        """Yield each open secret and each cover story in force, in the third person."""
        for secret, text in (*((s, s.text) for s in self.open), *((s, s.cover) for s in self.shut)):
            if text:
                yield secret, text if secret.lore else you_as(keeper.name, text)
