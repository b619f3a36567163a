"""Events, and the memories that they leave."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Memory(NamedTuple):
    """One line that a character witnessed. Witnesses of one event share its number as their id.

    Kinds: `said` and `heard` (speech), `confided` (a whisper, given or received), `did` and `saw`,
    `thought` and `reason`. A line typed into a memory file by hand may have text alone.
    """

    id: int | None
    at: float | None
    text: str
    kind: str = ""
    source: int | None = None
    to: int | None = None


class Remembered(NamedTuple):
    memory: Memory
    owners: tuple[int, ...]


@dataclass(slots=True)
class Event:
    """Something that happened. It holds private text, so only `text_for` may be shown to anyone."""

    number: int
    at: float
    kind: str
    actor: int | None = None
    room: int | None = None
    target: int | None = None
    actor_text: str = ""
    target_text: str = ""
    others_text: str = ""
    # Those in the room at the time, other than the actor.
    onlookers: tuple[int, ...] = ()
    # The plain values that filled the message, such as the words of a speech, and ids that rules need.
    data: dict[str, Any] = field(default_factory=dict)
    # Whether its room was private at the time.
    private: bool = False

    def text_for(self, viewer: int | None) -> str:
        """What this character perceived; empty if nothing."""
        if viewer is None:
            return ""
        if viewer == self.actor:
            return self.actor_text
        if viewer == self.target and self.target_text:
            return self.target_text
        return self.others_text if viewer in self.onlookers else ""

    @property
    def witnesses(self) -> list[int]:
        involved = dict.fromkeys((self.actor, self.target, *self.onlookers))
        return [viewer for viewer in involved if viewer is not None and self.text_for(viewer)]
