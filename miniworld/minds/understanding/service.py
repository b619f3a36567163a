"""The one place where what was said or wished for in free words is understood. It changes nothing."""

from __future__ import annotations

import asyncio
import logging
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from miniworld.config import Config
from miniworld.language.meaning import understand
from miniworld.language.words import plain_words
from miniworld.minds.understanding.asking import ask_model
from miniworld.minds.understanding.choosing import chosen
from miniworld.minds.understanding.grounding import ground
from miniworld.minds.understanding.likeness import Senses, unqualified
from miniworld.minds.understanding.referents import Referents
from miniworld.minds.understanding.shapes import GOAL_MARK, UNREAD, Errand, Kind, Reading, Role, Understood
from miniworld.minds.understanding.tagging import read_line
from miniworld.minds.words.meaning import Meanings
from miniworld.models.embedders.backends import Embedder, LocalEmbedder, NameEmbedder
from miniworld.models.protocol import ModelError, Seat
from miniworld.world.link_forms import WIKILINK, label_of
from miniworld.world.objects import WorldObject
from miniworld.world.text import one_line
from miniworld.world.wishes import Wish, WishKind

_KEPT = 512
#: Of a longer speech only the end is read, which is where people get to the point.
_LONGEST = 600
_RETRY_AFTER = 60.0
_WINNING, _SAME_AIM = "Win the game.", 0.85
_ANSWERS = (Kind.REMARK, Kind.REQUEST, Kind.YES, Kind.NO, Kind.QUESTION, Kind.WHEREABOUTS, Kind.GREETING)


