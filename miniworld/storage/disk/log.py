"""A log in `.miniworld/logs/`. Nothing depends on one, so a line that cannot be written is only reported."""

import logging
import os
from collections.abc import Callable
from pathlib import PurePosixPath

from miniworld.storage.disk.faults import Unreadable
from miniworld.storage.disk.files import PRIVATE, Folder


class LogFile:
    """`report` is given the cause of a failure, or empty text after a success."""

    def __init__(self, folder: Folder, name: str, most_bytes: int, report: Callable[[str], None]) -> None:
        self._folder, self._most_bytes, self._report = folder, most_bytes, report
        self._path = PurePosixPath(PRIVATE, "logs", name)

    def add(self, text: str) -> None:
        """Add all of the text or none. A full log becomes `NAME.1.EXT`, replacing the one before."""
        folder, path = self._folder, self._path
        # Without the private folder, the vault has gone or is being deleted, and the vault says so itself.
        if not (folder.is_in_place and folder.exists(PRIVATE)):
            return
        try:
            if folder.append(str(path), text.encode(errors="replace"), sync=False) > self._most_bytes:
                os.replace(folder.locate(str(path)), folder.root / path.with_stem(f"{path.stem}.1"))
        except (OSError, Unreadable) as error:
            cause = error.strerror if isinstance(error, OSError) else error.cause
            self._report(f"{path} cannot be written: {cause}")
        else:
            self._report("")


class LogHandler(logging.Handler):
    """Takes the place of logging's own file handlers, which print a traceback when the disk is full."""

    def __init__(self, file: LogFile) -> None:
        super().__init__()
        self._file = file
        self._writing = False
        self.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))

    def emit(self, record: logging.LogRecord) -> None:
        # The report of a failed write is itself logged, and must not be tried in turn.
        if not self._writing:
            self._writing = True
            try:
                self._file.add(self.format(record) + "\n")
            finally:
                self._writing = False
