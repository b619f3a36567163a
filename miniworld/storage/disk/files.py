"""Reading and writing inside one folder: safe names, no symlinks, whole files or nothing.

Paths are relative to the vault and use `/` on every platform.
"""

import errno
import os
import re
import shutil
import stat
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from miniworld.storage.disk.faults import MAX_FILE_BYTES, Unreadable

PRIVATE = ".miniworld"
TEMPORARY = ".miniworld-tmp"
BINARY: int = getattr(os, "O_BINARY", 0)
NO_FOLLOW: int = getattr(os, "O_NOFOLLOW", 0)
# Without this, opening a named pipe waits for ever.
_NO_WAIT: int = getattr(os, "O_NONBLOCK", 0)

# What Windows forbids in a name, and what would end an Obsidian link or start a comment in one.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*#^\[\]]|%(?=%)')
_UNPORTABLE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\ud800-\udfff]|[. ]\Z|\A\Z')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|com[\d¹²³]|lpt[\d¹²³]) *(?=\.|$)", re.IGNORECASE)
_MAX_STEM_BYTES = 120
# Elsewhere than on Windows, some surrogates stand for the bytes of a name that is not UTF-8.
_IN_NO_PATH = re.compile(r"[\0\\:]" if os.name == "nt" else r"[\0\ud800-\udc7f\udd00-\udfff]")

# How a system says that a folder is gone, or that it does not sync folders.
_NO_SYNC = (errno.ENOENT, errno.ENOTDIR, errno.EINVAL, errno.ENOTSUP, errno.EACCES, errno.EPERM, errno.EBADF)

Stamp = tuple[int, int, int]


class FolderGone(OSError):
    """The vault's folder is no longer where it was opened."""


def safe_stem(name: str) -> str:
    """A file name, less its extension, that is as close to `name` as every platform allows."""
    stem = " ".join(_UNSAFE.sub(" ", unicodedata.normalize("NFC", name)).split())
    stem = stem.encode(errors="ignore")[:_MAX_STEM_BYTES].decode(errors="ignore").strip(". ")
    stem = re.sub(r"(?i)\.(md)$", r" \1", stem)
    if device := _DEVICE.match(stem):
        stem = f"{device[1]}_{stem[device.end() :]}"
    return stem or "Unnamed"


def is_portable(name: str) -> bool:
    """Tell whether a file or folder can have this very name on every platform."""
    return not (_UNPORTABLE.search(name) or _DEVICE.match(name)) and len(name.encode()) <= 255


