"""What an agent carries from one turn to the next besides its memories. None of it needs saving."""

from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from miniworld.world.events import Memory


class Bookmark(NamedTuple):
    """The oldest memory in the last prompt, and the room that the prompt was set in."""

    start: Memory | None = None
    room: int | None = None


@dataclass
class Mind:
    #: How far the world had got when it opened, and the turns taken since. They seed the next turn.
    opened_at: int = 0
    turns: int = 0
    bookmark: Bookmark = field(default_factory=Bookmark)
    #: Its latest lines, without reasons, and the rooms that it has been in; the newest last.
    lines: deque[str] = field(default_factory=lambda: deque(maxlen=12))
    rooms: deque[int] = field(default_factory=lambda: deque(maxlen=6))
    #: Turns taken and lines spoken since it came into this room.
    turns_here: int = 0
    spoken_here: int = 0
    subjects: deque[str] = field(default_factory=lambda: deque(maxlen=8))
    #: What its last command showed it, if that left no memory.
    glimpse: str = ""
    #: The number of the last event that it had a chance to answer.
    heard_up_to: int = 0
    #: The number of the last event in which someone turned to it without a word.
    beckoned: int = 0
    #: The room that it is walking to.
    destination: int | None = None

    def arrive(self, room: int) -> None:
        if not self.rooms or self.rooms[-1] != room:
            self.rooms.append(room)
            self.turns_here = self.spoken_here = 0

    def note(self, command: str, *, spoke: bool) -> None:
        self.lines.append(command)
        self.turns_here += 1
        self.spoken_here = self.spoken_here + 1 if spoke else max(self.spoken_here - 1, 0)