class Understanding:
    """With the default embedder, lines are read by its tagger. Otherwise a model of 3B or more is asked."""

    def __init__(
        self,
        embedder: Callable[[], Embedder | None] = lambda: None,
        log: logging.Logger | None = None,
        patience: float | None = None,
    ) -> None:
        """`patience` is how many seconds a line waits for the embedder to load; None for no limit."""
        self._embedder, self._log, self._patience = embedder, log or logging.getLogger(__name__), patience
        self.meanings = Meanings(self._tagger)
        self._senses = Senses(self.meanings, Meanings(self._namer))
        self._kept: dict[tuple[str, bool], tuple[Reading, ...]] = {}
        #: What a model made of lines that the tagger could not read. A run depends on it, and stores it.
        self.asked: dict[tuple[str, bool], tuple[Reading, ...]] = {}
        self._retry_at = 0.0
        self._warned = ""

    async def read(self, words: str) -> Reading:
        """Tell what kind of line it is and in what tone, by the tagger alone."""
        return (await self._tagged(_tidied(words), is_goal=False))[0]

    async def line(
        self,
        hearer: WorldObject,
        speaker: WorldObject,
        words: str,
        pending: Understood | None = None,
        seat: Seat | None = None,
    ) -> Understood:
        """Understand a spoken line. `pending` is the speaker's last, if the hearer asked "which one?"."""
        referents = Referents(self._senses, hearer, speaker, _tidied(words))
        readings = await self._readings(referents, seat, is_goal=False)
        if not readings[0].is_read:
            return Understood(is_read=False)
        if pending and (answered := await self._answered(referents, readings[0], pending)):
            return answered
        found = _together([await ground(referents, reading, {}) for reading in readings])
        if found.missing and not found.wishes and understand(referents.line).invitation:
            return Understood(tone=found.tone)  # A party is no missing thing: it becomes an appointment.
        return found

    async def goal(self, character: WorldObject, text: str, seat: Seat | None = None) -> Understood:
        """Understand a goal. One that was read and has no wishes cannot be grounded."""
        referents = Referents(self._senses, character, character, _tidied(text))
        readings = await self._readings(referents, seat, is_goal=True)
        if not readings[0].is_read:
            return Understood(is_read=False)
        found = _together([await ground(referents, reading, {}) for reading in readings])
        if not found.wishes and (await self.meanings.likeness(referents.line, [_WINNING]))[0] >= _SAME_AIM:
            return Understood(Kind.REQUEST, wishes=(Wish(WishKind.WIN),))
        return found if found.kind == Kind.REQUEST else Understood()

    async def _answered(
        self, referents: Referents, reading: Reading, pending: Understood
    ) -> Understood | None:
        doubt = pending.doubt
        if doubt is None or reading.kind not in _ANSWERS:
            return None
        if reading.kind == Kind.REQUEST and reading.first(Role.TO):
            return None  # It is a whole new request.
        candidates = [obj for id in pending.candidates if (obj := referents.world.get(id))]
        meant = await chosen(referents, candidates)
        found = [
            await ground(referents, doubt.reading, {**dict(doubt.settled), doubt.words: o.id}) for o in meant
        ]
        return replace(_together(found), tone=reading.tone) if found else None

    def _tagger(self) -> LocalEmbedder | None:
        embedder = self._embedder()
        if not isinstance(embedder, LocalEmbedder) or time.monotonic() < self._retry_at:
            return None
        default = Config.embedder.default
        return embedder if embedder.name in (default, default.rpartition("/")[2]) else None

    def _namer(self) -> NameEmbedder | None:
        return NameEmbedder(plain) if (plain := self._tagger()) else None

    async def _readings(self, referents: Referents, seat: Seat | None, *, is_goal: bool) -> Sequence[Reading]:
        line = referents.line
        readings = await self._tagged(line, is_goal=is_goal)
        if readings[0].is_read:
            return await self._with_whole_name(referents, is_goal=is_goal) or readings
        if seat is None:
            return readings
        if seat.model.is_small:
            self._warn(
                f"Requests and goals are not understood: that takes the embedder {Config.embedder.default}, "
                "or a model of 3B or more."
            )
            return readings
        names = sorted(obj.name for obj in referents.known)
        try:
            asked = f"{''.join(GOAL_MARK)} {line}" if is_goal else line
            return _keep(self.asked, (line, is_goal), [await ask_model(seat, referents.world, asked, names)])
        except ModelError as error:
            self._warn(f"A line was not understood. {error}")
            return readings

    async def _with_whole_name(self, referents: Referents, *, is_goal: bool) -> Sequence[Reading]:
        """Read the line again if it holds a name such as Ship in a Bottle, which the tagger takes apart."""
        line = referents.line
        names = (obj.name for obj in referents.things if obj.name.lower() in line.lower())
        name = next((name for name in names if unqualified(name) != name), None)
        if name is None:
            return []
        short = unqualified(name)
        first, *rest = await self._tagged(
            re.sub(re.escape(name), lambda _: short, line, flags=re.I), is_goal=is_goal
        )
        was_the_destination = first.errand == Errand.PUT or (
            first.errand != Errand.USE and " to " in name.lower()
        )
        if not first.is_read or (
            was_the_destination and not first.first(Role.TO) and "me" not in plain_words(line)
        ):
            return []  # As in "Take the letter to Tom".
        spans = (span._replace(text=span.text.replace(short, name)) for span in first.spans)
        return [replace(first, spans=tuple(spans)), *rest]

    async def _tagged(self, line: str, *, is_goal: bool) -> Sequence[Reading]:
        """Give one reading, or one for each request where the line makes several."""
        if kept := self._kept.get((line, is_goal)) or self.asked.get((line, is_goal)):
            return kept
        if (tagger := self._tagger()) is None:
            return [UNREAD]
        if not plain_words(line):
            return [Reading()]
        try:
            async with asyncio.timeout(self._patience):
                return _keep(self._kept, (line, is_goal), await read_line(tagger.tag, line, is_goal=is_goal))
        except TimeoutError:
            self._warn("A line was not understood, as the embedder is still loading.")
            return [UNREAD]
        except ModelError as error:
            self._retry_at = time.monotonic() + _RETRY_AFTER
            self._warn(f"A line was not understood. {error}")
            return [UNREAD]

    def _warn(self, problem: str) -> None:
        if problem != self._warned:
            self._warned = problem
            self._log.warning("%s", problem)


def _keep(
    kept: dict[tuple[str, bool], tuple[Reading, ...]], key: tuple[str, bool], readings: Sequence[Reading]
) -> Sequence[Reading]:
    kept[key] = tuple(readings)
    if len(kept) > _KEPT:
        del kept[next(iter(kept))]
    return readings


def _tidied(words: str) -> str:
    return one_line(WIKILINK.sub(lambda link: label_of(link[0]), words[-_LONGEST:])).strip("*_ ")


def _together(parts: Sequence[Understood]) -> Understood:
    if unclear := next((part for part in parts if part.candidates), None):
        return unclear
    alike = [part for part in parts if part.kind == parts[0].kind]
    return replace(
        parts[0],
        wishes=tuple(dict.fromkeys(wish for part in alike for wish in part.wishes)),
        missing=", ".join(part.missing for part in alike if part.missing),
    )