def fold(name: str) -> str:
    """A name as it is compared. macOS and Windows take names that fold alike for one file."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()


def stem_of(path: str) -> str:
    return path.rpartition("/")[2][:-3]


def is_markdown(path: str) -> bool:
    return path[-3:].lower() == ".md"


def is_hidden(path: str) -> bool:
    return path.startswith(".") or "/." in path


def stamp_of(status: os.stat_result) -> Stamp:
    return status.st_mtime_ns, status.st_size, status.st_ino


def _is_link(status: os.stat_result) -> bool:
    junction = 0xA0000003
    return stat.S_ISLNK(status.st_mode) or getattr(status, "st_reparse_tag", 0) == junction


class Folder:
    """The only way to the vault's files. It follows no symlink, so nothing leads out."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._prefix = f"{self.root}{os.sep}"
        self._identity = self._identify()
        # Folders whose names have changed in a way that a power cut could still undo.
        self.unsynced: set[str] = set()

    def _identify(self) -> tuple[int, int] | None:
        try:
            status = os.stat(self._prefix)
        except OSError:
            return None
        return status.st_dev, status.st_ino

    @property
    def is_in_place(self) -> bool:
        """False once it has been renamed, moved or deleted, even if another folder has taken its name."""
        present = self._identify()
        self._identity = self._identity or present
        return present is not None and present == self._identity

    def require_in_place(self) -> None:
        if not self.is_in_place:
            raise FolderGone(errno.ENOENT, "the world's folder has been renamed, moved or deleted")

    def make_folder(self, path: str) -> None:
        """Make a folder and those above it, but never the vault's own. Every write begins here."""
        self.require_in_place()
        if path and not self.locate(path).is_dir():
            above = path.rpartition("/")[0]
            self.make_folder(above)
            (self.root / path).mkdir(exist_ok=True)
            self.unsynced.add(above)

    def move(self, source: Path, path: str) -> None:
        """Give something another name. A power cut must not keep the move and lose the folder moved into."""
        parts = path.split("/")[:-1]
        self.make_folder("/".join(parts))
        for above in self.unsynced & {"/".join(parts[:end]) for end in range(len(parts))}:
            self._sync(above)
        os.replace(source, self.root / path)

    def remove(self, path: str) -> None:
        self.require_in_place()
        self.locate(path).unlink(missing_ok=True)

    def locate(self, path: str) -> Path:
        """The real place of a path, once it is known to stay inside."""
        parts = path.split("/")
        if {"", ".", ".."} & set(parts) or _IN_NO_PATH.search(path):
            raise Unreadable(f"{path!r} is not a path inside the vault.", "Use a plain relative path.")
        for end in range(1, len(parts) + 1):
            try:
                status = os.lstat(self._prefix + "/".join(parts[:end]))
            except (FileNotFoundError, NotADirectoryError):
                break
            if _is_link(status):
                raise Unreadable(
                    f"{'/'.join(parts[:end])} is a symbolic link, and links are not followed.",
                    "Put the file or folder itself in the vault.",
                )
        return self.root / path

    def stamp(self, path: str) -> Stamp | None:
        try:
            return stamp_of(os.lstat(self._prefix + path))
        except (OSError, ValueError):
            return None

    def exists(self, path: str) -> bool:
        return self.stamp(path) is not None

    def entries(self, folder: str = "") -> list[os.DirEntry[str]]:
        try:
            with os.scandir(self.locate(folder) if folder else self.root) as found:
                return [entry for entry in found if not entry.name.startswith(".")]
        except (OSError, Unreadable):
            return []

    def is_spelt(self, path: str) -> bool:
        """Whether something has exactly this path, letter case and all."""
        folder, _, name = path.rpartition("/")
        return any(entry.name == name for entry in self.entries(folder)) and (
            not folder or self.is_spelt(folder)
        )

    def walk(self, folder: str = "") -> Iterator[str]:
        """Markdown files, and links that might stand for some, so that reading can refuse them."""
        waiting = [folder]
        while waiting:
            folder = waiting.pop()
            for entry in self.entries(folder):
                path = f"{folder}/{entry.name}" if folder else entry.name
                if entry.is_dir(follow_symlinks=False):
                    waiting.append(path)
                elif is_markdown(path) or (entry.is_symlink() and "." not in entry.name):
                    yield path

    def open(self, path: str, *, walked: bool = False) -> tuple[int, os.stat_result]:
        """Open a plain file for reading. `walked` says that `walk` has vetted its folders."""
        place = self._prefix + path if walked and NO_FOLLOW else self.locate(path)
        try:
            descriptor = os.open(place, os.O_RDONLY | BINARY | NO_FOLLOW | _NO_WAIT)
        except NotADirectoryError:
            raise FileNotFoundError(path) from None
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            os.close(descriptor)
            raise FileNotFoundError(path)
        return descriptor, status

    def read(self, path: str, limit: int = MAX_FILE_BYTES, *, walked: bool = False) -> tuple[bytes, Stamp]:
        """Raises FileNotFoundError or Unreadable."""
        try:
            descriptor, status = self.open(path, walked=walked)
            try:
                if status.st_size > limit:
                    raise Unreadable(f"The file is larger than {limit // 2**20} MB.", "Split it.")
                return os.read(descriptor, status.st_size), stamp_of(status)
            finally:
                os.close(descriptor)
        except FileNotFoundError:
            raise FileNotFoundError(path) from None
        except OSError as error:
            self.locate(path)
            raise Unreadable(f"The file cannot be read: {error.strerror}.", "Check who owns it.") from error

    def content(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes | None:
        try:
            return self.read(path, limit)[0]
        except FileNotFoundError:
            return None

    def stage(self, path: str, data: bytes) -> Path:
        """Puts the next content of a file safely on disk beside it, ready for `os.replace`."""
        target = self.locate(path)
        self.make_folder(path.rpartition("/")[0])
        staged = target.with_name(TEMPORARY)
        if os.path.lexists(staged):
            staged.unlink()
        descriptor = os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY, 0o666)
        try:
            try:
                write_whole(descriptor, data, 0, sync=True)
            finally:
                os.close(descriptor)
        except OSError:
            staged.unlink(missing_ok=True)
            raise
        with suppress(OSError):
            shutil.copymode(target, staged)
        return staged

    def write(self, path: str, data: bytes) -> None:
        os.replace(self.stage(path, data), self.root / path)
        self.sync_names(path.rpartition("/")[0])

    def append(self, path: str, data: bytes, *, sync: bool = True) -> int:
        """Add all of `data` or none of it, and give the file's new size."""
        target = self.locate(path)
        self.make_folder(path.rpartition("/")[0])
        descriptor = os.open(target, os.O_WRONLY | os.O_APPEND | os.O_CREAT | BINARY | _NO_WAIT, 0o666)
        try:
            size = os.fstat(descriptor).st_size
            write_whole(descriptor, data, size, sync=sync)
        finally:
            os.close(descriptor)
        if sync and not size:
            self.unsynced.add(path.rpartition("/")[0])
        return size + len(data)

    def sync_names(self, *folders: str) -> None:
        """Make new names durable, in these folders and the `unsynced`. One that fails stays among those."""
        self.unsynced.update(folders)
        for folder in sorted(self.unsynced):
            self._sync(folder)

    def _sync(self, folder: str) -> None:
        try:
            # Windows cannot sync a folder.
            if sys.platform != "win32":
                descriptor = os.open(self.root / folder, os.O_RDONLY | os.O_DIRECTORY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)
        except OSError as error:
            if error.errno not in _NO_SYNC:
                raise
        self.unsynced.discard(folder)


def write_whole(descriptor: int, data: bytes, size_before: int, *, sync: bool = False) -> None:
    """Appends, and takes back a part that was written before the disk filled."""
    try:
        written = os.write(descriptor, data)
        while written < len(data):
            written += os.write(descriptor, data[written:])
        if sync:
            os.fsync(descriptor)
    except OSError:
        with suppress(OSError):
            os.ftruncate(descriptor, size_before)
        raise
