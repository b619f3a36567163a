"""A playthrough's saves. Each is a snapshot that also holds the clock and the edition of the game."""

from typing import Any, NamedTuple

from miniworld.errors import Refusal
from miniworld.storage.disk.files import PRIVATE, Folder, fold
from miniworld.storage.past import snapshots
from miniworld.storage.past.shapes import MALFORMED, counters_from
from miniworld.storage.past.snapshots import Snapshot
from miniworld.world.clock import to_datetime
from miniworld.world.text import clean, one_line

SAVES = f"{PRIVATE}/saves"
MOST_SAVES = 50
UNNAMED = "quick"
BEFORE_LOAD, BEFORE_RESTART = AUTOMATIC = "before load", "before restart"
_LONGEST_NAME = 60


class Moment(NamedTuple):
    """What a save holds besides files."""

    clock: float
    # The number of the journal's last entry.
    entry: int
    # Where the player was, and their score.
    remark: str


def moment_of(save: Snapshot) -> Moment:
    try:
        clock, entry, remark = save.about["moment"]
        return Moment(counters_from([clock, 1, 1]).clock, int(entry), one_line(clean(str(remark))))
    except MALFORMED as error:
        raise Refusal(f'The save "{save.name}" is damaged, so nothing was changed.') from error


class Shelf:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder

    def all(self) -> list[Snapshot]:
        return snapshots.listed(self._folder, SAVES)

    def called(self, name: str) -> Snapshot | None:
        return next((save for save in reversed(self.all()) if fold(save.name) == fold(name)), None)

    def find(self, name: str) -> Snapshot:
        """Give the save of this name, or with none the latest that a player made."""
        own = [save for save in self.all() if save.name not in AUTOMATIC]
        if save := self.called(name) if name else own[-1] if own else None:
            return save
        if name and self.all():
            raise Refusal(f'There is no save called "{name[:_LONGEST_NAME]}". `saves` lists them.')
        raise Refusal("You have not saved this game. `save` does that, and `restart` begins again.")

    def require_room_for(self, name: str) -> None:
        if len(name) > _LONGEST_NAME or not name.isprintable():
            raise Refusal(f"A save's name is one line of at most {_LONGEST_NAME} characters.")
        if fold(name) in AUTOMATIC:
            raise Refusal(f'The game keeps the name "{name}" for a save of its own. Choose another.')
        if not self.called(name) and sum(save.name not in AUTOMATIC for save in self.all()) >= MOST_SAVES:
            raise Refusal(f"A playthrough holds {MOST_SAVES} saves. Replace one by giving its name again.")

    def keep(self, name: str, files: dict[str, bytes], moment: Moment) -> bool:
        """Write a save, and tell whether it replaced one."""
        earlier = self.called(name)
        about: dict[str, Any] = {"moment": moment}
        snapshots.take(self._folder, name, files, 0, SAVES, about, earlier.path if earlier else "")
        return earlier is not None

    def describe(self) -> str:
        saves = self.all()
        width = max((len(save.name) for save in saves), default=0)
        rows = [f"  {clean(save.name):{width}}  {_summary(save)}" for save in reversed(saves)]
        return (
            "\n".join(["Saves, newest first:", *rows])
            if rows
            else "There are no saves yet. `save` makes one."
        )


def _summary(save: Snapshot) -> str:
    try:
        moment = moment_of(save)
    except Refusal:
        return "damaged"
    return ", ".join(filter(None, [f"{to_datetime(moment.clock):%H:%M}", moment.remark]))
