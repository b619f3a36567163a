"""A conversation as one side of it sees it: opened for a purpose, answered, and closed.

    opener:    OPEN --speaks--> WAITING --hears--> OWING --speaks--> CLOSED --rests--> OPEN
    answerer:  OPEN --hears---> OWING --speaks--> CLOSED

A question or a quarrel earns each side a further line. People are answered whatever the stage.
"""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto

#: For so many turns of its own after its last line, an agent begins nothing new with the same listener.
_REST = 3
_MOST_LINES = 3


class Purpose(StrEnum):
    ASK = auto()
    TELL = auto()
    OFFER = auto()
    REQUEST = auto()
    THANK = auto()
    QUARREL = auto()
    #: That of the side which did not begin.
    ANSWER = auto()


#: How many lines a side speaks unless it is asked something. Any other purpose has one.
_LINES = {Purpose.ASK: 2, Purpose.TELL: 2, Purpose.OFFER: 2, Purpose.REQUEST: 2, Purpose.QUARREL: 2}


class Stage(Enum):
    OPEN = auto()
    WAITING = auto()
    OWING = auto()
    CLOSED = auto()


@dataclass(frozen=True)
class Conversation:
    purpose: Purpose
    subject: str
    #: How many lines this side has spoken, and on which of its turns the last.
    lines: int
    turn: int


class Conversations:
    """Those that an agent has going, one with each listener, so that a third person's lines stay apart."""

    def __init__(self) -> None:
        self._by_listener: dict[int, Conversation] = {}

    def going(self, listener: int, turn: int) -> Conversation | None:
        found = self._by_listener.get(listener)
        return found if found and turn - found.turn < _REST else None

    def stage(self, listener: int, turn: int, heard: str = "") -> Stage:
        """`heard` is the listener's line that has had no answer, if there is one."""
        going = self.going(listener, turn)
        if going is None:
            return Stage.OWING if heard else Stage.OPEN
        asked = heard.rstrip().endswith(("?", "？"))
        if going.lines < (_MOST_LINES if asked else _LINES.get(going.purpose, 1)):
            return Stage.OWING if heard else Stage.WAITING
        return Stage.CLOSED

    def spoke(self, listener: int, turn: int, purpose: Purpose, subject: str = "") -> None:
        """Count a line. An answer carries on what is going, and any other purpose begins anew."""
        going = self.going(listener, turn - 1)
        if going and purpose in (Purpose.ANSWER, going.purpose):
            self._by_listener[listener] = Conversation(going.purpose, going.subject, going.lines + 1, turn)
        else:
            self._by_listener[listener] = Conversation(purpose, subject, 1, turn)
