"""What an agent is in the middle of asking or being asked. None of it needs saving."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from miniworld.minds.understanding.shapes import Understood


@dataclass
class Dealings:
    #: By asker, the number of the last event before it asked "which one?", and the request in doubt.
    unclear: dict[int, tuple[int, Understood]] = field(default_factory=dict)
    #: By goal and then by person, the number and the time of the last event before it put its question.
    questions: dict[str, dict[int, tuple[int, float]]] = field(default_factory=dict)
    #: By goal, how often the model has failed to word what must be said, or to understand the goal.
    failures: Counter[str] = field(default_factory=Counter)
    #: The number of the last line that was searched for word of where something is.
    noted_up_to: int = 0
