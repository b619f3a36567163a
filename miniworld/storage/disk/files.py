"""Reading and writing inside one folder: safe names, no symlinks, whole files or nothing.

Paths are relative to the vault and use `/` on every platform.
"""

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
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|com[\d¹²³]|lpt[\d¹²³]) *(?=\.|$)", re.IGNORECASE)
_MAX_STEM_BYTES = 120

Stamp = tuple[int, int, int]


def safe_stem(name: str) -> str:
    """A file name, less its extension, that is as close to `name` as every platform allows."""
    stem = " ".join(_UNSAFE.sub(" ", unicodedata.normalize("NFC", name)).split())
    stem = stem.encode(errors="ignore")[:_MAX_STEM_BYTES].decode(errors="ignore").strip(". ")
    stem = re.sub(r"(?i)\.(md)$", r" \1", stem)
    if device := _DEVICE.match(stem):
        stem = f"{device[1]}_{stem[device.end() :]}"
    return stem or "Unnamed"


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

    def locate(self, path: str) -> Path:
        """The real place of a path, once it is known to stay inside."""
        parts = path.split("/")
        if {"", ".", ".."} & set(parts) or "\0" in path or (os.name == "nt" and re.search(r"[\\:]", path)):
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
        except OSError:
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

    def read(self, path: str, limit: int = MAX_FILE_BYTES, *, walked: bool = False) -> tuple[bytes, Stamp]:
        """Raises FileNotFoundError or Unreadable. `walked` says that `walk` has vetted its folders."""
        try:
            place = self._prefix + path if walked and NO_FOLLOW else self.locate(path)
            descriptor = os.open(place, os.O_RDONLY | BINARY | NO_FOLLOW | _NO_WAIT)
            try:
                status = os.fstat(descriptor)
                if not stat.S_ISREG(status.st_mode):
                    raise FileNotFoundError(path)
                if status.st_size > limit:
                    raise Unreadable(f"The file is larger than {limit // 2**20} MB.", "Split it.")
                return os.read(descriptor, status.st_size), stamp_of(status)
            finally:
                os.close(descriptor)
        except (FileNotFoundError, NotADirectoryError):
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
        target.parent.mkdir(parents=True, exist_ok=True)
        staged = target.with_name(TEMPORARY)
        staged.unlink(missing_ok=True)
        try:
            with staged.open("xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            with suppress(OSError):
                shutil.copymode(target, staged)
        except OSError:
            staged.unlink(missing_ok=True)
            raise
        return staged

    def write(self, path: str, data: bytes) -> None:
        os.replace(self.stage(path, data), self.root / path)
        self.sync_folder(path.rpartition("/")[0])

    def append(self, path: str, data: bytes) -> None:
        """Adds all of `data` or none of it."""
        target = self.locate(path)
        target.parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(target, os.O_WRONLY | os.O_APPEND | os.O_CREAT | BINARY | _NO_WAIT, 0o666)
        try:
            write_whole(descriptor, data, os.fstat(descriptor).st_size)
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

    def sync_folder(self, folder: str) -> None:
        """Makes new names durable. Windows cannot, and some network drives will not."""
        if sys.platform != "win32":
            with suppress(OSError):
                descriptor = os.open(self.root / folder, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)


def write_whole(descriptor: int, data: bytes, size_before: int) -> None:
    """Appends, and takes back a part that was written before the disk filled."""
    try:
        written = os.write(descriptor, data)
        while written < len(data):
            written += os.write(descriptor, data[written:])
    except OSError:
        with suppress(OSError):
            os.ftruncate(descriptor, size_before)
        raise
