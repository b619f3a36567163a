"""What an agent carries from one turn to the next besides its memories. None of it needs saving."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from miniworld.commands.dialogue.dialogue import Dialogue
from miniworld.commands.dialogue.parts import Part
from miniworld.minds.conversation import Conversations
from miniworld.minds.dealings import Dealings
from miniworld.minds.planning.effort import Effort
from miniworld.world.events import Memory

#: So many fumbles among so many turns get an agent the guided policy, for so many turns.
_MOST_FUMBLES, _FUMBLES_AMONG, _HELPED_TURNS = 3, 5, 40
_ALWAYS_KEPT = 4


class Bookmark(NamedTuple):
    """The oldest memory in the last prompt, and the room that the prompt was set in."""

    start: Memory | None = None
    room: int | None = None


class Exchange(NamedTuple):
    """A line that the agent typed. Its events are numbered above `after`, up to `until`."""

    line: str
    ok: bool
    after: int
    until: int
    #: The world's reply, if that left no memory.
    shown: str


class OwnTurns(NamedTuple):
    """What a user's policy carries from turn to turn."""

    #: Its `state`, as JSON.
    state: str = "{}"
    #: The number of the last event that it was shown, and whether its last turn came to a line.
    shown_up_to: int = 0
    has_typed: bool = False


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
    conversations: Conversations = field(default_factory=Conversations)
    #: As far back as its prompt's history goes.
    exchanges: deque[Exchange] = field(default_factory=lambda: deque(maxlen=400))
    #: The number of the last event that it had a chance to answer.
    heard_up_to: int = 0
    #: The number of the last event whose tone it has read.
    felt_up_to: int = 0
    #: The number of the last event in which someone turned to it without a word.
    beckoned: int = 0
    #: The number of the last question that it was given a second turn to answer.
    second_try: int = 0
    #: What its pronouns stand for, and the commands of its last line that are still to come.
    dialogue: Dialogue = field(default_factory=Dialogue)
    unfinished: Sequence[Part] = ()
    #: The room that it is walking to.
    destination: int | None = None
    #: What it has tried for each open goal, and the goals that a free model has left to the planner.
    efforts: dict[str, Effort] = field(default_factory=dict)
    entrusted: set[str] = field(default_factory=set)
    dealings: Dealings = field(default_factory=Dealings)
    #: Which of its latest turns with a model came to no command, and the turn until which it is helped.
    fumbles: deque[bool] = field(default_factory=lambda: deque(maxlen=_FUMBLES_AMONG))
    helped_until: int = 0
    own: OwnTurns = field(default_factory=OwnTurns)

    @property
    def glimpse(self) -> str:
        """What its last command showed it, if that left no memory."""
        return self.exchanges[-1].shown if self.exchanges else ""

    def keep(self, exchange: Exchange) -> None:
        self.exchanges.append(exchange)
        oldest = self.bookmark.start.id if self.bookmark.start else None
        while len(self.exchanges) > _ALWAYS_KEPT and self.exchanges[0].until < (oldest or exchange.after):
            self.exchanges.popleft()

    def is_struggling(self, fumbled: bool) -> bool:
        """Count a turn, and tell whether it was one fumble too many. If so, help begins."""
        self.fumbles.append(fumbled)
        if sum(self.fumbles) < _MOST_FUMBLES:
            return False
        self.fumbles.clear()
        self.helped_until = self.turns + _HELPED_TURNS
        return True

    def arrive(self, room: int) -> None:
        if not self.rooms or self.rooms[-1] != room:
            self.rooms.append(room)
            self.turns_here = self.spoken_here = 0

    def note(self, command: str, *, spoke: bool) -> None:
        self.lines.append(command)
        self.turns_here += 1
        self.spoken_here = self.spoken_here + 1 if spoke else max(self.spoken_here - 1, 0)
