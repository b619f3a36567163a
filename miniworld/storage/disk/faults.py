"""What can be wrong with a file, and the limits past which one is refused."""

from typing import NamedTuple

from miniworld.errors import UserError

MAX_FILE_BYTES = 2 * 2**20
MAX_MEMORY_FILE_BYTES = 256 * 2**20
MAX_LINE_LENGTH = 200_000
MAX_LINES = 100_000
MAX_HEADINGS = 10_000
MAX_LINKS = 50_000
# Memories and notes are not counted, since play adds to them.
MAX_FILES = 100_000
MAX_YAML_DEPTH = 32
# Counted with every alias expanded, which is what stops a "billion laughs" file.
MAX_YAML_VALUES = 50_000
MAX_ID = 10**9


class Fault(NamedTuple):
    """Something wrong in the vault. A warning is worth knowing but does not fail `check`."""

    path: str
    line: int
    cause: str
    remedy: str
    warning: bool = False

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {'warning: ' if self.warning else ''}{self.cause} {self.remedy}"


class Unreadable(UserError):
    """A file cannot be understood, or cannot be changed without harm to the rest of it."""

    def __init__(self, cause: str, remedy: str, line: int = 1) -> None:
        super().__init__(f"{cause} {remedy}")
        self.cause, self.remedy, self.line = cause, remedy, line

    def at(self, path: str) -> Fault:
        return Fault(path, self.line, self.cause, self.remedy)


class PastLimit(Unreadable):
    """A file is sound as far as it was read, but larger, deeper or longer than is taken."""
