"""A copy of a world to play on."""

import shutil
import tempfile
from pathlib import Path

from miniworld.storage.disk.batch import UNPACKED
from miniworld.storage.disk.files import PRIVATE, Folder, is_markdown
from miniworld.storage.ledger import LEDGER
from miniworld.storage.past.checkpoint import CHECKPOINT
from miniworld.storage.past.journal import TALLY
from miniworld.storage.past.lines import JOURNAL


def scratch_copy(vault: Path, destination: Path | None = None) -> Path:
    """Copies the markdown, and the journal with whatever is not saved yet. The original may be open.

    With no destination the copy is a new temporary folder, which the caller keeps or removes.
    """
    source = Folder(vault)
    copy = destination or Path(tempfile.mkdtemp(prefix="miniworld-scratch-"))
    copy.mkdir(parents=True, exist_ok=True)

    def take(path: str) -> None:
        if source.exists(path) and not (source.root / path).is_symlink() and source.locate(path).is_file():
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source.root / path, copy / path)

    has_state = not (source.root / PRIVATE).is_symlink()
    # If the original saves while it is being copied, the copy is made again.
    for _ in range(5):
        before = source.stamp(CHECKPOINT)
        paths = [path for path in source.walk() if is_markdown(path)]
        if has_state:
            # The tally goes first, or it could count an entry that came after the journal was copied.
            paths += [TALLY, CHECKPOINT, LEDGER]
            paths += [
                f"{each}/{entry.name}" for each in (JOURNAL, UNPACKED) for entry in source.entries(each)
            ]
        for path in paths:
            take(path)
        if source.stamp(CHECKPOINT) == before:
            break
        for path in paths:
            if not source.exists(path):
                (copy / path).unlink(missing_ok=True)
    return copy
