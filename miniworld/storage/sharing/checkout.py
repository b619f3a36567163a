"""What git knows of a vault: whether another branch or clone may change it too, and which files they hold.

Git itself is never run, since a stranger's repository could name programs for it to start.
"""

import hashlib
import os
import re
import secrets
import time
from contextlib import suppress
from pathlib import Path

from miniworld.storage.disk.files import Stamp, fold, safe_stem, stamp_of
from miniworld.storage.markdown.layout import WORLD_FILE
from miniworld.world.world import DRAWN_IDS

MARK = r"[0-9a-f]{6}"
_SECONDS_BETWEEN_SEARCHES = 1.0
_MAX_MARKED_BYTES = 100


def _digest(data: bytes) -> int:
    return int.from_bytes(hashlib.sha256(data).digest()[:16])


def id_for(path: str) -> int:
    """Give the id that every checkout works out for a file that states none."""
    return DRAWN_IDS[_digest(fold(path).encode(errors="replace")) % len(DRAWN_IDS)]


def _stamp(path: Path) -> Stamp | None:
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return None


class Checkout:
    """`refresh` must be called before anything is read from it."""

    def __init__(self, root: Path) -> None:
        self._root = root
        # In a seeded run, marks and ids follow from the repository alone, so that a copy of it repeats them.
        self.seeded = False
        self.is_shared = False
        self._draw = 0
        # None if git's index cannot be read.
        self._tracked: set[str] | None = set()
        self._stamps: dict[Path, Stamp | None] = {}
        self._next_search = 0.0

    @property
    def mark(self) -> str:
        """What sets the names of this branch's new files apart from those of any other."""
        return f"{self._draw >> 104:06x}"

    def marked(self, name: str) -> str:
        """Give the name for a new file, which no other branch will give to one of its own."""
        if not self.is_shared:
            return name
        return f"{safe_stem(name).encode()[:_MAX_MARKED_BYTES].decode(errors='ignore')} ({self.mark})"

    def id_base(self) -> int:
        """Give the `Input.id_base` for what is made now. It is cheap enough to ask for each input."""
        if self._stamps or time.monotonic() >= self._next_search:
            self.refresh()
        return self._draw % len(DRAWN_IDS) + 1 if self.is_shared else 0

    def tracks(self, path: str) -> bool:
        """Tell whether other branches may hold this file. One that git has never been given is ours alone."""
        return self.mark not in path if self._tracked is None else fold(path) in self._tracked

    def refresh(self) -> None:
        if self._stamps and all(_stamp(path) == stamp for path, stamp in self._stamps.items()):
            return
        self._next_search = time.monotonic() + _SECONDS_BETWEEN_SEARCHES
        self._stamps = {}
        top = next((top for top in (self._root, *self._root.parents) if _stamp(top / ".git")), None)
        self.is_shared = top is not None and self._read(top)

    def _read(self, top: Path) -> bool:
        from dulwich.errors import NotGitRepository
        from dulwich.repo import Repo

        self._stamps = {top / ".git": _stamp(top / ".git")}
        self._draw, self._tracked = secrets.randbits(128), None
        try:
            with Repo(str(top)) as repo:
                own, common = Path(repo.controldir()), Path(repo.commondir())
                watched = (own / "HEAD", own / "index", common / "config", common / "packed-refs")
                self._stamps = {path: _stamp(path) for path in (*watched, common / "refs" / "heads")}
                head = repo.refs.read_ref(b"HEAD") or b""  # type: ignore[arg-type]
                config = repo.get_config()
                branches = list(repo.refs.keys(b"refs/heads/"))  # type: ignore[arg-type]
                has_remote = any(section[0].lower() == b"remote" for section in config.sections())
                in_place = branches if len(branches) == 1 and not has_remote else []
                with suppress(KeyError):
                    in_place = [config.get(b"miniworld", b"inplace")]  # type: ignore[list-item]
                if re.sub(rb"^ref: refs/heads/", b"", head) in in_place or not _stamp(own / "index"):
                    return False
                if self.seeded:
                    # The index holds each file's inode and times, which no two clones have in common.
                    self._draw = _digest(head + (own / "index").read_bytes())
                inside = "".join(f"{fold(part)}/" for part in self._root.relative_to(top).parts)
                paths = (fold(path.decode(errors="replace")) for path in repo.open_index())
                self._tracked = {path.removeprefix(inside) for path in paths if path.startswith(inside)}
        except NotGitRepository:
            return False
        except Exception:  # noqa: BLE001 - whatever is unreadable in a repository, writing as if shared is safe
            return True
        return self.tracks(WORLD_FILE)
