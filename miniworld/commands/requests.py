"""The slow work that commands leave for daemons. Numbers are objects' ids.

Each kind needs one `hub.serve`, without which no world opens.
"""

from collections.abc import Callable

from miniworld.world.transaction import Request


class SearchMemory(Request):
    character: int
    query: str


class Dream(Request):
    character: int


class Interview(Request):
    character: int
    question: str


class ListGoals(Request):
    """Has a resident understand its new goals, and then lists them."""

    character: int


class MemoryStatus(Request):
    asker: int
    character: int | None


class Impersonate(Request):
    agent: int


class ModelStatus(Request):
    """Describes the language model, its servers and its queue."""


class ConfigureModel(Request):
    setting: str
    value: str


class Save(Request):
    """Writes what has changed to the vault."""


class EditSource(Request):
    subject: int


class TakeSnapshot(Request):
    name: str


class ListSnapshots(Request):
    """Describes those that could be restored."""


class Restore(Request):
    name: str


class Undo(Request):
    builder: int


class SaveGame(Request):
    name: str


class ListSaves(Request):
    """Describes those of this playthrough."""


class LoadGame(Request):
    name: str


class Restart(Request):
    """Begins a game again."""


class UndoMove(Request):
    """Takes back the last move of a game."""


class AddPlayer(Request):
    name: str
    description: str


class ReadChronicle(Request):
    words: str


class ListOnline(Request):
    """Says who is connected."""


class Watch(Request):
    subject: int | None


class ShowReasons(Request):
    on: bool | None  # None switches it over.


class Steer(Request):
    characters: list[int]


class SteerNext(Request):
    """Moves on to the next of the selected, or to the next agent."""


class SetDetail(Request):
    level: str


class Pause(Request):
    on: bool


class Suggest(Request):
    """Looks for a move that means what some words do, and hands its line to `offer`."""

    actor: int
    words: str
    offer: Callable[[str], None]


class Narrate(Request):
    """Leaves an action that no verb covers to the narrator. It is worded to follow "try to"."""

    actor: int
    action: str


class Stir(Request):
    actor: int


class PassTime(Request):
    seconds: float
    #: Whether the length of the wait was asked for.
    stated: bool


class PlayTurn(Request):
    agent: int | None


class SetSpeed(Request):
    factor: float | None


class Rehearse(Request):
    agent: int
