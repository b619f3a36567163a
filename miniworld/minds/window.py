"""Which recent memories a prompt holds.

The window only grows at its end, so a server reads each line once. When it is full it is cut by most of its
length at a stroke, since any cut at all has the server read everything after the prefix again.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from miniworld.language.retelling import you_as
from miniworld.minds.words.wording import count_tokens, shorten
from miniworld.models.protocol import Model
from miniworld.world.events import Memory
from miniworld.world.text import one_line

#: With context to spare, each part of a prompt grows to this many times its usual size.
_MOST_GROWTH = 6.0


@dataclass(frozen=True)
class Budget:
    """The most tokens for each part of a prompt."""

    profile: int
    premise: int
    stable: int
    history: int
    #: What is left of the history after a cut.
    kept: int
    #: One memory, or one description.
    line: int
    passing: int

    @classmethod
    def of(cls, model: Model, reserved: int = 0) -> Budget:
        """`reserved` is what a prompt needs besides its usual instructions and reply."""
        if model.is_small:
            cached = cls(profile=220, premise=40, stable=90, history=640, kept=170, line=70, passing=70)
            reread = cls(profile=110, premise=25, stable=40, history=130, kept=130, line=60, passing=45)
        else:
            cached = cls(profile=900, premise=250, stable=400, history=1800, kept=800, line=200, passing=400)
            reread = cls(profile=600, premise=150, stable=200, history=600, kept=600, line=150, passing=250)
        budget = cached if model.keeps_prompts else reread
        # The rest is for the instructions, the moves and the reply.
        room = model.room - reserved - (250 if model.is_small else max(700, model.room // 3))
        wanted = sum(vars(budget).values()) - budget.kept + 2 * budget.line
        # A small model is slowed and misled by more, and so is a server that reads it all again each time.
        most = _MOST_GROWTH if model.keeps_prompts and not model.is_small else 1.0
        share = max(0.05, min(most, room / wanted))
        return cls(**{part: int(tokens * share) for part, tokens in vars(budget).items()})


@lru_cache(maxsize=8192)
def _worded(text: str, name: str, tokens: int) -> tuple[str, int]:
    line = shorten(one_line(you_as(name, text) if name else text), tokens)
    if line.count('"') % 2:
        line += '"'
    return line, count_tokens(line) + 1


def worded(memory: Memory, name: str, budget: Budget) -> str:
    """A memory as a line of a prompt. With a `name` it is in the third person, as in a script."""
    return _worded(memory.text, name, budget.line)[0]


def window(recent: Sequence[Memory], start: Memory | None, name: str, budget: Budget) -> list[Memory]:
    """The memories from `start` on, or if those are too many, the last few."""
    lines: list[Memory] = []
    tokens = after_cut = 0
    for memory in reversed(recent):
        # A small model copies whatever it reads, and would speak its reasons aloud.
        if not (name and memory.kind == "reason"):
            tokens += _worded(memory.text, name, budget.line)[1]
            if tokens > budget.history and lines:
                return lines[:after_cut][::-1]
            lines.append(memory)
            if tokens <= budget.kept or not after_cut:
                after_cut = len(lines)
        if memory == start:
            return lines[::-1]
    return lines[:after_cut][::-1]
